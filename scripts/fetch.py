import sys
from functools import partial
from pathlib import Path

from sitescout.config.fetch import Fetch
from sitescout.errors import NOTE_PREFIX
from sitescout.fetch.areas import Extent
from sitescout.fetch.obtain import obtain
from sitescout.fetch.orders import Order
from sitescout.fetch.store import Store
from sitescout.job import job
from sitescout.standard import read_area
from sitescout.tables import write_json

where = f"{snakemake.wildcards.city}: {snakemake.wildcards.name}"
with job(where):
    receipt = obtain(
        Order(**snakemake.params.order),
        Store(Path(snakemake.params.store)),
        Fetch(**snakemake.config["fetch"]),
        Extent.of(read_area(snakemake.input.area)) if snakemake.input.area else None,
        snakemake.config["urls"],
        partial(print, f"{NOTE_PREFIX}{where}:", file=sys.stderr),
    )
    write_json(receipt, snakemake.output[0])

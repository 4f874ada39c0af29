from sitescout.features.cells import read_cells
from sitescout.job import job
from sitescout.study.models import Forest, min_max
from sitescout.study.scopes import scope_cells
from sitescout.study.seeds import Rounds, batch_seeds, read_records
from sitescout.tables import write_json

inputs, params = snakemake.input, snakemake.params
with job(snakemake.wildcards.city):
    cells = read_cells(inputs.features, inputs.layers)
    seeds = batch_seeds(snakemake.wildcards.batch)
    rounds = Rounds(seeds, Forest(**params.forest), threads=snakemake.threads, **params.split)
    records = rounds.regress_pruned(
        min_max(cells.features()),
        min_max(cells.target_per_km2()),
        scope_cells(len(cells.grid), inputs.roads, params.road_buffer_m),
        read_records(inputs.unpruned),
        **params.pruning,
    )
    write_json(records, snakemake.output[0])

from pathlib import Path

import pandas as pd

from sitescout.features.cells import STORES_FOLDER
from sitescout.features.stores import open_in, rivals_of
from sitescout.job import job
from sitescout.standard import XY, read_area, read_points, write_points

inputs = snakemake.input
with job(snakemake.wildcards.city):
    pois = read_points(inputs.pois, ["name", "is_target", "is_competitor"]) if inputs.pois else None
    if inputs.features:
        target = read_points(Path(inputs.features, STORES_FOLDER))
    elif inputs.target:
        target = read_points(inputs.target)
    else:  # a revenue model without a study
        target = None if pois is None else pois[pois["is_target"]]
    if inputs.stores:
        own = open_in(read_points(inputs.stores), int(snakemake.wildcards.year))
    else:
        own = read_points(inputs.target) if inputs.target else target.iloc[:0]
    lists = [read_points(inputs.competitors)] if inputs.competitors else []
    if pois is not None and pois["is_competitor"].any():
        listed = pois[pois["is_competitor"]]
        lists.append(rivals_of(lists[0], listed) if lists else listed)
    rivals = rivals_of(own, pd.concat(lists or [target])[["name", *XY]])
    crs = read_area(inputs.area).crs
    write_points(own[["name", *XY]], crs, snakemake.output.own)
    write_points(rivals, crs, snakemake.output.rivals)

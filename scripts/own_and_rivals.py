from pathlib import Path

import pandas as pd
import shapely

from sitescout.features.cells import STORES_FOLDER
from sitescout.features.stores import open_in, rivals_in_file, rivals_of
from sitescout.job import job
from sitescout.standard import XY, read_area, read_points, write_points, xy_m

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
    area, lists = read_area(inputs.area), []
    if inputs.competitors:
        near = own[shapely.intersects_xy(area.reach, xy_m(own))]
        lists.append(rivals_in_file(near, read_points(inputs.competitors)))
    if pois is not None and pois["is_competitor"].any():
        listed = rivals_of(own, pois[pois["is_competitor"]])
        lists.append(rivals_of(lists[0], listed) if lists else listed)
    rivals = pd.concat(lists or [rivals_of(own, target)])[["name", *XY]]
    write_points(own[["name", *XY]], area.crs, snakemake.output.own)
    write_points(rivals, area.crs, snakemake.output.rivals)

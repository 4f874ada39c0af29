from pathlib import Path

import pandas as pd

from sitescout.config.study import Study
from sitescout.features.cells import STORES_FOLDER, read_cells
from sitescout.features.maps import write_cell_map
from sitescout.features.roads import read_main_roads
from sitescout.features.zones import load_zones
from sitescout.job import job
from sitescout.standard import read_area, read_points, read_quality, xy_m
from sitescout.study.results import ScopeFits
from sitescout.study.scopes import SCOPES
from sitescout.study.seeds import read_records
from sitescout.study.year import summarise_year
from sitescout.tables import write_csv, write_json

inputs, params, year = snakemake.input, snakemake.params, snakemake.wildcards.year
with job(snakemake.wildcards.city):
    study, area = Study(**params.study), read_area(inputs.area)
    cells = read_cells(inputs.features, inputs.layers)
    found = summarise_year(
        cells,
        xy_m(read_points(Path(inputs.features, STORES_FOLDER))),
        area,
        load_zones(inputs.zones, cells, study.block_cells),
        read_main_roads(inputs.roads) if inputs.roads else None,
        presence=read_records(inputs.presence),
        unpruned=read_records(inputs.unpruned),
        fits={
            scope: ScopeFits(read_records(inputs[scope]), pd.read_parquet(file))
            for scope, file in zip(SCOPES, inputs.blocks, strict=False)
        },
        study=study,
    )
    notes = found.summary["notes"]
    notes += [
        f"`{name}` has no data for {year}, so takes that of {edition}."
        for name, edition in params.layer_years.items()
        if edition not in ("all", year)
    ]
    if inputs.roads:
        notes += [f"{r['file']}: {note}" for r in read_quality(inputs.roads) for note in r["notes"]]
    for name, table in found.tables.items():
        write_csv(table, snakemake.output[name])
    write_cell_map(found.cells, cells.grid, area.crs, snakemake.output.cells)
    write_json({"synthetic": params.synthetic, **found.summary}, snakemake.output.summary)

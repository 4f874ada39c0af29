from sitescout.features.cells import read_cells
from sitescout.job import job
from sitescout.study.blocks import block_predictions
from sitescout.study.models import Forest
from sitescout.study.scopes import scope_cells
from sitescout.study.seeds import kept_features, read_records

inputs, params = snakemake.input, snakemake.params
with job(snakemake.wildcards.city):
    cells = read_cells(inputs.features, inputs.layers)
    block_predictions(
        cells,
        kept_features(read_records(inputs.unpruned), **params.pruning),
        scope_cells(len(cells.grid), inputs.roads, params.road_buffer_m),
        Forest(**params.forest),
        threads=snakemake.threads,
        **params.blocks,
    ).to_parquet(snakemake.output[0])

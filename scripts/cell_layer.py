from sitescout.config.sources import LayerSource
from sitescout.features.enrich import layer_features
from sitescout.features.grid import make_grid
from sitescout.job import job
from sitescout.standard import read_area

inputs, params = snakemake.input, snakemake.params
with job(snakemake.wildcards.city):
    grid = make_grid(read_area(inputs.area).boundary, **params.grid)
    layer = LayerSource.model_construct(**params.layer)
    table = layer_features(
        params.name, inputs.layer, layer, grid.polygons(), inputs.population or None
    )
    table.to_parquet(snakemake.output[0])

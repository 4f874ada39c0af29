from sitescout.features.network import build_network, write_network
from sitescout.job import job
from sitescout.revenue.coverage import catchment_summary
from sitescout.revenue.geography import load_geography
from sitescout.standard import read_shapes
from sitescout.tables import write_json

inputs, outputs, params = snakemake.input, snakemake.output, snakemake.params
with job(snakemake.wildcards.city):
    network = None
    if inputs.roads and params.travel["mode"] != "radius":
        roads = read_shapes(inputs.roads)
        network = build_network(roads, roads.geometry.to_numpy(), **params.travel)
    write_network(network, outputs.network)
    geography = load_geography(inputs, outputs.network, **params.description)
    sites = geography.draw(geography.around.stores, are_stores=True)
    geography.write_catchments(sites, outputs.catchments)
    geography.describe(sites).to_parquet(outputs.features, index=False)
    summary = catchment_summary(
        geography.catchment, geography.travel, sites.catchments, sites.road_m
    )
    write_json(summary, outputs.summary)

from sitescout.features.maps import with_zone_position
from sitescout.features.roads import read_road_distances_m
from sitescout.forecast.eligibility import load_constraints
from sitescout.forecast.export import with_coordinates, write_geopackage
from sitescout.forecast.market import load_market
from sitescout.forecast.shortlist import rank_zones, shortlist_summary, site_lists
from sitescout.job import job
from sitescout.standard import XY, read_area, write_points
from sitescout.tables import write_csv, write_json

inputs, outputs, params = snakemake.input, snakemake.output, snakemake.params
with job(snakemake.wildcards.city):
    crs, wanted = read_area(inputs.area).crs, params.picks.pop("sites")
    market = load_market(inputs, **params.blocks, **params.picks)
    limits = load_constraints(market.grid, inputs.inside, inputs.outside, **params.constraints)
    lists = site_lists(market, limits, read_road_distances_m(inputs.roads), wanted)
    located = {name: with_coordinates(sites, crs, params.datums) for name, sites in lists.items()}
    for name, sites in located.items():
        write_csv(sites, outputs[name])
    write_geopackage(located, params.datums, outputs.geopackage)
    write_csv(
        with_zone_position(rank_zones(market), market.zones.table["geometry"], crs), outputs.zones
    )
    sites = lists["shortlist"].rename(columns={"zone": "name"})
    write_points(sites[["id", "name", *XY]], crs, outputs.sites)
    summary = shortlist_summary(market, limits, len(sites), wanted)
    write_json({"rank_by": params.picks["rank_by"], **summary}, outputs.summary)

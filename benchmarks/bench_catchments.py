"""Catchment polygons, against the ego-graph recipe of osmnx and networkx.

Both start from a graph in memory with the same edges and times. The recipe snaps to the nearest
node, and for each band takes the convex hull of the nodes in `networkx.ego_graph`.
"""

import time

import networkx as nx
import numpy as np
import osmnx as ox
import pandas as pd
import shapely

from benchmarks.measure import ROOT, SHARED, print_table
from sitescout.config.catchments import Catchment
from sitescout.config.load import check_config, read_config
from sitescout.features.catchments import catchments, plan_travel
from sitescout.features.network import Network, build_network
from sitescout.plan.inputs import Plan
from sitescout.sources.api import read_input

SITES, RECIPE_SITES = 300, 8


def main() -> None:
    cases = [("synthetic grid", _street_grid(), Catchment())]
    if SHARED.is_dir():
        las_palmas, iowa = _study_roads("las-palmas"), _study_roads("iowa")
        cases += [
            ("Las Palmas", las_palmas, Catchment()),
            ("Las Palmas", las_palmas, Catchment(minutes=[10])),
            ("Las Palmas", las_palmas, Catchment(mode="walk", minutes=[5, 10, 15])),
            ("Iowa, main roads", iowa, Catchment(minutes=[2, 5, 10, 20])),
        ]
    print_table([_compare(*case) for case in cases])


def _street_grid(side_m: int = 24_000, block_m: int = 120) -> pd.DataFrame:
    steps = np.arange(0, side_m + 1, block_m)
    lines = [[(0, at), (side_m, at)] for at in steps] + [[(at, 0), (at, side_m)] for at in steps]
    is_main = np.tile(np.arange(len(steps)) % 10 == 0, 2)
    roads = pd.DataFrame({"is_main": is_main, "geometry": shapely.linestrings(lines)})
    return roads.assign(road_class=np.where(is_main, "primary", "residential"), from_osm=False)


def _study_roads(name: str) -> pd.DataFrame:
    folder = ROOT / "tests" / "studies"
    plan = Plan(check_config(read_config(folder / f"{name}.yaml")), folder)
    return read_input(plan, name, "roads").data


def _as_osmnx(network: Network) -> nx.MultiDiGraph:
    """Simplified, as osmnx gives it: with nodes at junctions only."""
    graph = nx.MultiDiGraph(crs="EPSG:32631")
    graph.add_nodes_from((node, {"x": x, "y": y}) for node, (x, y) in enumerate(network.nodes_m))
    for way in (0, 1):
        usable = np.isfinite(network.minutes[:, way])
        ends, minutes = network.ends[usable].tolist(), network.minutes[usable, way]
        graph.add_edges_from(
            (pair[way], pair[1 - way], {"travel_time": time_min})
            for pair, time_min in zip(ends, minutes, strict=True)
        )
    return ox.simplify_graph(graph)


def _recipe(graph: nx.MultiDiGraph, node: int, limit_min: float) -> shapely.Geometry:
    reached = nx.ego_graph(graph, node, radius=limit_min, distance="travel_time")
    return shapely.multipoints([(at["x"], at["y"]) for at in reached.nodes.values()]).convex_hull


def _compare(place: str, roads: pd.DataFrame, settings: Catchment) -> dict[str, object]:
    network = build_network(roads, roads["geometry"].to_numpy(), settings.mode, {})
    graph, travel = _as_osmnx(network), plan_travel(settings, network)
    sites_m = np.random.default_rng(0).permutation(network.nodes_m)[:SITES] + 10
    nodes = ox.distance.nearest_nodes(graph, *sites_m[:RECIPE_SITES].T)
    catchments(travel, sites_m[:1])  # loads the compiled code

    started = time.process_time()
    catchments(travel, sites_m)
    ours_s, started = (time.process_time() - started) / SITES, time.process_time()
    hulls = [_recipe(graph, node, limit) for node in nodes for limit in settings.minutes]
    theirs_s = (time.process_time() - started) / RECIPE_SITES
    return {
        "roads": place,
        "edges": f"{len(network.ends):,}",
        "bands, minutes": f"{settings.mode} {', '.join(f'{m:g}' for m in settings.minutes)}",
        "sitescout, ms a site": 1000 * ours_s,
        "ego graph, × as long": theirs_s / ours_s,
        "its empty polygons": f"{np.mean(shapely.area(hulls) == 0):.0%}",
    }

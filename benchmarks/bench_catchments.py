"""Catchment polygons, against the ego-graph recipe of osmnx and networkx.

Both start from a graph in memory with the same edges and times. The recipe snaps to the nearest
node and takes `networkx.ego_graph` for each band. Its polygon is either the nodes' convex hull,
which spans water and gaps, or the union of the buffered edges, which follows the roads.
"""

import time
from collections.abc import Callable

import geopandas as gpd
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

# The recipe is timed on the first few of the sites.
SITES, HULL_SITES, BUFFERED_SITES = 1000, 20, 4
BUFFER_M = 50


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


def _hull(reached: nx.MultiDiGraph) -> shapely.Geometry:
    points = [shapely.Point(at["x"], at["y"]) for at in reached.nodes.values()]
    return gpd.GeoSeries(points).union_all().convex_hull


def _buffered(reached: nx.MultiDiGraph) -> shapely.Geometry:
    place = {node: (at["x"], at["y"]) for node, at in reached.nodes.items()}
    lines = [
        edge.get("geometry") or shapely.LineString([place[start], place[end]])
        for start, end, edge in reached.edges(data=True)
    ]
    return gpd.GeoSeries(lines).buffer(BUFFER_M, resolution=4).union_all()


def _cpu_s(call: Callable[[], object]) -> float:
    started = time.process_time()
    call()
    return time.process_time() - started


def _compare(place: str, roads: pd.DataFrame, settings: Catchment) -> dict[str, object]:
    network = build_network(roads, roads["geometry"].to_numpy(), settings.mode, {})
    graph, travel = _as_osmnx(network), plan_travel(settings, network)
    sites_m = np.random.default_rng(0).permutation(network.nodes_m)[:SITES] + 10
    nodes = ox.distance.nearest_nodes(graph, *sites_m[:HULL_SITES].T)
    catchments(travel, sites_m[:1])  # loads the compiled code

    def recipe_s(outline: Callable[[nx.MultiDiGraph], shapely.Geometry], sites: int) -> float:
        graphs = (
            nx.ego_graph(graph, node, radius=limit, distance="travel_time")
            for node in nodes[:sites]
            for limit in settings.minutes
        )
        return _cpu_s(lambda: list(map(outline, graphs))) / sites

    ours_s = _cpu_s(lambda: catchments(travel, sites_m)) / SITES
    return {
        "roads": place,
        "edges": f"{len(network.ends):,}",
        "bands, minutes": f"{settings.mode} {', '.join(f'{m:g}' for m in settings.minutes)}",
        "sitescout, ms a site": 1000 * ours_s,
        "convex hull, × as long": recipe_s(_hull, HULL_SITES) / ours_s,
        "buffered edges, × as long": recipe_s(_buffered, BUFFERED_SITES) / ours_s,
    }

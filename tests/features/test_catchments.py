import json

import numpy as np
import pandas as pd
import pyproj
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

from sitescout.config.catchments import Catchment
from sitescout.config.load import check_config
from sitescout.errors import InputError
from sitescout.features.access import DRIVE_KMH, road_use
from sitescout.features.catchments import catchments, overlap_share, plan_travel
from sitescout.features.network import build_network, read_network, write_network
from sitescout.features.travel import approaches
from sitescout.plan.inputs import Plan
from sitescout.revenue.coverage import catchment_summary
from sitescout.sources.api import read_input

# A kilometre a minute, so that times can be read as lengths.
EVEN_SPEEDS = dict.fromkeys(DRIVE_KMH, 60)


def roads_of(lines, road_class="residential", from_osm=False, **tags):
    table = pd.DataFrame({"road_class": road_class, **tags}, index=range(len(lines)))
    is_main = table["road_class"].isin(["motorway", "primary", "S1100", "S1200"])
    shapes = [shapely.LineString(line) for line in lines]
    return table.assign(is_main=is_main, from_osm=from_osm, geometry=shapes)


def network_of(roads, mode="drive", speeds=EVEN_SPEEDS):
    return build_network(roads, roads["geometry"].to_numpy(), mode, speeds)


def street_grid(side_m=6000, step_m=200):
    steps = range(-side_m // 2, side_m // 2 + 1, step_m)
    across = [[(-side_m / 2, at), (side_m / 2, at)] for at in steps]
    return roads_of(across + [[point[::-1] for point in line] for line in across])


def route_m(network, start_m, end_m):
    """From the road nearest the start to the road nearest the end, at even speeds."""
    approach = next(approaches(network, np.array([end_m], float), 60, off_road_m_per_min=1e9))
    stretches = approach.stretches[np.isfinite(approach.stretches).all(axis=1)]
    lines = shapely.linestrings(stretches[:, [0, 1, 3, 4]].reshape(-1, 2, 2))
    start = shapely.Point(start_m)
    beside = shapely.distance(lines, start) <= shapely.distance(lines, start).min() + 0.01
    share = np.nan_to_num(shapely.line_locate_point(lines[beside], start, normalized=True))
    near_min, far_min = stretches[beside][:, [2, 5]].T
    return 1000 * (near_min + share * (far_min - near_min)).min()


@pytest.mark.parametrize("town", ["monaco", "andorra"])
def test_routes_agree_with_graphhopper(shared_data, town):
    folder = shared_data / "oracles" / "graphhopper_routes"
    city = {
        "years": 2013,
        "boundary": {
            "bbox": [7.38, 43.7, 7.46, 43.77] if town == "monaco" else [1.4, 42.4, 1.8, 42.7]
        },
        "roads": f"{town}.osm.pbf",
        "stores": {"file": "unread.csv", "revenue": "sales"},
    }
    roads = read_input(Plan(check_config({"cities": {town: city}}), folder), town, "roads")
    network = network_of(roads.data)
    to_metres = pyproj.Transformer.from_crs(4326, roads.area.crs, always_xy=True).transform
    routes = [r for r in json.loads((folder / "expected.json").read_text()) if town in r["file"]]
    found_m = [
        route_m(network, *(to_metres(r[f"{end}_lon"], r[f"{end}_lat"]) for end in ("from", "to")))
        for r in routes
    ]
    print("error:", np.round(np.divide(found_m, [r["distance_m"] for r in routes]) - 1, 4))
    assert found_m == pytest.approx([route["distance_m"] for route in routes], rel=0.03)


@given(st.integers(0, 10**6))
def test_times_equal_scipys_dijkstra(seed):
    rng = np.random.default_rng(seed)
    lines = rng.uniform(0, 3000, (14, 3, 2))
    roads = roads_of(lines, rng.choice(["primary", "service", "tertiary"], 14))
    network = network_of(roads.assign(oneway=rng.choice(["yes", "no", "no", "-1"], 14)), speeds={})
    site = network.ends[network.connected][0, 0]
    arcs = pd.DataFrame(
        {"tail": network.ends.ravel(), "head": network.ends[:, ::-1].ravel()}
    ).assign(minutes=network.minutes.ravel())
    arcs = arcs[np.isfinite(arcs.minutes)].groupby(["head", "tail"], as_index=False).min()
    graph = coo_array((arcs.minutes, (arcs["head"], arcs["tail"])), [len(network.nodes_m)] * 2)
    expected = dijkstra(graph.tocsr(), indices=site)
    stretches = next(approaches(network, network.nodes_m[[site]], 3, 1e-3)).stretches
    found = pd.DataFrame(stretches[:, 3:]).groupby([0, 1])[2].min()
    for node in np.flatnonzero((expected < 3) & (expected > 0)):
        assert found[tuple(network.nodes_m[node])] == pytest.approx(expected[node], abs=1e-4)


def test_a_one_way_ring_is_long_the_wrong_way_and_sites_snap_to_edges():
    ring = roads_of([[(0, 0), (1000, 0), (1000, 1000), (0, 1000), (0, 0)]], oneway="yes")
    assert route_m(network_of(ring), (300, -20), (400, 15)) == pytest.approx(100)
    assert route_m(network_of(ring), (400, 15), (300, -20)) == pytest.approx(3900)
    on_foot = network_of(ring, "walk")
    assert route_m(on_foot, (400, 15), (300, -20)) == pytest.approx(100 * 60 / 5)


@pytest.mark.parametrize(
    ("keys", "expected_m"),
    [({}, 1000), ({"bridge": [None, "yes", None]}, 3000), ({"from_osm": True}, 3000)],
)
def test_crossing_lines_join_only_on_one_level_of_a_file_that_is_not_noded(keys, expected_m):
    lines = [[(-500, 0), (500, 0)], [(0, -500), (0, 500)], [(500, 0), (500, -500), (0, -500)]]
    lines.append([(0, 500), (0, 600)])
    keys = {k: [*v, None] if isinstance(v, list) else v for k, v in keys.items()}
    network = network_of(roads_of(lines, **keys))
    assert route_m(network, (-500, 0), (0, 600)) == pytest.approx(expected_m + 100)


def test_a_line_that_stops_just_short_meets_the_other():
    network = network_of(roads_of([[(-500, 0), (500, 0)], [(0, 3), (0, 500)]]))
    assert route_m(network, (-500, 0), (0, 500)) == pytest.approx(1000)


@pytest.mark.parametrize(
    ("tags", "drive_kmh", "walks"),
    [
        ({"road_class": "motorway"}, [90, 0], False),
        ({"road_class": "motorway", "oneway": "no"}, [90, 90], False),
        ({"junction": "roundabout"}, [25, 0], True),
        ({"oneway": "-1"}, [0, 25], True),
        ({"access": "private"}, [0, 0], False),
        ({"access": "no", "motorcar": "yes"}, [25, 25], False),
        ({"motor_vehicle": "no"}, [0, 0], True),
        ({"road_class": "footway"}, [0, 0], True),
        ({"road_class": "primary", "maxspeed": "50 mph"}, [72.42, 72.42], True),
        ({"road_class": "primary", "maxspeed": "ES:urban"}, [55, 55], True),
        ({"maxspeed": "20"}, [18, 18], True),
    ],
)
def test_tags_set_access_direction_and_speed(tags, drive_kmh, walks):
    roads = roads_of([[(0, 0), (1, 0)]], from_osm=True, **tags)
    assert road_use(roads, "drive", {}).iloc[0, :2].tolist() == pytest.approx(drive_kmh, abs=0.01)
    assert road_use(roads, "walk", {}).iloc[0, :2].tolist() == [5 * walks] * 2


def test_a_mistyped_road_class_is_named():
    with pytest.raises(InputError, match="'residental'; did you mean 'residential'"):
        network_of(street_grid(), speeds={"residental": 30})


def test_a_street_grid_gives_the_diamond_of_city_block_distance():
    network = network_of(street_grid(step_m=50))
    polygons, _ = catchments(
        plan_travel(Catchment(minutes=[1, 2], off_road_kmh=30), network), [[0, 0]]
    )
    assert shapely.area(polygons[:, 0]) == pytest.approx([2e6, 8e6], rel=0.05)


def test_a_walk_follows_the_streets_by_default():
    travel = plan_travel(
        Catchment(mode="walk", minutes=12), network_of(street_grid(3000, 50), "walk")
    )
    assert catchments(travel, [[0, 0]])[0][0, 0].area == pytest.approx(2e6, rel=0.07)


def test_a_river_without_a_bridge_is_a_barrier():
    north = [[(-3000, y), (3000, y)] for y in (300, 600)] + [[(0, 300), (0, 600)]]
    network = network_of(roads_of([*north, [(-3000, -300), (3000, -300)]]))
    [[polygon]], _ = catchments(plan_travel(Catchment(minutes=3), network), [[0, 310]])
    assert shapely.contains_xy(polygon, [2500, 2000, 0], [300, 600, -300]).tolist() == [1, 1, 0]


@given(
    st.integers(0, 10**6), st.sampled_from(["drive", "walk"]), st.sampled_from(["S1200", "S1400"])
)
def test_catchments_are_valid_nested_and_never_slivers(seed, mode, road_class):
    rng = np.random.default_rng(seed)
    network = network_of(roads_of(rng.uniform(0, 5000, (5, 3, 2)), road_class), mode, {})
    sites_m = np.vstack([rng.uniform(-3000, 8000, (2, 2)), network.nodes_m[:1]])
    travel = plan_travel(Catchment(mode=mode, minutes=[0.5, 3, 10]), network)
    polygons, _ = catchments(travel, sites_m)
    assert shapely.is_valid(polygons).all()
    assert shapely.contains_xy(polygons, *sites_m.T).all()
    assert (shapely.area(shapely.difference(polygons[:-1], polygons[1:])) < 1e-3).all()
    on_foot_m2 = np.pi * (np.array([[0.5], [3], [10]]) * travel.off_road_m_per_min) ** 2
    assert (shapely.area(polygons) > 0.9 * on_foot_m2).all()
    alone, _ = catchments(travel, sites_m[1:2])
    assert shapely.equals_exact(alone[:, 0], polygons[:, 1]).all()


def test_far_sites_and_overlap_are_reported():
    settings = Catchment(minutes=2)
    travel = plan_travel(settings, network_of(street_grid()))
    polygons, road_m = catchments(travel, [[0, 0], [30, 100], [60, 0], [0, 4500]])
    summary = catchment_summary(settings, travel, polygons, road_m)
    assert road_m.tolist() == pytest.approx([0, 30, 0, 1500])
    assert summary["far_from_road"] == 1
    assert "mostly overlap" in summary["notes"][-1]
    assert catchment_summary(settings, travel, polygons[:, [0, 3]], road_m[:2])["notes"] == []


def test_the_overlap_of_squares_in_a_row():
    west = np.arange(200) * 0.75
    assert overlap_share(shapely.box(west, 0, west + 1, 1)) == pytest.approx(0.5, abs=0.02)


def test_a_radius_or_no_usable_road_gives_circles(tmp_path):
    write_network(network_of(roads_of([[(0, 0), (9, 9)]], "footway")), tmp_path / "none.npz")
    for settings, radius_m in (Catchment(radius_m=700), 700), (Catchment(minutes=6), 2500):
        travel = plan_travel(settings, read_network(tmp_path / "none.npz"))
        polygons, road_m = catchments(travel, np.zeros((1, 2)))
        assert polygons[0, 0].area == pytest.approx(np.pi * radius_m**2, rel=0.002)
    assert (
        "no roads to drive on" in catchment_summary(settings, travel, polygons, road_m)["notes"][0]
    )

import numpy as np
import pandas as pd
import pytest
import shapely

from sitescout.features.density import density_per_km2
from sitescout.features.grid import make_grid
from sitescout.features.zones import block_zones, polygon_zones
from sitescout.study.describe import distance_bands, zone_density
from sitescout.study.verification import Change, measure_change, verify
from tests import towns

GRID = make_grid(towns.BOX, 400)
ZONES = block_zones(GRID, GRID.row // 3 * 10 + GRID.column // 3)


def density(xy_m):
    return GRID.sample(density_per_km2(xy_m, GRID.lattice, 600))


def test_the_papers_rate_counts_ties_and_the_honest_one_does_not():
    zones = block_zones(GRID, np.minimum(np.arange(len(GRID)), 6))
    gap, growth = np.full(len(GRID), np.nan), np.zeros(len(GRID))
    gap[:6], growth[:6] = [1, 1, -1, -1, 1, -1], [2, -2, -2, -2, 0, 0]
    earlier = np.zeros(len(GRID))
    summary, table = verify(zones, gap, Change(earlier, growth, lambda _: (earlier, growth)))
    assert table.success.tolist() == [True, False, True, True, True, True]
    expected = {"zones": 6, "successes": 5, "ties": 2, "rate_without_ties": 0.75}
    expected |= {"baseline_without_ties": 0.75, "baseline_guess": "always shrinks"}
    assert {key: summary[key] for key in expected} == expected
    assert summary["baseline_rate"] == pytest.approx(5 / 6)
    assert summary["verdict"].startswith("too few")


def test_random_halves_beat_the_constant_guess_but_earn_no_claim():
    summaries = []
    for seed in range(10):
        points = towns.town(seed, cafes=2000)
        halves = np.split(points["cafe"], 2)
        supported = density(points["offices"]) / 5
        summaries.append(verify(ZONES, supported, measure_change(*halves, density))[0])
    table = pd.DataFrame(summaries)
    assert (table.rate_without_ties > table.baseline_without_ties).mean() > 0.7
    assert table.skill.sum() <= 1


def test_gaps_that_really_close_are_recognised():
    rng = np.random.default_rng(0)
    earlier = towns.clustered(rng, 3000, towns.uniform(rng, 150), 250)
    later = towns.uniform(rng, 3000)
    predicted = np.full(len(GRID), density(later).mean())
    assert verify(ZONES, predicted, measure_change(earlier, later, density))[0]["skill"]


def test_bands_are_closed_above_and_end_in_a_catch_all():
    table = distance_bands(np.array([0, 50, 50.1, 149, 9000]), 50, most=3)
    assert table.stores.tolist() == [2, 1, 1, 1]
    assert table.cumulative_share.tolist() == [0.4, 0.6, 0.8, 1]
    assert table.to_m.tolist() == [50, 100, 150, 9000]


def test_zones_may_overlap_be_tiny_or_lie_outside():
    boxes = [(0, 0, 800, 800), (0, 0, 400, 400), (2010, 10, 2020, 20), (-900, 0, -800, 9)]
    shapes = {"name": list("abcd"), "type": ["big", "big", "tiny", None]}
    zones = polygon_zones(
        GRID, pd.DataFrame(shapes | {"geometry": [shapely.box(*b) for b in boxes]})
    )
    assert dict(zip(zones.table.zone, zones.cells(), strict=True)) == {"a": 4, "b": 1, "c": 1}
    assert zones.name_at(np.array([0, 1, 2])).tolist() == ["b", "a", ""]
    stores = np.array([[100.0, 100], [1000, 100], [9000, 9000], [9000, 100]])
    big = zone_density(zones, np.arange(len(GRID)), stores, 300).set_index("area").loc["type: big"]
    assert big.tolist() == [2, 4, (0 + 1 + 30 + 31) / 4, 0.25, 0.5]

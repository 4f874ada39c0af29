import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from sitescout.errors import InputError
from sitescout.features.grid import make_grid

DISC = shapely.Point(10_000, 20_000).buffer(3000)


@given(st.integers(0, 999), st.floats(0, 0.99), st.floats(0, 0.99))
def test_points_fall_in_the_cell_whose_polygon_holds_them(seed, east, north):
    grid = make_grid(DISC, 400, (east, north))
    points = np.random.default_rng(seed).normal([10_000, 20_000], 3000, (200, 2))
    holds = shapely.contains_xy(grid.polygons()[:, None], points[:, 0], points[:, 1])
    assert (grid.count(points) == holds.sum(axis=1)).all()
    assert shapely.contains_xy(DISC, grid.centres_m).all()


def test_the_grid_starts_at_the_south_west_corner():
    grid = make_grid(shapely.box(130, 70, 3130, 3070), 500)
    assert len(grid) == 36
    assert grid.centres_m[0].tolist() == [380, 320]


@pytest.mark.parametrize(
    ("boundary", "cell_m", "message"),
    [
        (shapely.box(0, 0, 1e6, 1e6), 10, "the limit is 1,000,000"),
        (shapely.LineString([(0, 0), (1e6, 1e6)]).buffer(20), 10, "the limit is 25,000,000"),
        (shapely.box(0, 0, 1700, 1700), 500, "to about 100"),
    ],
)
def test_grids_that_cannot_work_are_refused(boundary, cell_m, message):
    with pytest.raises(InputError, match=message):
        make_grid(boundary, cell_m)

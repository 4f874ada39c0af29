import numpy as np
import pyproj
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from sitescout.errors import InputError
from sitescout.features.density import default_radius_m, density_per_km2
from sitescout.features.edges import find_support
from sitescout.features.grid import Lattice
from sitescout.standard import Area


@given(st.integers(0, 999), st.integers(0, 60), st.floats(5, 4000), st.floats(20, 400))
def test_density_equals_the_brute_force_sum(seed, count, radius_m, step_m):
    lattice = Lattice(440_000, 4_400_000, step_m, 17, 11)
    points = np.random.default_rng(seed).uniform(-1500, 4000, (count, 2))
    points += [440_000, 4_400_000]
    row, column = np.indices((11, 17)).reshape(2, -1)
    squared = ((lattice.centres_m(column, row)[:, None] - points) ** 2).sum(axis=2)
    kernels = 3e6 / (np.pi * radius_m**2) * np.clip(1 - squared / radius_m**2, 0, None) ** 2
    found = density_per_km2(points, lattice, radius_m).ravel()
    np.testing.assert_allclose(found, kernels.sum(axis=1), rtol=1e-7, atol=1e-9)


@given(st.integers(0, 999), st.integers(1, 500), st.floats(300, 1000))
def test_density_integrates_to_the_point_count(seed, count, radius_m):
    points = np.random.default_rng(seed).uniform(1000, 3000, (count, 2))
    total = density_per_km2(points, Lattice(0, 0, 25, 160, 160), radius_m).sum() * 0.025**2
    assert total == pytest.approx(count, rel=1e-3)


def test_default_radius_takes_the_smaller_spread():
    corners = np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]]) * 1000.0
    assert default_radius_m(corners) == pytest.approx(0.9 * 1414.2136 * 4**-0.2)
    with_outliers = np.vstack([corners, [[90_000, 0], [-90_000, 0]]])
    assert default_radius_m(with_outliers) == pytest.approx(0.9 * 1414.2136 * 1.201122 * 6**-0.2)


def test_a_radius_past_the_limit_is_refused():
    with pytest.raises(InputError, match="radius"):
        density_per_km2(np.zeros((1, 2)), Lattice(0, 0, 1, 1, 1), 1e6)


@pytest.mark.parametrize(
    ("extent_m", "edge", "chosen", "corner_share"),
    [
        (0, "auto", "correct", 1),
        (2000, "auto", "margin", 1),
        (300, "auto", "margin", 1),  # an extract cut just beyond the boundary
        (0, "clip", "clip", 0.36),
    ],
)
def test_an_even_city_stays_even_at_its_edge(extent_m, edge, chosen, corner_share):
    boundary = shapely.box(0, 0, 8000, 8000)
    area = Area(pyproj.CRS(32650), boundary, boundary.buffer(2000))
    axis = np.arange(-extent_m + 25, 8000 + extent_m, 50.0)
    points = np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)
    points = np.random.default_rng(0).permutation(points)
    support = find_support(points, area, edge)
    density = support.density_per_km2(points, Lattice(0, 0, 200, 40, 40), 1000)
    assert support.edge == chosen
    assert density[20, 20] == pytest.approx(400, rel=0.01)
    assert density[0, 0] == pytest.approx(400 * corner_share, rel=0.08)

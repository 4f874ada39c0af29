import json

import numpy as np
import pandas as pd
import pytest
from pykrige.ok import OrdinaryKriging

from sitescout.features.kriging import interpolate, krige
from sitescout.features.variogram import Variogram, fit_variogram, sample_variogram


@pytest.fixture
def meuse(shared_data):
    folder = shared_data / "oracles" / "meuse_gstat"
    samples = pd.read_csv(folder / "meuse.csv")
    grid = pd.read_csv(folder / "meuse_grid.csv")[["x", "y"]].to_numpy()
    expected = json.loads((folder / "expected.json").read_text())
    return samples, samples[["x", "y"]].to_numpy(), np.log(samples.zinc.to_numpy()), grid, expected


def parameters(variogram):
    return [variogram.nugget, variogram.partial_sill, variogram.range_m]


def test_variogram_and_fits_agree_with_gstat(meuse):
    samples, xy, zinc, _, expected = meuse
    sample = sample_variogram(xy, zinc)
    np.testing.assert_allclose(sample, pd.DataFrame(expected["sample_variogram_log_zinc"]), 1e-4)
    spherical = list(expected["fit_spherical"].values())
    np.testing.assert_allclose(parameters(fit_variogram(sample)), spherical, rtol=1e-4)

    root = np.sqrt(samples.dist.to_numpy())
    residuals = zinc - np.polyval(np.polyfit(root, zinc, 1), root)
    fitted = fit_variogram(sample_variogram(xy, residuals), "exponential")
    exponential = list(expected["fit_exponential_ols_residuals_on_sqrt_dist"].values())
    np.testing.assert_allclose(parameters(fitted), exponential, rtol=1e-3)


def test_ordinary_kriging_agrees_with_gstat(meuse):
    _, xy, zinc, grid, expected = meuse
    found = krige(xy, zinc, grid, fit_variogram(sample_variogram(xy, zinc)), neighbours=len(xy))
    for values, summary in zip(found, expected["ordinary_kriging_on_grid"].values(), strict=True):
        quartiles = np.quantile(values, [0, 0.25, 0.5, 0.75, 1])
        ours = [*quartiles[:3], values.mean(), *quartiles[3:]]
        np.testing.assert_allclose(ours, list(summary.values()), rtol=1e-4)


def test_ordinary_kriging_agrees_with_kt3d(shared_data):
    folder = shared_data / "oracles" / "kt3d_pykrige"
    data = np.loadtxt(folder / "test_data.txt")
    lines = (folder / "test1_answer.asc").read_text().splitlines()[7:-2]
    answer = np.array(" ".join(lines).split(), float).reshape(100, 100)[::-1]
    x, y = np.meshgrid(1067275 + 50.0 * np.arange(100), 241459 + 25.0 * np.arange(100))
    variogram = Variogram("exponential", 0, 500, 1000)
    found, _ = krige(data[:, :2], data[:, 2], np.column_stack([x.ravel(), y.ravel()]), variogram)
    np.testing.assert_allclose(found.reshape(100, 100), answer, rtol=1e-4)


def test_a_moving_neighbourhood_agrees_with_pykrige():
    rng = np.random.default_rng(0)
    xy, values, targets = (
        rng.uniform(0, 5000, (300, 2)),
        rng.normal(size=300),
        rng.uniform(0, 5000, (50, 2)),
    )
    theirs = OrdinaryKriging(*xy.T, values, "spherical", {"psill": 2, "range": 900, "nugget": 0.5})
    expected = theirs.execute("points", *targets.T, backend="loop", n_closest_points=16)
    np.testing.assert_allclose(
        krige(xy, values, targets, Variogram("spherical", 0.5, 2, 900)), expected, 1e-6
    )


def test_simple_kriging_shrinks_to_its_mean():
    variogram = Variogram("exponential", 1, 3, 100)
    targets = np.array([[0.0, 0], [100, 0], [1e5, 0]])
    found, _ = krige(np.zeros((1, 2)), np.array([8.0]), targets, variogram, mean=0)
    np.testing.assert_allclose(found, [6, 6 / np.e, 0], atol=1e-6)


@pytest.mark.parametrize("values", [[5.0], [5.0, 5, 5, 5], [4.0, 6, 4, 6]])
def test_few_constant_or_coincident_points_give_their_mean(values):
    xy = np.array([[0.0, 0], [0, 0], [900, 0], [900, 0]])[: len(values)]
    np.testing.assert_allclose(interpolate(xy, np.array(values), np.array([[100.0, 50]])), 5)


def test_noise_on_a_smooth_surface_is_averaged_away():
    rng = np.random.default_rng(0)
    xy = rng.uniform(0, 30_000, (3500, 2))
    truth = 4 * np.sin(xy[:, 0] / 3000) + 4 * np.cos(xy[:, 1] / 3000)
    found = interpolate(xy[:3000], truth[:3000] + rng.normal(size=3000), xy[3000:])
    assert np.std(found - truth[3000:]) < 0.45

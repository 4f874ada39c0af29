"""Cells that deserve a second look: white space, and ground that the model doesn't know."""

import numpy as np
from scipy import ndimage, stats
from sklearn.neighbors import NearestNeighbors

from sitescout.features.grid import Grid

WHITE_SPACE_P = 0.1
# Enough training cells to trace their cloud; the search grows with their number.
_REFERENCE_CELLS = 4000


def around(grid: Grid, values: np.ndarray) -> np.ndarray:
    """The sum over each cell and its eight neighbours."""
    pixels = np.zeros((grid.lattice.rows, grid.lattice.columns))
    pixels[grid.row, grid.column] = values
    return grid.sample(ndimage.convolve(pixels, np.ones((3, 3)), mode="constant"))


def white_space(grid: Grid, expected: np.ndarray, stores: np.ndarray) -> np.ndarray:
    """Cells short of stores, where the neighbours don't make up for it and chance hardly would.

    Real counts scatter more than Poisson's, so the test is a negative binomial with the city's
    own scatter.
    """
    supported, held = around(grid, expected), np.rint(around(grid, stores))
    excess = max(((held - supported) ** 2 - held).sum() / (supported**2).sum(), 1e-6)
    chance = stats.nbinom.cdf(held, 1 / excess, 1 / (1 + excess * supported))
    return (chance < WHITE_SPACE_P) & (expected > stores) & (expected >= supported / 9)


def distance_to_known(train: np.ndarray, test: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """From each test cell to the training cell most like it, in standardised features."""
    if not train.shape[1]:
        return np.zeros(len(test))
    if len(train) > _REFERENCE_CELLS:
        # Busy cells are few and varied, so they are kept ahead of the many empty ones.
        keys = np.random.default_rng(0).exponential(size=len(train)) / np.sqrt(weight)
        train = train[np.argsort(keys)[:_REFERENCE_CELLS]]
    return NearestNeighbors(n_neighbors=1, algorithm="brute").fit(train).kneighbors(test)[0][:, 0]


def unusual(distance: np.ndarray, active: np.ndarray) -> np.ndarray:
    """Far out, by Tukey's rule, even against the busy cells, which vary most."""
    low, high = np.quantile(distance[active], [0.25, 0.75])
    return distance > high + 3 * (high - low) + 1e-9

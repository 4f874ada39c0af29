"""The one way to hold rows out: at random, in folds, or by spatial block."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

MIN_BLOCKS = 20


def random_split(rows: int, test_share: float, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Training and test rows, the same that scikit-learn's train_test_split draws for the seed."""
    order = np.random.RandomState(seed).permutation(rows)
    held_out = min(math.ceil(test_share * rows), rows - 1)
    return order[held_out:], order[:held_out]


def assign_folds(groups: np.ndarray, folds: int, seed: int = 0) -> np.ndarray:
    """A fold for each row, dealt at random, with each group's rows kept together."""
    names, group = np.unique(groups, return_inverse=True)
    return (np.random.default_rng(seed).permutation(len(names)) % folds)[group]


def fold_rows(fold: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Training and test rows of each fold."""
    for number in np.unique(fold):
        yield np.flatnonzero(fold != number), np.flatnonzero(fold == number)


def out_of_fold(
    predict: Callable[[np.ndarray, np.ndarray], np.ndarray], fold: np.ndarray
) -> np.ndarray:
    """Each row's value from `predict(training rows, test rows)` on the fold that holds it out."""
    predicted = np.empty(len(fold))
    for train, test in fold_rows(fold):
        predicted[test] = predict(train, test)
    return predicted


@dataclass(frozen=True)
class Blocks:
    """Square groups of cells."""

    block: np.ndarray
    width_cells: int
    shrunk: bool


def spatial_blocks(column: np.ndarray, row: np.ndarray, width_cells: int) -> Blocks:
    """Blocks of the given width, or narrower ones where that would leave too few."""
    for width in range(width_cells, 0, -1):
        key = (row // width) * (column.max() + 1) + column // width
        names, block = np.unique(key, return_inverse=True)
        if len(names) >= MIN_BLOCKS:
            break
    return Blocks(block, width, shrunk=width < width_cells)

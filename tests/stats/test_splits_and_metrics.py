import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.model_selection import train_test_split

from sitescout.stats.metrics import presence_metrics, regression_metrics
from sitescout.stats.splits import assign_folds, random_split, spatial_blocks


@given(st.integers(0, 999), st.integers(5, 300))
def test_random_split_is_scikit_learns(seed, rows):
    theirs = train_test_split(np.arange(rows), test_size=0.3, random_state=seed)
    assert all((a == b).all() for a, b in zip(random_split(rows, 0.3, seed), theirs, strict=True))


@given(st.integers(0, 999), st.floats(0, 1))
def test_metrics_are_scikit_learns(seed, share):
    actual, predicted = np.random.default_rng(seed).random((2, 50))
    ours = regression_metrics(actual, predicted)
    assert ours["r2"] == pytest.approx(metrics.r2_score(actual, predicted))
    assert ours["mae"] == pytest.approx(metrics.mean_absolute_error(actual, predicted))
    assert ours["rmse"] == pytest.approx(metrics.root_mean_squared_error(actual, predicted))
    theirs = [
        metrics.precision_recall_fscore_support(
            actual < share, predicted < share, average=average, zero_division=0
        )[:3]
        for average in ("weighted", "binary")
    ]
    assert list(presence_metrics(actual < share, predicted < share).values()) == pytest.approx(
        np.ravel(theirs)
    )


@pytest.mark.parametrize(("side", "width", "shrunk"), [(60, 10, False), (30, 7, True)])
def test_blocks_shrink_only_to_leave_twenty_and_stay_whole_in_folds(side, width, shrunk):
    column, row = np.indices((side, side)).reshape(2, -1)
    blocks = spatial_blocks(column, row, 10)
    fold = assign_folds(blocks.block, 5)
    assert (blocks.width_cells, blocks.shrunk) == (width, shrunk)
    assert len(set(zip(blocks.block, fold, strict=True))) == blocks.block.max() + 1
    assert set(fold) == set(range(5))

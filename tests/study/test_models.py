import numpy as np
import pytest

from sitescout.stats.metrics import r2
from sitescout.stats.splits import assign_folds
from sitescout.study.blocks import block_predictions
from sitescout.study.models import Forest, min_max
from sitescout.study.seeds import Rounds, kept_features, mean_by, mean_weights
from tests import towns

FOREST = Forest(trees=20)


@pytest.fixture(scope="module")
def cells():
    return towns.as_cells(towns.town())


def scaled(cells):
    return min_max(cells.features()), min_max(cells.target_per_km2())


def out_of_block(cells):
    everything = np.ones(cells.features().shape[1], bool)
    return block_predictions(cells, everything, np.ones(len(cells.grid), bool), FOREST)


@pytest.mark.parametrize("importance", ["impurity", "permutation"])
def test_the_planted_feature_leads(cells, importance):
    records = Rounds(range(3), FOREST).regress(*scaled(cells), ["rf"], importance)
    weights = mean_weights(records, "rf")
    assert cells.features().columns[weights.argmax()] == "offices"
    assert weights.sum() == pytest.approx(1)


def test_batches_and_threads_change_nothing(cells):
    whole = Rounds(range(4), FOREST).regress(*scaled(cells))
    parts = [
        r for s in ([0], [1, 2, 3]) for r in Rounds(s, FOREST, threads=2).regress(*scaled(cells))
    ]
    assert [r["r2"] for r in whole] == [r["r2"] for r in parts]


def test_reused_forests_are_those_that_a_refit_would_give(cells):
    rounds, scope = Rounds(range(2), FOREST), np.ones(len(cells.grid), bool)
    unpruned = Rounds(range(3), FOREST).regress(*scaled(cells), ["rf"])
    assert kept_features(unpruned, 0).all()
    reused = rounds.regress_pruned(*scaled(cells), scope, unpruned, prune_below=0)
    assert mean_by(reused, "model").equals(mean_by(rounds.regress(*scaled(cells)), "model"))


def test_random_stores_flatter_a_random_split_but_not_blocks():
    rng = np.random.default_rng(1)
    points = towns.town() | {name: towns.uniform(rng, 900) for name in ["cafe", *"abcde"]}
    cells = towns.as_cells(points, cell_m=250, radius_m=1500)
    at_random = Rounds(range(2), FOREST).regress(*scaled(cells), ["rf"])
    assert at_random[0]["r2"] > 0.25
    for predicted in out_of_block(cells)[["rf", "gd", "ols"]].T.to_numpy():
        assert r2(cells.target_per_km2(), predicted) < 0.05


def test_planted_stores_are_predicted_out_of_block(cells):
    assert r2(cells.target_per_km2(), out_of_block(cells)["ols"].to_numpy()) > 0.85


def test_a_prediction_ignores_the_stores_of_its_own_block():
    cells = towns.as_cells(towns.town())
    before, fold = out_of_block(cells), assign_folds(cells.blocks(10).block, 5)
    cells.measures.loc[fold == 0, ("density", "target")] += 50
    after = out_of_block(cells)
    assert before[fold == 0].equals(after[fold == 0])
    assert (after.rf - before.rf)[fold != 0].mean() > 5

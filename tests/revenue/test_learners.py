import json
import tracemalloc
from itertools import combinations
from math import comb

import numpy as np
import pytest
from sklearn.linear_model import Lasso, RidgeCV

from sitescout.revenue.encoding import Encoding
from sitescout.revenue.learners import ForestShape, fit_learner, ridge
from sitescout.revenue.preparation import Preparation
from sitescout.revenue.residuals import fit_surface
from sitescout.revenue.selection import boruta, lasso
from sitescout.revenue.tuning import tune_forest
from tests.revenue.planted import planted_stores


def design_of(table):
    stores = Encoding.of(table).encode(table)
    return Preparation.fit(stores)(stores)


def test_ridge_and_lasso_agree_with_scikit_learn():
    design = design_of(planted_stores(200, idle=20))
    features, target = design.within_chain, design.excess
    theirs = RidgeCV(200 * np.geomspace(1e-4, 100, 31), fit_intercept=False).fit(features, target)
    assert ridge(features, target) == pytest.approx(theirs.coef_, abs=1e-6)
    fitted = lasso(features, target, np.arange(200), seed=0)
    theirs = Lasso(fitted.alphas[fitted.best], fit_intercept=False).fit(features, target)
    assert fitted.path[fitted.best] == pytest.approx(theirs.coef_, abs=1e-3)


def test_each_large_chain_gets_its_own_slopes():
    stores = planted_stores(400, idle=0)
    slope = np.where(stores.chain == "Large", 0.4, -0.2)
    design = design_of(stores.assign(revenue=stores.revenue * np.exp(slope * stores.f_income)))
    linear = fit_learner("linear", design, np.ones(3, bool), ForestShape(), seed=0)
    assert linear.coefficients[:2, 2] == pytest.approx([0.4, -0.2], abs=0.05)


def expected_output(node, row, known):
    """A tree's mean output where only the `known` columns of the row are given."""
    if "leaf_value" in node:
        return node["leaf_value"]
    sides = node["left_child"], node["right_child"]
    if node["split_feature"] in known:
        return expected_output(
            sides[int(row[node["split_feature"]] > node["threshold"])], row, known
        )
    counts = [side.get("leaf_count", side.get("internal_count")) for side in sides]
    return np.average([expected_output(side, row, known) for side in sides], weights=counts)


def test_a_forests_shap_values_are_shapleys():
    design = design_of(planted_stores(150, idle=0, curved=0.5).assign(chain=""))
    forest = fit_learner("forest", design, np.ones(3, bool), ForestShape(trees=4, depth=4), seed=0)
    trees = [tree["tree_structure"] for tree in forest.booster.dump_model()["tree_info"]]

    def worth(known):
        return np.mean([expected_output(tree, design.features[0], known) for tree in trees])

    shapley = [
        sum(
            (worth({*known, column}) - worth(known)) / (3 * comb(2, size))
            for size in range(3)
            for known in combinations({0, 1, 2} - {column}, size)
        )
        for column in range(3)
    ]
    assert forest.explain(design)[0] == pytest.approx([worth(()), 0, *shapley])


@pytest.mark.parametrize("kind", ["linear", "forest", "boosting"])
def test_terms_add_up_and_skip_unused_features(kind):
    design = design_of(planted_stores(150, idle=1, curved=0.5))
    learner = fit_learner(kind, design, np.array([1, 0, 1, 1], bool), ForestShape(), seed=0)
    assert learner.explain(design).sum(axis=1) == pytest.approx(learner.predict(design))
    assert not learner.explain(design)[:, 3].any()


def test_tuning_closes_in_on_the_best_shape():
    trials = tune_forest(lambda shape: abs(np.log(shape.leaf_stores / 20)), trials=25, seed=0)
    assert trials[0][0] == ForestShape()
    assert np.median([error for _, error in trials[-10:]]) < 0.5 < trials[0][1]


@pytest.mark.full
def test_boruta_agrees_on_madelon(shared_data):
    folder = shared_data / "oracles" / "madelon_boruta"
    features, labels = (np.loadtxt(folder / f"madelon_train.{part}") for part in ("data", "labels"))
    found = set(np.flatnonzero(boruta(features, labels, rounds=30, seed=0).selected) + 1)
    assert found == set(json.loads((folder / "expected.json").read_text())["confirmed_1_based"])


@pytest.mark.full
def test_kriging_30000_stores_takes_little_memory():
    stores = planted_stores(30_000, spatial=0.3)
    residuals = stores.spatial_effect.to_numpy() + np.random.default_rng(0).normal(0, 0.3, 30_000)
    tracemalloc.start()
    _, kriged = fit_surface(stores[["x_m", "y_m"]].to_numpy(), residuals, np.arange(30_000) % 3)
    peak_mb = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    print(f"peak: {peak_mb:.0f} MB")
    assert peak_mb < 500
    assert np.corrcoef(kriged, stores.spatial_effect)[0, 1] > 0.9

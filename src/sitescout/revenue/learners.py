"""Ridge regression, random forest and gradient boosting, each with its exact SHAP values.

Each learns the excess of log revenue over the chain's level.
"""

from dataclasses import dataclass
from typing import Any, Literal

import lightgbm
import numpy as np

from sitescout.revenue.preparation import Design

Kind = Literal["linear", "forest", "boosting"]
MIN_STORES_FOR_OWN_SLOPES = 30
_PENALTIES = np.geomspace(1e-4, 100, 31)
_REPRODUCIBLE = {
    "objective": "regression",
    "metric": "None",
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "feature_pre_filter": False,
    "verbosity": -1,
}


@dataclass(frozen=True)
class ForestShape:
    trees: int = 50
    depth: int = 12
    leaf_stores: int = 5
    feature_share: float = 0.33


@dataclass(frozen=True)
class Linear:
    coefficients: np.ndarray
    """A row per chain."""

    def predict(self, design: Design) -> np.ndarray:
        return np.sum(design.within_chain * self.coefficients[design.chain], axis=1)

    def explain(self, design: Design) -> np.ndarray:
        """Columns: base, chain, then each feature."""
        slopes = self.coefficients[design.chain]
        chain = -np.sum(design.chain_features * slopes, axis=1)
        return np.column_stack([np.zeros_like(chain), chain, design.features * slopes])


@dataclass(frozen=True)
class Trees:
    booster: lightgbm.Booster
    used: np.ndarray
    is_forest: bool

    def predict(self, design: Design) -> np.ndarray:
        return np.asarray(self.booster.predict(_tree_input(design, self.used), num_threads=1))

    def explain(self, design: Design) -> np.ndarray:
        """Columns: base, chain, then each feature."""
        parts = np.asarray(
            self.booster.predict(_tree_input(design, self.used), pred_contrib=True, num_threads=1)
        )
        # LightGBM averages a forest's predictions, but sums its contributions.
        parts = parts / (self.booster.num_trees() if self.is_forest else 1)
        return np.column_stack([parts[:, -1], self._by_feature(parts[:, :-1])])

    def importance(self) -> np.ndarray:
        """Share of the fall in squared error that is due to the chain, then to each feature."""
        gain = self._by_feature(self.booster.feature_importance("gain")[None])[0]
        return gain / (gain.sum() or 1)

    def _by_feature(self, columns: np.ndarray) -> np.ndarray:
        features = np.zeros((len(columns), len(self.used)))
        features[:, self.used] = columns[:, : self.used.sum()]
        return np.column_stack([columns[:, self.used.sum() :].sum(axis=1), features])


def _tree_input(design: Design, used: np.ndarray) -> np.ndarray:
    return np.column_stack([design.features[:, used], design.chain_columns])


def fit_learner(
    kind: Kind, design: Design, used: np.ndarray, shape: ForestShape, seed: int
) -> Linear | Trees:
    """`used` marks the features that it may draw on."""
    return (
        _fit_linear(design, used)
        if kind == "linear"
        else fit_trees(kind, design, used, shape, seed)
    )


def _fit_linear(design: Design, used: np.ndarray) -> Linear:
    """Slopes that all chains share, in units of each one's spread; then a large chain's own.

    Location moves a supermarket's sales more than a kiosk's, and not by the same features.
    """
    features, spread = design.within_chain[:, used], design.spread_by_chain
    target = design.excess / spread[design.chain]
    shared = ridge(features, target)
    slopes, left = np.tile(shared, (len(spread), 1)), target - features @ shared
    counts = np.bincount(design.chain)
    for chain in np.flatnonzero((counts >= MIN_STORES_FOR_OWN_SLOPES) & (counts < len(target))):
        slopes[chain] += ridge(features[design.chain == chain], left[design.chain == chain])
    coefficients = np.zeros((len(spread), len(used)))
    coefficients[:, used] = slopes * spread[:, None]
    return Linear(coefficients)


def fit_trees(kind: Kind, design: Design, used: np.ndarray, shape: ForestShape, seed: int) -> Trees:
    features = _tree_input(design, used)
    if kind == "forest":
        return Trees(_grow_forest(features, design.excess, shape, seed), used, is_forest=True)
    return Trees(_boost(features, design.excess, seed), used, is_forest=False)


def ridge(features: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Coefficients, without an intercept, at the penalty with the least leave-one-out error."""
    left, singular, right = np.linalg.svd(features, full_matrices=False)
    projected = left.T @ target
    shrink = singular / (singular**2 + len(target) * _PENALTIES[:, None])
    fitted, leverage = left @ (shrink * singular * projected).T, left**2 @ (shrink * singular).T
    # Centring used up one more degree of freedom; left uncounted, a wide table looks perfect.
    freedom = np.maximum(1 - leverage - 1 / len(target), 1e-9)
    best = np.argmin(np.sum(((target[:, None] - fitted) / freedom) ** 2, axis=0))
    return right.T @ (shrink[best] * projected)


def _grow_forest(
    features: np.ndarray, target: np.ndarray, shape: ForestShape, seed: int
) -> lightgbm.Booster:
    settings = {
        "boosting": "rf",
        "bagging_fraction": 0.632,
        "feature_fraction_bynode": shape.feature_share,
        "max_depth": shape.depth,
        "min_data_in_leaf": shape.leaf_stores,
        "num_leaves": int(np.clip(len(target) // shape.leaf_stores, 2, min(2**shape.depth, 160))),
    }
    return _train(features, target, settings, shape.trees, seed)


def _boost(features: np.ndarray, target: np.ndarray, seed: int) -> lightgbm.Booster:
    """Slow and shallow, as sales are noisy; both limits ease as stores grow in number."""
    settings = {
        "learning_rate": 0.04,
        "bagging_fraction": 0.7,
        "feature_fraction": 0.5,
        "lambda_l2": 5,
        "min_data_in_leaf": 10 if len(target) > 300 else 5,
        "num_leaves": int(np.clip(len(target) ** 0.5 / 4, 4, 31)),
    }
    return _train(features, target, settings, int(np.clip(5 * len(target) ** 0.5, 100, 300)), seed)


def _train(
    features: np.ndarray, target: np.ndarray, settings: dict[str, Any], trees: int, seed: int
) -> lightgbm.Booster:
    # Few stores can't place a split finely; coarse bins fit less noise, and sooner.
    bins = int(np.clip(len(target) ** 0.5 / 2, 8, 63))
    settings = settings | _REPRODUCIBLE | {"max_bin": bins, "bagging_freq": 1, "seed": seed}
    # Without the flag the booster would be written out as text and read back.
    return lightgbm.train(
        settings, lightgbm.Dataset(features, target), trees, keep_training_booster=True
    )

"""Three ways to choose features: LASSO, stability selection and Boruta."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import binom
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import lasso_path

from sitescout.config.revenue import Revenue
from sitescout.stats.splits import assign_folds, fold_rows

ALPHAS, RESAMPLES, LASSO_FOLDS = 25, 60, 5
BORUTA_ERROR_RATE, MIN_SHADOWS = 0.05, 20
# Rows drawn for one of Boruta's trees.
_MOST_ROWS = 2000


@dataclass(frozen=True)
class Lasso:
    alphas: np.ndarray
    path: np.ndarray
    """Coefficients, a row per alpha."""
    errors: np.ndarray
    """Held-out mean squared error, a row per fold and a column per alpha."""

    @property
    def best(self) -> int:
        return int(np.argmin(self.errors.mean(axis=0)))

    @property
    def selected(self) -> np.ndarray:
        return self.path[self.best] != 0


def lasso(features: np.ndarray, target: np.ndarray, address: np.ndarray, seed: int) -> Lasso:
    """The path, and its alpha by cross-validation. Features and target are centred."""
    largest = np.max(np.abs(features.T @ target), initial=1e-9) / len(target)
    # Just above the point where the first feature enters, so that the path starts empty.
    # With few rows it ends early, as the rest only fits noise, and is slow to converge.
    alphas = largest * np.geomspace(
        1.001, 0.01 if len(target) > 4 * features.shape[1] else 0.05, ALPHAS
    )
    errors = []
    for train, test in fold_rows(assign_folds(address, LASSO_FOLDS, seed)):
        predicted = _path(features[train], target[train], alphas) @ features[test].T
        errors.append(np.mean((predicted - target[test]) ** 2, axis=1))
    return Lasso(alphas, _path(features, target, alphas), np.array(errors))


def _path(features: np.ndarray, target: np.ndarray, alphas: np.ndarray) -> np.ndarray:
    features = np.asfortranarray(features)
    return lasso_path(
        features,
        target,
        alphas=alphas,
        precompute=np.ascontiguousarray(features.T @ features),
        Xy=features.T @ target,
        tol=1e-3,
        max_iter=20_000,
        check_input=False,
    )[1].T


def stability(features: np.ndarray, target: np.ndarray, fitted: Lasso, seed: int) -> np.ndarray:
    """The share of random halves of the rows on which LASSO picks each feature.

    Alpha is the level that pure noise stays under: sigma * sqrt(2 log(features) / rows).
    """
    rows, columns = features.shape
    variance = fitted.errors.mean(axis=0).min()
    alpha = np.array([max(np.sqrt(2 * variance * np.log(columns + 1) / rows), fitted.alphas[-1])])
    rng = np.random.default_rng(seed)
    halves = (rng.permutation(rows)[: rows // 2] for _ in range(RESAMPLES))
    return np.mean([_path(features[half], target[half], alpha)[0] != 0 for half in halves], axis=0)


@dataclass(frozen=True)
class Boruta:
    decision: np.ndarray
    """Per feature: confirmed, tentative or rejected."""
    importance: np.ndarray
    """A row per round, as a multiple of that round's best shadow; NaN once rejected."""

    @property
    def selected(self) -> np.ndarray:
        """Confirmed features, and tentative ones that beat the shadows in most rounds."""
        mostly_wins = (self.importance > 1).mean(axis=0) > 0.5
        return (self.decision == "confirmed") | ((self.decision == "tentative") & mostly_wins)


def boruta(features: np.ndarray, target: np.ndarray, *, rounds: int, seed: int) -> Boruta:
    """Test each feature's forest importance against shuffled copies (Kursa and Rudnicki, 2010)."""
    rng, columns = np.random.default_rng(seed), features.shape[1]
    decision, trees = np.full(columns, "tentative"), int(np.clip(len(target) // 5, 30, 100))
    history: list[np.ndarray] = []
    while len(history) < rounds and (decision == "tentative").any():
        alive = np.flatnonzero(decision != "rejected")
        shadows = rng.permuted(features[:, np.resize(alive, max(len(alive), MIN_SHADOWS))], axis=0)
        # Few features to a split, so that a strong one can't hide its relatives. With so few,
        # scikit-learn's forest is the faster, and its exact splits find the weaker features.
        forest = RandomForestRegressor(
            trees,
            max_features="sqrt",
            min_samples_leaf=5,
            max_samples=min(len(target), _MOST_ROWS),
            random_state=rng.integers(2**31),
        )
        gain = forest.fit(
            np.column_stack([features[:, alive], shadows]), target
        ).feature_importances_
        history.append(np.full(columns, np.nan))
        history[-1][alive] = gain[: len(alive)] / (gain[len(alive) :].max() or 1)
        hits = np.sum(np.array(history) > 1, axis=0)
        is_open, level = decision == "tentative", BORUTA_ERROR_RATE / columns
        decision[is_open & (binom.sf(hits - 1, len(history), 0.5) < level)] = "confirmed"
        decision[is_open & (binom.cdf(hits, len(history), 0.5) < level)] = "rejected"
    return Boruta(decision, np.array(history))


def select(
    features: np.ndarray, target: np.ndarray, address: np.ndarray, settings: Revenue
) -> np.ndarray:
    """Which features the configured selector keeps."""
    if settings.selector == "boruta":
        return boruta(features, target, rounds=settings.boruta_rounds, seed=settings.seed).selected
    fitted = lasso(features, target, address, settings.seed)
    if settings.selector == "stability":
        return stability(features, target, fitted, settings.seed) >= settings.stability_threshold
    return fitted.selected

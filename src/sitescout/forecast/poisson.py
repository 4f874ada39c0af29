"""Poisson regression of counts per cell, with its ridge penalty chosen on held-out blocks."""

from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import PoissonRegressor

from sitescout.stats.linear import standardise
from sitescout.stats.splits import assign_folds, fold_rows

# Precisions of a normal prior on each standardised coefficient, strongest first.
PENALTIES = (3000, 1000, 300, 100, 30, 10)
INNER_FOLDS = 4


@dataclass(frozen=True)
class Poisson:
    intercept: float
    coefficients: np.ndarray
    means: np.ndarray
    spreads: np.ndarray
    limits: tuple[np.ndarray, np.ndarray]

    def standard(self, features: np.ndarray) -> np.ndarray:
        """Held to the training range, as an exponential must not extrapolate."""
        return (np.clip(features, *self.limits) - self.means) / self.spreads

    def terms(self, features: np.ndarray) -> np.ndarray:
        """What each feature adds to the log of the rate, against an average cell."""
        return self.standard(features) * self.coefficients

    def predict(self, features: np.ndarray) -> np.ndarray:
        return np.exp(self.intercept + self.standard(features) @ self.coefficients)


def fit_poisson(
    features: np.ndarray, counts: np.ndarray, penalty: float, exposure: np.ndarray | None = None
) -> Poisson:
    """The rate per unit of `exposure`, which defaults to 1 a cell."""
    exposure = np.ones(len(counts)) if exposure is None else exposure
    standard, means, spreads = standardise(features)
    limits = features.min(axis=0), features.max(axis=0)
    if not counts.any() or not features.size:
        # Half a store stands in for none, so that the rate stays above zero.
        level = np.log(max(counts.sum(), 0.5) / exposure.sum())
        return Poisson(level, np.zeros(features.shape[1]), means, spreads, limits)
    model = PoissonRegressor(alpha=penalty / exposure.sum(), solver="newton-cholesky", tol=1e-6)
    model.fit(standard, counts / exposure, sample_weight=exposure)
    return Poisson(float(model.intercept_), model.coef_, means, spreads, limits)


def choose_penalty(
    features: np.ndarray, counts: np.ndarray, block: np.ndarray, exposure: np.ndarray | None = None
) -> float:
    """The penalty under which held-out blocks' counts are likeliest."""
    exposure = np.ones(len(counts)) if exposure is None else exposure
    best, best_likelihood = PENALTIES[0], -np.inf
    if len(np.unique(block)) < 2:
        return best
    splits = list(fold_rows(assign_folds(block, INNER_FOLDS)))
    for penalty in PENALTIES:
        likelihood = 0.0
        for train, test in splits:
            model = fit_poisson(features[train], counts[train], penalty, exposure[train])
            expected = model.predict(features[test]) * exposure[test]
            likelihood += counts[test] @ np.log(expected) - expected.sum()
        if likelihood <= best_likelihood:
            break
        best, best_likelihood = penalty, likelihood
    return best

"""The study's three regressors and its classifier."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from sitescout.stats.linear import fit_gd, fit_ols

MODELS = ("rf", "gd", "ols")
# A coarse split falls between steps of a feature's quantiles, or of its range.
_QUANTILE_STEPS, _RANGE_STEPS = 48, 32
# And it explains at least this share of the target's variance.
_LEAST_GAIN = 1e-5


@dataclass(frozen=True)
class Forest:
    trees: int = 50
    split_feature_share: float = 1 / 3
    coarse_splits: bool = True

    def fit(self, features: np.ndarray, target: np.ndarray, seed: int) -> Any:
        """A classifier for a true-or-false target, else a regressor."""
        import sklearn
        from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

        if self.coarse_splits:
            features = np.column_stack([_coarse(values) for values in features.T])
        if target.dtype == bool:
            model = RandomForestClassifier(self.trees, random_state=seed)
        else:
            model = RandomForestRegressor(
                self.trees,
                max_features=max(round(self.split_feature_share * features.shape[1]), 1),
                min_impurity_decrease=self.coarse_splits * _LEAST_GAIN * target.var(),
                random_state=seed,
            )
        with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
            return model.fit(np.asfortranarray(features, np.float32), target)


def _coarse(values: np.ndarray) -> np.ndarray:
    """Each value as the mean of its step. Trees spend their time sorting, and ties sort fast."""
    quantile = np.searchsorted(np.sort(values), values) / len(values)
    step = (quantile * _QUANTILE_STEPS).astype(int) + (min_max(values) * _RANGE_STEPS).astype(int)
    return (np.bincount(step, values) / np.maximum(np.bincount(step), 1))[step]


def fit_model(
    name: str, features: np.ndarray, target: np.ndarray, forest: Forest, seed: int
) -> Any:
    if name == "rf":
        return forest.fit(features, target, seed)
    return {"gd": fit_gd, "ols": fit_ols}[name](features, target)


def min_max(values: pd.DataFrame | np.ndarray) -> np.ndarray:
    """Each column scaled to 0..1; a constant becomes 0."""
    values = np.asarray(values, float)
    span = np.ptp(values, axis=0)
    return (values - values.min(axis=0)) / np.where(span > 0, span, 1)

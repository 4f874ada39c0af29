"""The study's three regressors and its classifier."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from sitescout.stats.linear import fit_gd, fit_ols

MODELS = ("rf", "gd", "ols")


@dataclass(frozen=True)
class Forest:
    trees: int = 50
    split_feature_share: float = 1 / 3

    def fit(self, features: np.ndarray, target: np.ndarray, seed: int) -> Any:
        """A classifier for a true-or-false target, else a regressor."""
        import sklearn
        from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

        if target.dtype == bool:
            model = RandomForestClassifier(self.trees, random_state=seed)
        else:
            tried = max(round(self.split_feature_share * features.shape[1]), 1)
            model = RandomForestRegressor(self.trees, max_features=tried, random_state=seed)
        with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
            return model.fit(np.asfortranarray(features, np.float32), target)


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

"""The paper's random splits, one record per seed and model.

A record holds `seed`, `model`, the metrics, and in `weights` each feature's importance or
coefficient.
"""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from sitescout.stats.metrics import presence_metrics, regression_metrics
from sitescout.stats.splits import random_split
from sitescout.study.models import MODELS, Forest, fit_model
from sitescout.tables import read_json

Record = dict[str, Any]


@dataclass(frozen=True)
class Rounds:
    """A batch of seeds. Each seed stands alone, so batching and threads change nothing."""

    seeds: Sequence[int]
    forest: Forest
    test_share: float = 0.3
    threads: int = 1

    def presence(self, features: np.ndarray, has_store: np.ndarray) -> list[Record]:
        """How well a forest tells which cells hold a store, on its training and its test rows."""

        def one(seed: int, train: np.ndarray, test: np.ndarray) -> list[Record]:
            predicted = self.forest.fit(features[train], has_store[train], seed).predict(features)
            return [
                {"seed": seed, "set": name, **presence_metrics(has_store[rows], predicted[rows])}
                for name, rows in {"train": train, "test": test}.items()
            ]

        return self._each(one, len(has_store))

    def regress(
        self,
        features: np.ndarray,
        target: np.ndarray,
        models: Iterable[str] = MODELS,
        importance: str = "impurity",
    ) -> list[Record]:
        """Test metrics and feature weights of each model."""

        def one(seed: int, train: np.ndarray, test: np.ndarray) -> list[Record]:
            records = []
            for name in models:
                model = fit_model(name, features[train], target[train], self.forest, seed)
                metrics = regression_metrics(target[test], model.predict(features[test]))
                if name != "rf":
                    weights = model.coefficients
                elif importance == "impurity":
                    weights = model.feature_importances_
                else:
                    weights = _permutation_shares(model, features[test], target[test], seed)
                records.append({"seed": seed, "model": name, **metrics, "weights": weights})
            return records

        return self._each(one, len(target))

    def regress_pruned(
        self,
        features: np.ndarray,
        target: np.ndarray,
        scope: np.ndarray,
        unpruned: Sequence[Record],
        *,
        prune_below: float = 0.005,
        importance: str = "impurity",
    ) -> list[Record]:
        """All three models, on the kept features and the cells in scope."""
        if not scope.any():
            return []
        kept = kept_features(unpruned, prune_below)
        if kept.all() and scope.all():
            # Same rows, features and seed: the forests would be the ones already grown.
            forests = [record for record in unpruned if record["seed"] in self.seeds]
            return forests + self.regress(features, target, MODELS[1:])
        return self.regress(features[scope][:, kept], target[scope], MODELS, importance)

    def _each(
        self, one: Callable[[int, np.ndarray, np.ndarray], list[Record]], rows: int
    ) -> list[Record]:
        with ThreadPoolExecutor(self.threads) as pool:
            batches = pool.map(
                lambda seed: one(seed, *random_split(rows, self.test_share, seed)), self.seeds
            )
            return [record for batch in batches for record in batch]


def batch_seeds(batch: str) -> range:
    """The seeds of a batch named like `0-49`."""
    first, last = map(int, batch.split("-"))
    return range(first, last + 1)


def read_records(files: Iterable[str]) -> list[Record]:
    return [record for file in files for record in read_json(file)]


def mean_weights(records: Iterable[Record], model: str) -> np.ndarray:
    return np.mean([record["weights"] for record in records if record["model"] == model], axis=0)


def kept_features(unpruned: Sequence[Record], prune_below: float) -> np.ndarray:
    """Which features survive pruning. The strongest always does."""
    importance = mean_weights(unpruned, "rf")
    return importance >= min(prune_below, importance.max())


def mean_by(records: Sequence[Record], key: str) -> pd.DataFrame:
    """The metrics' means over the seeds."""
    table = pd.DataFrame(records).drop(columns=["seed", "weights"], errors="ignore")
    return table.groupby(key, sort=False).mean().reset_index()


def _permutation_shares(
    model: Any, features: np.ndarray, target: np.ndarray, seed: int
) -> np.ndarray:
    """The rise in test error when each feature is shuffled, as shares of the whole."""
    from sklearn.inspection import permutation_importance

    rise = permutation_importance(
        model, features, target, scoring="neg_mean_squared_error", n_repeats=2, random_state=seed
    ).importances_mean.clip(0)
    return rise / (rise.sum() or 1)

"""The one set of accuracy measures."""

import numpy as np


def r2(actual: np.ndarray, predicted: np.ndarray) -> float:
    """The share of variance explained; 0 where there is none to explain."""
    total = float(np.sum((actual - actual.mean()) ** 2))
    return 1 - float(np.sum((actual - predicted) ** 2)) / total if total > 0 else 0.0


def regression_metrics(actual: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    error = predicted - actual
    mse = float(np.mean(error**2))
    return {
        "mse": mse,
        "rmse": mse**0.5,
        "mae": float(np.mean(np.abs(error))),
        "r2": r2(actual, predicted),
    }


def presence_metrics(actual: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    """Class-weighted precision, recall and F1, and the same for the store class alone."""
    stores, empty = _class_scores(actual, predicted), _class_scores(~actual, ~predicted)
    share = float(actual.mean())
    weighted = {name: share * stores[name] + (1 - share) * empty[name] for name in stores}
    return weighted | {f"store_{name}": score for name, score in stores.items()}


def _class_scores(actual: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    hits, claimed, present = int((actual & predicted).sum()), predicted.sum(), actual.sum()
    return {
        "precision": float(hits / max(claimed, 1)),
        "recall": float(hits / max(present, 1)),
        "f1": float(2 * hits / max(claimed + present, 1)),
    }

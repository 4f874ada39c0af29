"""Linear regression, solved outright and by gradient descent."""

from dataclasses import dataclass

import numpy as np

MAX_STEPS = 20_000


@dataclass(frozen=True)
class Linear:
    intercept: float
    coefficients: np.ndarray

    def predict(self, features: np.ndarray) -> np.ndarray:
        return self.intercept + features @ self.coefficients


def fit_ols(features: np.ndarray, target: np.ndarray) -> Linear:
    """Least squares. Of features that repeat each other, each takes an equal share."""
    standard, means, spreads = standardise(features)
    slopes = np.linalg.lstsq(standard, target - target.mean(), rcond=1e-10)[0] / spreads
    return Linear(float(target.mean() - means @ slopes), slopes)


def fit_gd(features: np.ndarray, target: np.ndarray) -> Linear:
    """Full-batch gradient descent on the squared error, with momentum, run until it converges."""
    standard, means, spreads = standardise(features)
    # The gradient over all rows needs only these two sums, so a step costs nothing per row.
    gram = standard.T @ standard / len(target)
    moment = standard.T @ (target - target.mean()) / len(target)
    curvatures = np.linalg.eigvalsh(gram)
    curvatures = curvatures[curvatures > 1e-10]
    slopes, velocity = np.zeros((2, len(moment)))
    if len(curvatures):
        low, high = np.sqrt(curvatures[[0, -1]])
        # Polyak's step and momentum, the fastest for a quadratic.
        step, momentum = 4 / (high + low) ** 2, ((high - low) / (high + low)) ** 2
        converged = 1e-22 * (moment @ moment)
        for _ in range(MAX_STEPS):
            gradient = gram @ slopes - moment
            if gradient @ gradient <= converged:
                break
            velocity = momentum * velocity - step * gradient
            slopes = slopes + velocity
    slopes = slopes / spreads
    return Linear(float(target.mean() - means @ slopes), slopes)


def standardise(features: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Columns of mean 0 and spread 1, and their former means and spreads. Constants become 0."""
    means = features.mean(axis=0)
    spreads = np.where(np.ptp(features, axis=0) > 0, features.std(axis=0), np.inf)
    return (features - means) / spreads, means, spreads

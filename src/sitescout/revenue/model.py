"""A fitted model of log revenue, and the terms that its predictions are made of."""

from dataclasses import dataclass

import numpy as np

from sitescout.revenue.encoding import Sites
from sitescout.revenue.learners import Linear, Trees
from sitescout.revenue.preparation import Preparation
from sitescout.revenue.residuals import ResidualSurface


@dataclass(frozen=True)
class Model:
    """The chain's level, plus the mean of the learners, plus the kriged residual."""

    preparation: Preparation
    learners: tuple[Linear | Trees, ...] = ()
    surface: ResidualSurface | None = None

    def predict(self, sites: Sites) -> np.ndarray:
        design = self.preparation(sites)
        learned = sum(learner.predict(design) / len(self.learners) for learner in self.learners)
        return design.level + learned + self.kriged(sites)

    def kriged(self, sites: Sites) -> np.ndarray:
        return self.surface.at(sites.xy_m) if self.surface else np.zeros(len(sites))

    def explain(self, sites: Sites) -> np.ndarray:
        """Columns that add up to the prediction: base, chain, each feature, kriged."""
        design, mean = self.preparation(sites), self.preparation.mean
        terms = np.zeros((len(sites), 2 + sites.values.shape[1]))
        terms[:, 0], terms[:, 1] = mean, design.level - mean
        for learner in self.learners:
            terms += learner.explain(design) / len(self.learners)
        return np.column_stack([terms, self.kriged(sites)])

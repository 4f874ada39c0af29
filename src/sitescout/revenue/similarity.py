"""The stores that a candidate most resembles, and whether it resembles any."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from sitescout.revenue.encoding import Sites
from sitescout.revenue.preparation import Scaling

# Two random stores are about 1.4 apart; another chain counts for this much.
OTHER_CHAIN_DISTANCE = 1.0
# A candidate is unusual if it lies farther from the stores than this share of them do.
USUAL_SHARE = 0.99
# How far past the stores' range a feature may lie, as a share of that range.
RANGE_MARGIN = 0.1
_CHUNK_ROWS, _SAMPLE_STORES = 256, 2000


@dataclass(frozen=True)
class Likeness:
    """Distance on scaled features, weighted by how much each matters to the model."""

    stores: Sites
    scaling: Scaling
    importance: np.ndarray

    @property
    def weights(self) -> np.ndarray:
        # Half is spread evenly, since a feature that no store varies in may still matter.
        weights = self.importance + (self.importance.mean() if self.importance.any() else 1)
        return weights / weights.sum()

    def nearest(self, sites: Sites, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Distances and rows of the nearest stores, on the features that each site has."""
        root_weights = np.sqrt(self.weights)
        stores = self.scaling(self.stores.values) * root_weights
        places = self.scaling(sites.values) * root_weights
        count = min(count, len(stores))
        distances, rows = np.empty((len(sites), count)), np.empty((len(sites), count), int)
        patterns, pattern = np.unique(~np.isnan(sites.values), axis=0, return_inverse=True)
        for number, known in enumerate(patterns):
            alike = np.flatnonzero(pattern == number)
            for chunk in np.array_split(alike, len(alike) // _CHUNK_ROWS + 1):
                squared = cdist(places[chunk][:, known], stores[:, known], "sqeuclidean")
                squared += OTHER_CHAIN_DISTANCE**2 * (
                    (sites.chain[chunk, None] != self.stores.chain)
                    & (sites.chain[chunk, None] >= 0)
                )
                rows[chunk] = np.argsort(squared, axis=1, kind="stable")[:, :count]
                distances[chunk] = np.sqrt(np.take_along_axis(squared, rows[chunk], axis=1))
        return distances, rows

    def unlike(self, sites: Sites, features: list[str]) -> list[str]:
        """Why each site is unlike any store; empty where it isn't."""
        lowest, highest = self.scaling.lowest, self.scaling.highest
        margin = RANGE_MARGIN * (highest - lowest)
        # A tenth of a skewed range would reach below zero, and so let anything small pass.
        floor = np.where(lowest > 0, np.maximum(lowest - margin, lowest / 2), lowest - margin)
        is_outside = (sites.values < floor) | (sites.values > highest + margin)
        is_outside &= self.weights * len(features) >= 1 - 1e-9

        sample = self.stores[np.arange(0, len(self.stores), len(self.stores) // _SAMPLE_STORES + 1)]
        usual = np.quantile(self.nearest(sample, 2)[0][:, 1], USUAL_SHARE)
        is_odd = self.nearest(sites, 1)[0][:, 0] > usual
        tree = KDTree(self.stores.xy_m)
        widest_gap_m = tree.query(self.stores.xy_m, 2)[0].max()
        reasons = []
        for outside, odd, gap_m in zip(is_outside, is_odd, tree.query(sites.xy_m)[0], strict=True):
            if outside.any():
                weightiest = features[int(np.argmax(self.weights * outside))]
                reasons.append(f"{weightiest} is outside the stores' range")
            elif gap_m > 2 * widest_gap_m:
                reasons.append(f"the nearest is {gap_m / 1000:,.1f} km away")
            else:
                reasons.append("an unusual mix of features" if odd else "")
        return reasons

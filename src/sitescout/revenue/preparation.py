"""Fill gaps, scale features and find each chain's level, from training stores alone."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from sitescout.revenue.encoding import UNKNOWN_CHAIN, Sites

# In a smaller chain the level would give a tree the store's own revenue away.
MIN_STORES_FOR_TREES = 10
MAX_CHAIN_COLUMNS = 12
# A chain's spread is drawn towards that of all stores, which count for this many of its own.
PRIOR_STORES = 8


@dataclass(frozen=True)
class Design:
    """Prepared sites."""

    features: np.ndarray
    """Scaled, without gaps."""
    chain_features: np.ndarray
    """What is typical of each site's chain, in the same columns."""
    chain_columns: np.ndarray
    """The chain, as a tree sees it."""
    level: np.ndarray
    """The chain's mean log revenue."""
    excess: np.ndarray
    """Log revenue less that level: what the learners learn."""
    chain: np.ndarray
    """Each site's row among the training chains."""
    spread_by_chain: np.ndarray

    @property
    def within_chain(self) -> np.ndarray:
        return self.features - self.chain_features


@dataclass(frozen=True)
class Scaling:
    """Median for gaps, a log where that lessens the skew, then mean 0 and variance 1."""

    median: np.ndarray
    lowest: np.ndarray
    highest: np.ndarray
    log_offset: np.ndarray
    """NaN where no log is taken."""
    centre: np.ndarray
    spread: np.ndarray

    @classmethod
    def fit(cls, values: np.ndarray) -> Self:
        median = _quantile(values, 0.5)
        filled = np.where(np.isnan(values), median, values)
        lowest, highest = filled.min(axis=0), filled.max(axis=0)
        offset = _quantile(np.where(filled > 0, filled, np.nan), 0.05) / 2
        offset[(lowest < 0) | (offset == 0)] = np.nan
        offset[_skew(_logged(filled, offset)) >= _skew(filled) - 1e-6] = np.nan
        logged = _logged(filled, offset)
        spread = np.where(highest > lowest, logged.std(axis=0), 1)
        return cls(median, lowest, highest, offset, logged.mean(axis=0), spread)

    def __call__(self, values: np.ndarray) -> np.ndarray:
        # Clipped, since no store shows what happens beyond the range.
        filled = np.where(np.isnan(values), self.median, values).clip(self.lowest, self.highest)
        return (_logged(filled, self.log_offset) - self.centre) / self.spread


def _quantile(values: np.ndarray, share: float) -> np.ndarray:
    """Of each column's known values, or 0 if it has none."""
    last = np.maximum((~np.isnan(values)).sum(axis=0) - 1, 0)
    return np.nan_to_num(np.sort(values, axis=0)[(last * share).astype(int), np.arange(len(last))])


def _logged(values: np.ndarray, offset: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(offset), values, np.log(values + offset))


def _skew(values: np.ndarray) -> np.ndarray:
    centred = values - values.mean(axis=0)
    squared = centred * centred
    return np.abs((squared * centred).mean(axis=0)) / (squared.mean(axis=0) ** 1.5 + 1e-300)


@dataclass(frozen=True)
class Preparation:
    """Its arrays have a row per training chain, and a last one for any other chain."""

    scaling: Scaling
    mean: float
    chains: np.ndarray
    chain_offset: np.ndarray
    chain_features: np.ndarray
    chain_columns: np.ndarray
    chain_spread: np.ndarray
    """Of log revenue about the chain's level."""

    @classmethod
    def fit(cls, stores: Sites) -> Self:
        scaling, mean = Scaling.fit(stores.values), float(stores.log_revenue.mean())
        chains, chain, counts = np.unique(stores.chain, return_inverse=True, return_counts=True)
        sums = np.zeros((len(chains) + 1, 1 + stores.values.shape[1]))
        np.add.at(sums, chain, np.column_stack([stores.log_revenue - mean, scaling(stores.values)]))
        weight = np.append(_trust(stores.log_revenue, chain, counts) / counts, 0)
        means = sums * weight[:, None]
        is_large = np.append(counts >= MIN_STORES_FOR_TREES, False)
        largest = np.argsort(-counts, kind="stable")[: min(is_large.sum(), MAX_CHAIN_COLUMNS)]
        columns = np.column_stack(
            [means[:, 0] * is_large, np.arange(len(sums))[:, None] == largest]
        )
        squared = (stores.log_revenue - mean - means[chain, 0]) ** 2 + 1e-12
        pooled = np.bincount(chain, squared, len(sums)) + PRIOR_STORES * squared.mean()
        spread = np.sqrt(pooled / (np.append(counts, 0) + PRIOR_STORES))
        return cls(scaling, mean, chains, means[:, 0], means[:, 1:], columns, spread)

    def __call__(self, sites: Sites) -> Design:
        is_known = np.isin(sites.chain, self.chains)
        row = np.where(is_known, np.searchsorted(self.chains, sites.chain), UNKNOWN_CHAIN)
        level = self.mean + self.chain_offset[row]
        return Design(
            features=self.scaling(sites.values),
            chain_features=self.chain_features[row],
            chain_columns=self.chain_columns[row],
            level=level,
            excess=sites.log_revenue - level,
            chain=row,
            spread_by_chain=self.chain_spread,
        )


def _trust(values: np.ndarray, group: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The weight of each group's own mean against the overall one (one-way random effects)."""
    rows, groups = len(values), len(counts)
    if groups in (1, rows):
        return np.zeros(groups)
    means = np.bincount(group, values) / counts
    within = np.sum((values - means[group]) ** 2) / (rows - groups)
    surplus = np.sum(counts * (means - values.mean()) ** 2) - (groups - 1) * within
    between = surplus / (rows - np.sum(counts**2) / rows)
    return between / (between + within / counts) if between > 0 else np.zeros(groups)

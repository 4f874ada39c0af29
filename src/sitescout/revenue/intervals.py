"""Expected revenue and conformal intervals, from held-out residuals chain by chain."""

import numpy as np
import pandas as pd
from scipy.stats import binom

from sitescout.revenue.encoding import Sites
from sitescout.revenue.preparation import PRIOR_STORES

# A chain this large is calibrated on its own residuals alone.
MIN_OWN_RESIDUALS = 40
# With fewer residuals in all, the tails are set to hold with this confidence, not just on average.
FEW_RESIDUALS, CONFIDENCE = 80, 0.75
COLUMNS = ["predicted", "median", "low", "high"]


def estimate(
    log_predicted: np.ndarray,
    chain: np.ndarray,
    stores: Sites,
    residuals: np.ndarray,
    coverage: float,
) -> pd.DataFrame:
    """`predicted` (the mean), `median`, `low` and `high` revenue of sites in the given chains.

    `residuals` are of the stores' log revenue, each from a model that did not train on the store.
    """
    _, group, counts = np.unique(stores.chain, return_inverse=True, return_counts=True)
    prior = PRIOR_STORES * max(float(np.mean(residuals**2)), 1e-12)
    # Each by its chain's other stores, as a new site will be.
    others = np.maximum(np.bincount(group, residuals**2)[group] - residuals**2, 0)
    standard = residuals / np.sqrt((others + prior) / (counts[group] - 1 + PRIOR_STORES))
    revenue, uncorrected = np.exp(stores.log_revenue), np.exp(stores.log_revenue - residuals)
    offsets = np.empty((len(chain), len(COLUMNS)))
    for code in np.unique(chain):
        own = stores.chain == code
        count = int(own.sum())
        if count == 0:
            own, pool = ~own, residuals
        elif count >= MIN_OWN_RESIDUALS or own.all():
            pool = residuals[own]
        else:
            pool = standard * np.sqrt(
                (np.sum(residuals[own] ** 2) + prior) / (count + PRIOR_STORES)
            )
        # exp(mean log) falls short of the mean; the factor that mends the total is measured.
        factor = revenue[own].sum() / uncorrected[own].sum()
        if 0 < count < MIN_OWN_RESIDUALS:
            factor += (np.mean(np.exp(pool)) - factor) * PRIOR_STORES / (count + PRIOR_STORES)
        low, high = _bounds(pool, coverage, cautious=len(residuals) < FEW_RESIDUALS)
        offsets[chain == code] = np.log(factor), np.median(pool), low, high
    return pd.DataFrame(np.exp(log_predicted[:, None] + offsets), columns=COLUMNS)


def _bounds(residuals: np.ndarray, coverage: float, *, cautious: bool) -> tuple[float, float]:
    """The order statistics that leave at most half of the misses on each side."""
    tail, count = (1 - coverage) / 2, len(residuals)
    rank = binom.ppf(1 - CONFIDENCE, count, tail) if cautious else (count + 1) * tail + 1e-9
    ordered, rank = np.sort(residuals), max(int(rank), 1)
    return ordered[rank - 1], ordered[-rank]

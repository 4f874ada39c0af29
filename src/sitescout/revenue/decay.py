"""Fit the Huff model's decay to the stores' revenue, where that revenue can tell."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtri

from sitescout.revenue.huff import Market

DECAYS = np.array([0.25, 0.5, 0.75, 1, 1.25, 1.5, 1.75, 2, 2.25, 2.5, 3, 3.5, 4, 5, 6])
DEFAULT_DECAY = 2.0
# Customers won must explain this share of revenue within chains, and by more than luck.
MIN_R2, SIGNIFICANCE = 0.1, 0.01


@dataclass(frozen=True)
class DecayFit:
    r2: np.ndarray
    """For each of DECAYS; 0 where more customers go with less revenue."""
    interval: tuple[float, float] | None
    """The decays within the 95% profile likelihood, if revenue pins them down."""

    @property
    def decay(self) -> float:
        return float(DECAYS[self.r2.argmax()]) if self.interval else DEFAULT_DECAY


def fit_decay(
    market: Market, attraction: np.ndarray, revenue: np.ndarray, chain: np.ndarray
) -> DecayFit:
    """Regress log revenue on the log of the customers won, for each decay.

    Chain and attraction are held constant, so that only location counts. A store whose revenue
    is NaN competes, but isn't fitted.
    """
    known = np.isfinite(revenue)
    won = [market.captured(attraction, decay) for decay in DECAYS]
    logs = pd.DataFrame(np.log(np.column_stack([attraction, revenue, *won])[known]))
    within = (logs - logs.groupby(chain[known]).transform("mean")).to_numpy()
    size, rest = within[:, :1], within[:, 1:]
    rest = rest - size @ (size.T @ rest) / (np.sum(size**2) + 1e-12)
    spread = np.linalg.norm(rest, axis=0) + 1e-9
    r2 = np.clip(rest[:, 0] @ rest[:, 1:] / (spread[0] * spread[1:]), 0, 1 - 1e-9) ** 2
    freedom = known.sum() - len(np.unique(chain[known])) - 1
    evidence = -freedom * np.log1p(-r2)
    plausible = np.flatnonzero(evidence >= evidence.max() - chdtri(1, 0.05))
    is_clear = r2.max() >= MIN_R2 and evidence.max() > chdtri(2, SIGNIFICANCE)
    if is_clear and plausible[0] > 0 and plausible[-1] < len(DECAYS) - 1:
        return DecayFit(r2, (float(DECAYS[plausible[0]]), float(DECAYS[plausible[-1]])))
    return DecayFit(r2, None)

"""Whether the model knows anything beyond the chain, and that answer in plain words."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import t as student

from sitescout.revenue.encoding import Sites
from sitescout.revenue.validation import HeldOut

SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Contest:
    """The model against the chain mean, in repeated cross-validation."""

    repeats: int
    repeats_won: int
    p_value: float

    @property
    def is_won(self) -> bool:
        return self.repeats_won == self.repeats and self.p_value < SIGNIFICANCE


def contest(stores: Sites, passes: list[HeldOut]) -> Contest:
    """A paired, one-sided t-test on the squared errors of each address, averaged over passes."""
    gains = np.array(
        [
            (stores.log_revenue - one.by_stage["chain_mean"]) ** 2
            - (stores.log_revenue - one.by_stage["final"]) ** 2
            for one in passes
        ]
    )
    _, address = np.unique(stores.address, return_inverse=True)
    gain = np.bincount(address, gains.mean(axis=0))
    error = gain.std(ddof=1) / len(gain) ** 0.5
    p_value = float(student.sf(gain.mean() / error, len(gain) - 1)) if error > 1e-12 else 1.0
    return Contest(len(passes), int((gains.mean(axis=1) > 0).sum()), p_value)


def verdict(result: Contest, scores: dict[str, float], *, chains: int) -> str:
    baseline = "the chain mean" if chains > 1 else "the mean of the stores"
    errors = (
        f"the median error is {scores['median_error']:.0%}, against "
        f"{scores['chain_mean_median_error']:.0%} for {baseline}"
    )
    if not result.is_won:
        return (
            f"Location doesn't explain these sales. The model does not reliably beat {baseline} "
            f"on held-out stores: it won {result.repeats_won} of {result.repeats} cross-validation "
            f"passes (p = {result.p_value:.2f}), and {errors}. Candidates get {baseline} and its "
            "interval, and are not ranked by revenue."
        )
    within = " within chains" if chains > 1 else ""
    return (
        f"The model beats {baseline} on held-out stores, in every cross-validation pass. "
        f"Its error in log revenue is {scores['error_cut']:.0%} lower, it explains "
        f"{max(scores['within_chain_r2'], 0):.0%} of the variation{within}, and {errors}."
    )

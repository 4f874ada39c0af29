"""The paper's check, whether zones with a gap then grew, and what chance alone would score."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from sitescout.features.zones import Zones

NULL_DRAWS, MIN_ZONES, ALPHA = 199, 10, 0.05
# Far below one store's effect on a zone's mean, and far above rounding error.
TIE_PER_KM2 = 1e-9


@dataclass(frozen=True)
class Change:
    """Two years of stores as densities per cell, both with the earlier year's radius."""

    earlier: np.ndarray
    later: np.ndarray
    shuffled: Callable[[np.random.Generator], tuple[np.ndarray, np.ndarray]]
    """The same pair of densities after the stores are dealt between the years at random."""


def measure_change(
    earlier_xy_m: np.ndarray,
    later_xy_m: np.ndarray,
    density_per_km2: Callable[[np.ndarray], np.ndarray],
) -> Change:
    pooled_m = np.concatenate([earlier_xy_m, later_xy_m])

    def shuffled(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        first, second = np.split(rng.permutation(pooled_m), [len(earlier_xy_m)])
        return density_per_km2(first), density_per_km2(second)

    return Change(density_per_km2(earlier_xy_m), density_per_km2(later_xy_m), shuffled)


def verify(zones: Zones, predicted: np.ndarray, change: Change) -> tuple[dict, pd.DataFrame]:
    """The summary, and a row per zone. `predicted` is the earlier year's; NaN is out of scope."""
    among = ~np.isnan(predicted)
    held = zones.cells(among) > 0

    def gap_and_growth(earlier: np.ndarray, later: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        gap, growth = (zones.mean(v, among)[held] for v in (predicted - earlier, later - earlier))
        return gap, np.where(np.abs(growth) < TIE_PER_KM2, 0, growth)

    gap, growth = gap_and_growth(change.earlier, change.later)
    rng = np.random.default_rng(0)
    null = [_rate_without_ties(*gap_and_growth(*change.shuffled(rng))) for _ in range(NULL_DRAWS)]
    table = zones.table.loc[held, ["zone"]].assign(
        gap=gap, change=growth, recommended=gap > 0, success=gap * growth >= 0, tie=growth == 0
    )
    return _summary(gap, growth, np.array(null)), table


def _rate_without_ties(gap: np.ndarray, growth: np.ndarray) -> float:
    return float((gap * growth > 0).sum() / max(np.count_nonzero(growth), 1))


def _summary(gap: np.ndarray, growth: np.ndarray, null: np.ndarray) -> dict[str, Any]:
    grew, shrank = int((growth > 0).sum()), int((growth < 0).sum())
    changed, zones = grew + shrank, len(gap)
    successes, rate = int((gap * growth >= 0).sum()), _rate_without_ties(gap, growth)
    low, high = 0.0, 1.0
    if changed:
        low, high = binomtest(round(rate * changed), changed).proportion_ci(1 - ALPHA, "wilson")
    constant = max(grew, shrank) / max(changed, 1)
    null_p = (1 + int((null >= rate).sum())) / (1 + len(null))
    if changed < MIN_ZONES:
        verdict = "too few zones changed to judge"
    elif low > constant and null_p <= ALPHA:
        verdict = "better than a constant guess and than chance"
    else:
        verdict = "no better than a constant guess" if low <= constant else "no better than chance"
    return {
        "zones": zones,
        "successes": successes,
        "success_rate": successes / max(zones, 1),
        "baseline_rate": (zones - min(grew, shrank)) / max(zones, 1),
        "baseline_guess": "always grows" if grew >= shrank else "always shrinks",
        "ties": zones - changed,
        "rate_without_ties": rate,
        "ci_low": low,
        "ci_high": high,
        "baseline_without_ties": constant,
        "null_rate": float(null.mean()),
        "null_p": null_p,
        "skill": verdict.startswith("better"),
        "verdict": verdict,
    }


SUMMARY_COLUMNS = list(_summary(np.empty(0), np.empty(0), np.zeros(1)))


def category_changes(earlier: pd.DataFrame, later: pd.DataFrame) -> pd.DataFrame:
    """Each category's change beside the target's: if all move alike, the map changed."""
    counts = [table.set_index("category")["points"] for table in (earlier, later)]
    table = pd.concat(counts, axis=1, keys=["earlier", "later"]).fillna(0).astype(int)
    growth = (table["later"] - table["earlier"]) / table["earlier"].clip(lower=1)
    return table.assign(growth=growth).reset_index()

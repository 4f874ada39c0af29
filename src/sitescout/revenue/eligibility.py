"""Which stores the revenue model can learn from, and why the others are left out."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from sitescout.errors import InputError

MONTHS_A_YEAR = 12
OUTSIDE = "outside the data's area"


def with_flags(flags: pd.Series, added: Iterable[str]) -> list[str]:
    """Each row's flags and one more, either of which may be empty."""
    pairs = zip(flags.astype("string").fillna(""), added, strict=True)
    return ["; ".join(filter(None, pair)) for pair in pairs]


def split_stores(
    stores: pd.DataFrame, *, year: int, min_months: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The usable stores with a year's revenue each, and the others with their `reason`.

    Both are in order of id, so that the order of the user's file changes nothing.
    """
    absent = {"name": "", "chain": None, "months": np.nan, "opened": pd.NaT, "flags": ""}
    stores = stores.assign(**{key: value for key, value in absent.items() if key not in stores})
    stores = stores.sort_values(["id", "x_m", "y_m"], ignore_index=True)
    opened = pd.to_datetime(stores["opened"])
    revenue = stores["revenue"].astype(float)
    by_date = MONTHS_A_YEAR * (year + 1 - opened.dt.year) - (opened.dt.month - 1)
    # A bare year reads as its first day, and says nothing of how many months that left.
    by_date = by_date.mask(opened == pd.Timestamp(year, 1, 1), 0)
    months = stores["months"].astype(float).fillna(by_date.clip(0, MONTHS_A_YEAR))
    months = months.fillna(MONTHS_A_YEAR).astype(float)
    reasons = {
        "no revenue": ~np.isfinite(revenue),
        "zero revenue": revenue == 0,
        "negative revenue": revenue < 0,
        "part-year revenue": months < min_months,
        "no data round them": stores["flags"].fillna("").astype(str).str.contains(OUTSIDE),
    }
    reason = np.select(list(reasons.values()), list(reasons), "")
    left_out = stores[["id", "name", "chain", "revenue"]].assign(months=months, reason=reason)
    is_scaled = months != MONTHS_A_YEAR
    scaled = ("revenue scaled from " + months.map("{:g} months".format)).where(is_scaled, "")
    usable = stores.assign(
        revenue=revenue.mask(is_scaled, revenue * MONTHS_A_YEAR / months),
        opened=opened,
        flags=with_flags(stores["flags"], scaled),
    )
    return usable[reason == ""].reset_index(drop=True), left_out[reason != ""]


def describe_left_out(left_out: pd.DataFrame) -> str:
    counts = left_out["reason"].value_counts()
    return ", ".join(f"{count:,} with {reason}" for reason, count in counts.items())


def require_enough(
    usable: pd.DataFrame, left_out: pd.DataFrame, *, addresses: int, minimum: int
) -> None:
    if addresses < minimum:
        others = f" (left out: {describe_left_out(left_out)})" if len(left_out) else ""
        fix = "Add stores, or remove `revenue` from `stores` to build the rest"
        if (left_out["reason"] == "part-year revenue").any():
            fix += ", or lower `revenue.min_months` to scale part-years up"
        raise InputError(
            f"too few stores for a revenue model: it needs usable revenue at {minimum} addresses, "
            f"and `stores` has it at {addresses}{others}. {fix}."
        )
    if usable["revenue"].nunique() == 1:
        raise InputError(
            f"every store has the same revenue, {usable['revenue'].iloc[0]:g}; check that "
            "`stores.revenue` names the column of annual sales"
        )

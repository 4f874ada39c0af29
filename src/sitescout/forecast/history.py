"""The backtest of a city's whole history: for the target's openings, and the own chain's."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from sitescout.features.grid import Grid
from sitescout.forecast.backtest import Rankings, Trial, backtest_tables
from sitescout.forecast.openings import COLUMNS, openings_per_cell
from sitescout.forecast.verdict import TOO_FEW, judge
from sitescout.standard import xy_m

SUBJECTS = {"target": "stores of this kind", "own": "stores of your own"}


@dataclass(frozen=True)
class Tested:
    backtest: pd.DataFrame
    curves: pd.DataFrame
    events: pd.DataFrame
    """Openings and closures within the grid, between consecutive years."""
    verdict: dict[str, Any]


def run_backtest(
    years: Sequence[int],
    rankings: Sequence[Rankings],
    grid: Grid,
    events_between: Callable[[int, int], pd.DataFrame],
    subject: str,
    rank_by: str,
) -> Tested:
    """Test every pair of years; `events_between` takes their positions in `years`.

    The verdict pools consecutive pairs alone, so that no opening counts twice.
    """
    trials, consecutive, listed = [], [], []
    for first, second in itertools.combinations(range(len(years)), 2):
        events, pair = events_between(first, second), (years[first], years[second])
        trials.append(Trial(*pair, rankings[first], openings_per_cell(events, grid)))
        if second == first + 1:
            consecutive.append(trials[-1])
            in_grid = events.loc[grid.cell_of(xy_m(events)) >= 0, COLUMNS]
            listed += [(subject, *pair, *row) for row in in_grid.itertuples(index=False)]
    return Tested(
        *backtest_tables(trials),
        pd.DataFrame(listed, columns=["of", "from_year", "to_year", *COLUMNS]),
        judge(consecutive, SUBJECTS[subject], rank_by),
    )


def overall_verdict(target: Tested, own: Tested, caveat: str = "") -> dict[str, Any]:
    """The own chain's history speaks first, where it is long enough to judge."""
    lead = "target" if own.verdict["verdict"] == TOO_FEW else "own"
    if (
        target.verdict["verdict"] == TOO_FEW
        and own.verdict["openings"] > target.verdict["openings"]
    ):
        lead = "own"
    verdicts = {"target": target.verdict, "own": own.verdict if len(own.backtest) else None}
    verdict = (own if lead == "own" else target).verdict
    return verdict | {"text": f"{verdict['text']} {caveat}".strip(), "based_on": lead, **verdicts}

"""From scores to advice: the shortlist, infill, white space and zones."""

import numpy as np
import pandas as pd

from sitescout.forecast.eligibility import Constraints, nearest_m
from sitescout.forecast.flags import around
from sitescout.forecast.market import Market

MAX_WHITE_SPACE = 100


def best_cells(
    market: Market, among: np.ndarray, count: int, limits: Constraints, prefix: str
) -> pd.DataFrame:
    """The best cells that keep their distance from each other, in order."""
    score, centres_m = market.scores["score"].to_numpy(), market.grid.centres_m
    left = np.flatnonzero(among)
    left = left[np.argsort(-score[left], kind="stable")]
    picks: list[int] = []
    while len(left) and len(picks) < count:
        pick, left = left[0], left[1:]
        picks.append(pick)
        left = left[~limits.too_near(np.hypot(*(centres_m[left] - centres_m[pick]).T))]
    table = market.describe(centres_m[np.array(picks, int)]).drop(columns="note")
    table.insert(0, "rank", np.arange(1, len(picks) + 1))
    table.insert(0, "id", [f"{prefix}{rank}" for rank in table["rank"]])
    return table


def site_lists(
    market: Market, limits: Constraints, road_m: np.ndarray | None, sites: int
) -> dict[str, pd.DataFrame]:
    """`shortlist`, `infill` (as good, but beside an own store) and `white_space`."""
    allowed = limits.allowed(market.grid, road_m)
    crowded = limits.too_near(nearest_m(market.grid.centres_m, market.own_xy_m))
    flagged = market.scores["white_space"].to_numpy()
    white_space = best_cells(market, allowed & flagged, MAX_WHITE_SPACE, limits, "W")
    for name in ("expected", "stores"):
        sums = around(market.grid, market.scores[name].to_numpy())
        white_space[f"{name}_around"] = sums[white_space["cell"].to_numpy()]
    return {
        "shortlist": best_cells(market, allowed & ~crowded, sites, limits, "S"),
        "infill": best_cells(market, allowed & crowded, sites, limits, "I"),
        "white_space": white_space,
    }


def rank_zones(market: Market) -> pd.DataFrame:
    """Zones by their mean score, so that size alone wins nothing."""
    zones, scores = market.zones, market.scores
    table = zones.table[["zone", "type"]].assign(
        score=zones.mean(scores["score"].to_numpy()),
        cells=zones.cells(),
        expected=zones.members @ scores["expected"].to_numpy(),
        stores=zones.members @ scores["stores"].to_numpy(),
        own_stores=zones.members @ market.grid.count(market.own_xy_m),
        white_space_cells=zones.cells(scores["white_space"].to_numpy()),
    )
    table = table.sort_values("score", ascending=False, kind="stable")
    table.insert(0, "rank", np.arange(1, len(table) + 1))
    return table


def shortlist_summary(market: Market, limits: Constraints, found: int, wanted: int) -> dict:
    short = f"Only {found} of the {wanted} sites asked for meet the constraints."
    return {
        "spacing_m": limits.spacing_m,
        "competitors_m": market.competitors_m,
        "own_stores": len(market.own_xy_m),
        "notes": [short] if found < wanted else [],
    }

"""Openings and closures between two years."""

from pathlib import Path

import numpy as np
import pandas as pd

from sitescout.features.cells import STORES_FOLDER
from sitescout.features.grid import Grid
from sitescout.features.stores import openings_and_closures
from sitescout.standard import XY, read_points, xy_m

COLUMNS = ["event", "name", *XY]


def matched_events(earlier: pd.DataFrame, later: pd.DataFrame, match_m: float) -> pd.DataFrame:
    """From two snapshots, matched one to one."""
    return _events(*openings_and_closures(earlier, later, match_m))


def target_events(earlier: str | Path, later: str | Path, match_m: float) -> pd.DataFrame:
    """From two years' features folders."""
    first, second = (read_points(Path(folder, STORES_FOLDER)) for folder in (earlier, later))
    return matched_events(first, second, match_m)


def own_events(
    earlier: pd.DataFrame, later: pd.DataFrame, from_year: int, to_year: int, match_m: float
) -> pd.DataFrame:
    """From the list's dates where it has any, so that a move next door still counts."""
    if later[["opened", "closed"]].isna().all(axis=None):
        return matched_events(earlier, later, match_m)
    within = (later[date].dt.year.between(from_year + 1, to_year) for date in ("opened", "closed"))
    return _events(*(later[rows] for rows in within))


def openings_per_cell(events: pd.DataFrame, grid: Grid) -> np.ndarray:
    return grid.count(xy_m(events[events["event"] == "opened"]))


def _events(opened: pd.DataFrame, closed: pd.DataFrame) -> pd.DataFrame:
    both = [opened.assign(event="opened"), closed.assign(event="closed")]
    return pd.concat(both, ignore_index=True)[COLUMNS]

"""How well each ranking of an earlier year would have found the openings that followed."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sitescout.features.cells import TARGET, YearCells
from sitescout.forecast.capture import capture
from sitescout.forecast.predictors import all_pois, predictors
from sitescout.forecast.scorecard import PREFIX

FORECAST, PAPER_GAP, SCORECARD = "forecast", "paper_gap", "scorecard"
TOP_PERCENTS = (1, 5, 10)
CURVE_PERCENTS = (*range(1, 21), *range(25, 101, 5))
HEADLINE_SHARE = 0.05
KEYS = ["from_year", "to_year", "ranking", "cells"]


@dataclass(frozen=True)
class Rankings:
    """One year's rankings and sets of cells, made with no knowledge of a later year."""

    scores: dict[str, np.ndarray]
    details: dict[str, str]
    cell_sets: dict[str, np.ndarray]
    block: np.ndarray

    @property
    def trivial(self) -> list[str]:
        return [name for name in self.scores if name not in (FORECAST, PAPER_GAP, SCORECARD)]


@dataclass(frozen=True)
class Trial:
    from_year: int
    to_year: int
    rankings: Rankings
    openings: np.ndarray
    """Per cell."""


def year_rankings(
    cells: YearCells, scores: pd.DataFrame, gap: np.ndarray, rivals_xy_m: np.ndarray | None
) -> tuple[dict[str, np.ndarray], dict[str, str]]:
    """Ours, the paper's, and the rules that need no model; and the layers that rules stand for."""
    rankings = {FORECAST: scores["score"].to_numpy(), PAPER_GAP: gap}
    if f"{PREFIX}score" in scores:
        rankings[SCORECARD] = scores[f"{PREFIX}score"].to_numpy()
    rankings |= {
        "target_density": cells.target_per_km2(),
        "target_in_cell": cells.measures["count", TARGET].to_numpy(float),
        "all_pois": all_pois(cells),
    }
    if rivals_xy_m is not None:
        rankings["competitors_in_cell"] = cells.grid.count(rivals_xy_m).astype(float)
    details = {}
    if population := [name for name in cells.layers if "pop" in str(name).lower()]:
        rankings["population"] = cells.layers[population[0]].to_numpy()
        details["population"] = str(population[0])
    values = predictors(cells, None)
    if values.size:
        # Best at finding the stores that were there at the time; the openings aren't consulted.
        found = [capture(v.to_numpy(), cells.stores, HEADLINE_SHARE) for _, v in values.items()]
        feature, measure = values.columns[int(np.argmax(found))]
        rankings["best_layer"] = values[feature, measure].to_numpy()
        details["best_layer"] = f"{feature} ({measure})"
    return rankings, details


def backtest_tables(trials: list[Trial]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The top shares, and the whole gain curves, for each pair, ranking and set of cells."""
    rows, curves = [], []
    for trial in trials:
        for cell_set, among in trial.rankings.cell_sets.items():
            openings = trial.openings[among]
            for name, score in trial.rankings.scores.items():
                key = [trial.from_year, trial.to_year, name, cell_set]
                gain = {p: capture(score[among], openings, p / 100) for p in CURVE_PERCENTS}
                tops = [gain[percent] for percent in TOP_PERCENTS]
                detail = trial.rankings.details.get(name, "")
                rows.append([*key, openings.sum(), *tops, among.sum(), detail])
                curves += [[*key, percent, share] for percent, share in gain.items()]
    top_names = [f"top_{percent}" for percent in TOP_PERCENTS]
    return (
        pd.DataFrame(rows, columns=[*KEYS, "openings", *top_names, "cell_count", "detail"]),
        pd.DataFrame(curves, columns=[*KEYS, "top_percent", "captured"]),
    )

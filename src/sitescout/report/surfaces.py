"""The values per cell that maps show, in classes that the page and the figures share."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sitescout.report import theme
from sitescout.report.results import Results
from sitescout.report.words import short

TOP_PERCENTS = (50, 25, 10, 5, 2, 1)
SURPRISE_LABELS = ("far below", "below", "as expected", "above", "far above")


@dataclass(frozen=True)
class Surface:
    name: str
    title: str
    unit: str
    colours: Sequence[str]
    labels: list[str]
    """One per colour, from low to high."""
    values: dict[str, np.ndarray]
    """By year or pair of years, the latest last."""
    classes: dict[str, np.ndarray]

    @property
    def latest(self) -> str:
        return list(self.values)[-1]


def surfaces(results: Results) -> dict[str, Surface]:
    if not results.has_study:
        return {}

    def by_year(key: str, column: str) -> dict[str, np.ndarray]:
        return {str(y): results.per_cell(column, key, y) for y in results.years}

    by_card = results.summary("shortlist_summary")["rank_by"] == "scorecard"
    density, per_km2 = by_year("cells", "density"), "stores per km²"
    found = [
        ranked("Your scorecard", "points", by_year("forecast", "scorecard_score"))
        if by_card
        else ranked("Where such stores tend to open", "score", by_year("forecast", "score")),
        two_sided("gap", "Predicted less actual density", per_km2, by_year("cells", "gap")),
        _stepped(
            "density",
            "Density of such stores",
            per_km2,
            density,
            _ladder(density, len(theme.RISING) - 1),
        ),
    ]
    if len(results.years) > 1:
        pairs = [*itertools.pairwise(results.years), (results.years[0], results.year)]
        changes = {f"{a} to {b}": results.per_cell(f"change_{a}_{b}", "change") for a, b in pairs}
        found.append(two_sided("change", "Change in density", per_km2, changes))
    return {surface.name: surface for surface in found}


def ranked(title: str, unit: str, values: dict[str, np.ndarray]) -> Surface:
    """By rank within each year. Tied cells take their worst rank, so a flat map stays pale."""
    classes = {}
    for period, score in values.items():
        at_least = len(score) - np.searchsorted(np.sort(score), score)
        classes[period] = (100 * at_least[:, None] <= np.array(TOP_PERCENTS) * len(score)).sum(1)
    labels = ["lower half", *(f"top {percent}%" for percent in TOP_PERCENTS)]
    return Surface("score", title, unit, theme.RISING, labels, values, classes)


def round_step(value: float) -> float:
    """The nearest of 1, 2 and 5 times a power of ten."""
    steps = 10 ** np.floor(np.log10(value)) * np.array([1, 2, 5, 10])
    return float(steps[np.abs(np.log(steps / value)).argmin()])


def _ladder(values: dict[str, np.ndarray], rungs: int) -> list[float]:
    """Round steps down from near the top of all years, so that years can be compared."""
    sizes = np.abs(np.concatenate(list(values.values())))
    sizes = sizes[sizes > 1e-9]
    steps = [round_step(np.quantile(sizes, 0.97)) if len(sizes) else 1.0]
    while len(steps) < rungs:
        steps.append(round_step(steps[-1] / 2.2))
    return steps[::-1]


def two_sided(name: str, title: str, unit: str, values: dict[str, np.ndarray]) -> Surface:
    steps = _ladder(values, len(theme.TWO_SIDED) // 2)
    return _stepped(name, title, unit, values, [-step for step in steps[::-1]] + steps)


def _stepped(
    name: str, title: str, unit: str, values: dict[str, np.ndarray], breaks: list[float]
) -> Surface:
    ends = [short(value).replace("-", "−") for value in breaks]
    labels = [f"under {ends[0]}", *map(" to ".join, itertools.pairwise(ends)), f"over {ends[-1]}"]
    classes = {period: np.digitize(cells, breaks) for period, cells in values.items()}
    colours = theme.TWO_SIDED if breaks[0] < 0 else theme.RISING
    return Surface(name, title, unit, colours, labels, values, classes)


def surprise_classes(stores: pd.DataFrame) -> np.ndarray:
    """Each store's place in `SURPRISE_LABELS`. As expected means inside its interval."""
    side = (stores["revenue"] > stores["high"]) * 1 - (stores["revenue"] < stores["low"]) * 1
    return (2 + side * (1 + stores["performance"].notna())).to_numpy(int)

"""The charts of the backtest and the density study."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from sitescout.report import theme, words
from sitescout.report.figures.canvas import Drawn, chart, legend_below, percent_scale, row_chart
from sitescout.report.results import Results

MAX_ROWS, GAIN_PERCENT = 25, 30


def pooled_gain(results: Results, suffix: str) -> tuple[pd.DataFrame, int]:
    """Percent of cells × ranking, and the openings: pooled as the verdict pools them."""
    backtest, curves = (results.table(f"{key}{suffix}") for key in ("backtest", "gain_curves"))
    following = dict(zip(results.years, results.years[1:], strict=False))
    is_next = backtest["from_year"].map(following) == backtest["to_year"]
    trials = backtest[is_next & (backtest["cells"] == "eligible") & (backtest["openings"] > 0)]
    if trials.empty:
        return pd.DataFrame(), 0
    curves = curves.merge(trials, on=["from_year", "to_year", "ranking", "cells"])
    sums = curves.assign(caught=curves["captured"] * curves["openings"])
    sums = sums.groupby(["top_percent", "ranking"])[["caught", "openings"]].sum()
    return (sums["caught"] / sums["openings"]).unstack(), int(sums["openings"].max())


def gain_curves(results: Results) -> Iterator[Drawn]:
    verdicts, ours = results.summary("verdict"), results.summary("shortlist_summary")["rank_by"]
    subjects = {"target": ("", "stores of this kind"), "own": ("_own", "your own stores")}
    for subject, (suffix, whose) in subjects.items():
        gain, openings = pooled_gain(results, suffix)
        if not openings:
            continue
        gain = pd.concat([gain.iloc[:1].set_axis([0]) * 0, gain]).loc[:GAIN_PERCENT]
        best = verdicts[subject].get("best_rule")
        colours = {ours: theme.BLUE, best: theme.ORANGE, "paper_gap": theme.PINK}
        colours = {name: c for name, c in ({"forecast": theme.SKY} | colours).items() if name}
        figure, axes = chart(
            3.9, xlabel="Top share of eligible cells", ylabel="Share of openings found"
        )
        others = axes.plot(gain.drop(columns=list(colours)), color=theme.RULE, linewidth=1)
        lines = [
            axes.plot(gain[name], color=c, lw=2.4 if name == ours else 1.5, zorder=9 - n)[0]
            for n, (name, c) in enumerate(colours.items())
        ]
        for line, name in zip(lines, colours, strict=True):
            line.set(label=words.label(name), linestyle="--" if name == "paper_gap" else "-")
        chance = axes.plot(gain.index, gain.index / 100, ":", color=theme.MUTED, label="Chance")
        others[0].set_label("Other simple rules" if best else "Simple rules")
        axes.set(xlim=(0, GAIN_PERCENT), ylim=(0, None))
        percent_scale(axes.xaxis, 100)
        percent_scale(axes.yaxis)
        legend_below(figure, [*lines, others[0], *chance])
        caption = (
            f"{words.counted(openings, 'opening')}, each against rankings made from the snapshot "
            "before it. Higher is better." + " These are too few to judge by." * (best is None)
        )
        yield Drawn(f"gain_curves{suffix}", "backtest", f"Openings of {whose}", caption, figure)


def study_charts(results: Results) -> Iterator[Drawn]:
    yield _zone_ranking(results)
    yield _importances(results)
    caption = "The share of stores within each distance of the centre."
    figure = _cumulative(results.each_year("rings"), 1000, "Distance from the centre, km")
    yield Drawn("ring_curve", "study", "Stores round the centre", caption, figure)
    if len(bands := results.each_year("road_bands")):
        # The last band may be far wider than the rest.
        width_m = bands["to_m"] - bands["from_m"]
        figure = _cumulative(bands[width_m < 1.01 * width_m.min()], 1, "Distance, m")
        caption = "The share of stores within each distance of a main road."
        yield Drawn("road_curve", "study", "Stores along main roads", caption, figure)


def _cumulative(bands: pd.DataFrame, unit_m: float, xlabel: str) -> Any:
    figure, axes = chart(3.2, xlabel=xlabel, ylabel="Share of stores")
    for year, one in bands.groupby("year", sort=False):
        points = np.append(0, one["to_m"] / unit_m), np.append(0, one["cumulative_share"])
        axes.plot(*points, marker="o", markersize=2.5, linewidth=1.3, label=str(year))
    axes.set(xlim=(0, None), ylim=(0, 1.03))
    percent_scale(axes.yaxis)
    axes.grid(axis="y")
    axes.legend(loc="lower right")
    return figure


def _importances(results: Results) -> Drawn:
    every = results.table("importance", results.year)
    table = every.head(MAX_ROWS)
    figure, axes, rows = row_chart(
        table["feature"].map(words.feature), xlabel="Share of importance"
    )
    before = axes.barh(rows - 0.2, table["before"], 0.4, color=theme.GREY, label="Before pruning")
    after = axes.barh(rows + 0.2, table["after_all"], 0.4, color=theme.BLUE, label="After pruning")
    percent_scale(axes.xaxis)
    axes.legend(handles=[before, after], loc="lower right")
    caption = f"Pruning kept {every['kept'].sum()} of {words.counted(len(every), 'feature')}."
    caption += f" These are the first {MAX_ROWS}." * (len(every) > MAX_ROWS)
    return Drawn("importances", "study", f"What predicts density, {results.year}", caption, figure)


def _zone_ranking(results: Results) -> Drawn:
    advice = results.table("advice").head(MAX_ROWS)
    names = [f"{rank}. {zone}" for rank, zone in zip(advice["rank"], advice["zone"], strict=True)]
    figure, axes, rows = row_chart(names, xlabel="Predicted less actual stores per km²")
    axes.barh(rows, advice["gap"], 0.7, color=np.where(advice["gap"] > 0, *theme.SIGNS))
    caption = "The paper's advice. The shortlist doesn't use it."
    return Drawn("zone_ranking", "study", f"Zones by their gap, {results.year}", caption, figure)

"""The study's tables of one year, from its seeds and its block predictions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sitescout.features.cells import FEW_POINTS, YearCells
from sitescout.stats.metrics import regression_metrics
from sitescout.stats.splits import MIN_BLOCKS, Blocks
from sitescout.study.inference import ols_tests
from sitescout.study.models import MODELS, min_max
from sitescout.study.seeds import Record, mean_by, mean_weights


@dataclass(frozen=True)
class ScopeFits:
    """All fits on one set of cells."""

    records: Sequence[Record]
    predicted: pd.DataFrame

    @property
    def among(self) -> np.ndarray:
        return self.predicted["rf"].notna().to_numpy()


def metrics_table(cells: YearCells, scopes: dict[str, ScopeFits]) -> pd.DataFrame:
    """Errors are on the target scaled to 0..1, as in the paper."""
    actual = cells.target_per_km2()
    span = np.ptp(actual) or 1
    tables = []
    for scope, fits in scopes.items():
        held_out = fits.predicted[fits.among] / span
        blocks = pd.DataFrame(
            {"model": model}
            | regression_metrics(actual[fits.among] / span, held_out[model].to_numpy())
            for model in MODELS
        )
        for split, table in {"random": mean_by(fits.records, "model"), "block": blocks}.items():
            tables.append(table.assign(scope=scope, split=split, cells=fits.among.sum()))
    return pd.concat(tables)[["model", "scope", "split", "mse", "rmse", "mae", "r2", "cells"]]


def importance_table(
    names: pd.Index, unpruned: Sequence[Record], kept: np.ndarray, scopes: dict[str, ScopeFits]
) -> pd.DataFrame:
    """Mean forest importance before pruning, and after it in each scope (0 once pruned)."""
    table = pd.DataFrame({"feature": names, "before": mean_weights(unpruned, "rf"), "kept": kept})
    for scope, fits in scopes.items():
        after = np.zeros(len(names))
        after[kept] = mean_weights(fits.records, "rf")
        table[f"after_{scope}"] = after
    return table.sort_values("before", ascending=False, kind="stable")


def coefficient_table(
    cells: YearCells, kept: np.ndarray, scopes: dict[str, ScopeFits], block: np.ndarray
) -> tuple[pd.DataFrame, dict[str, dict[str, float]]]:
    """GD's mean coefficients beside OLS's on all of a scope's cells, and each scope's F test."""
    features = cells.features().loc[:, kept]
    scaled = pd.DataFrame(min_max(features), columns=features.columns)
    target, tables, tests = min_max(cells.target_per_km2()), [], {}
    for scope, fits in scopes.items():
        terms, tests[scope] = ols_tests(scaled[fits.among], target[fits.among], block[fits.among])
        slopes = mean_weights(fits.records, "gd")
        intercept = target[fits.among].mean() - scaled[fits.among].mean().to_numpy() @ slopes
        by_feature = dict(zip(features.columns, slopes, strict=True))
        terms.insert(1, "gd", [by_feature.get(name, intercept) for name in terms["feature"]])
        terms.insert(0, "scope", scope)
        tables.append(terms)
    return pd.concat(tables), tests


def caveats(cells: YearCells, blocks: Blocks, stores: int) -> list[str]:
    """What a reader should know before trusting this year's figures."""
    notes = list(cells.notes)
    if stores < FEW_POINTS:
        notes.append(
            f"With {stores} of the target's stores inside the boundary, its density is little "
            "more than their positions, and the figures say little."
        )
    features = cells.features()
    if constant := features.columns[features.nunique() < 2].tolist():
        notes.append(f"The same in every cell, so of no use: {', '.join(constant)}.")
    few = cells.categories.iloc[1:].query(f"points < {FEW_POINTS}")["category"].tolist()
    if few:
        notes.append(
            f"Under {FEW_POINTS} points, so kept in the study, where they act as coordinates, but "
            f"in no forecast: {', '.join(few)}."
        )
    if blocks.shrunk:
        notes.append(
            f"Blocks shrank to {blocks.width_cells * cells.grid.cell_m:,.0f} m to leave at least "
            f"{MIN_BLOCKS}, so the block figures flatter more than usual."
        )
    return notes

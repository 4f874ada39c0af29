"""Why a cell scores as it does, in words."""

import numpy as np
import pandas as pd

from sitescout.features.cells import SCALES_CELLS, TARGET, YearCells
from sitescout.forecast.predictors import ROAD

REASONS = 3


def strongest_reasons(
    terms: pd.DataFrame, values: pd.DataFrame, cells: YearCells, road_m: np.ndarray | None
) -> pd.DataFrame:
    """`reason_1` to `reason_3`: the features that raise each score most; empty if fewer do.

    Both frames have columns (feature, measure). `terms` holds what each adds to the score and
    `values` the predictor itself. A feature is worded by its measure that adds most.
    """
    features = terms.columns.get_level_values(0) if terms.size else pd.Index([])
    names, rows = features.unique(), np.arange(len(terms))
    added = terms.to_numpy()
    reasons = np.full((len(terms), REASONS), "", object)
    if len(names):
        members = [np.flatnonzero(features == name) for name in names]
        totals = np.column_stack([added[:, columns].sum(axis=1) for columns in members])
        lead = np.column_stack([columns[added[:, columns].argmax(axis=1)] for columns in members])
        order = np.argsort(-totals, axis=1, kind="stable")[:, :REASONS]
        chosen = np.where(totals[rows[:, None], order] > 0, lead[rows[:, None], order], -1)
        for column in np.unique(chosen[chosen >= 0]):
            row, place = np.nonzero(chosen == column)
            feature, measure = terms.columns[column]
            reasons[row, place] = _words(
                feature, measure, values[feature, measure], row, cells, road_m
            )
    return pd.DataFrame(reasons, columns=[f"reason_{n + 1}" for n in range(REASONS)])


def _words(
    feature: str,
    measure: str,
    values: pd.Series,
    rows: np.ndarray,
    cells: YearCells,
    road_m: np.ndarray | None,
) -> list[str]:
    if feature == ROAD and measure == "road" and road_m is not None:
        return [f"{distance_m:,.0f} m from a main road" for distance_m in road_m[rows]]
    label = feature.replace("_", " ")
    is_high = (values > values.mean()).to_numpy()[rows]
    at_least = values.rank(method="max", ascending=False, pct=True).to_numpy()[rows]
    standing = [
        f" (top {np.ceil(100 * share):.0f}% of cells)" if high and share <= 0.5 else ""
        for high, share in zip(is_high, at_least, strict=True)
    ]
    if measure == "layer":
        phrases = [f"{'high' if high else 'low'} {label}" for high in is_high]
    else:
        is_plural = label.endswith("s") and not label.endswith("ss")
        kind = "stores of this kind" if feature == TARGET else label + " places" * (not is_plural)
        if measure == "count":
            counts = cells.measures[measure, feature].to_numpy()[rows]
            phrases = [f"{kind} in the cell: {count:,}" for count in counts]
        else:
            within = f"within {SCALES_CELLS[measure] * cells.grid.cell_m:,.0f} m"
            phrases = [f"{'many' if high else 'few'} {kind} {within}" for high in is_high]
    return [phrase + rank for phrase, rank in zip(phrases, standing, strict=True)]

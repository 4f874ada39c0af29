"""The paper's advice, zones ranked by their gap, and how much of it hangs on the radius."""

import numpy as np
import pandas as pd

from sitescout.features.cells import RADIUS_FACTORS, YearCells
from sitescout.features.zones import Zones
from sitescout.stats.metrics import r2
from sitescout.study.scopes import ALL, ROAD_BUFFER


def advice_scope(predicted: dict[str, pd.DataFrame]) -> str:
    """The road buffer, as in the paper, wherever it has a model."""
    has_buffer = ROAD_BUFFER in predicted and predicted[ROAD_BUFFER]["rf"].notna().any()
    return ROAD_BUFFER if has_buffer else ALL


def rank_zones(zones: Zones, actual: np.ndarray, predicted: np.ndarray) -> pd.DataFrame:
    """Zones by their mean gap over the cells that have a prediction; the others drop out."""
    among = ~np.isnan(predicted)
    table = zones.table[["zone", "type"]].assign(
        cells=zones.cells(among),
        density=zones.mean(actual, among),
        predicted=zones.mean(predicted, among),
        gap=zones.mean(predicted - actual, among),
    )
    ranked = table[table["cells"] > 0].sort_values("gap", ascending=False, kind="stable")
    ranked.insert(0, "rank", np.arange(1, len(ranked) + 1))
    return ranked.assign(recommended=ranked["gap"] > 0)


def radius_sensitivity(
    cells: YearCells, zones: Zones, everywhere: pd.DataFrame, advised: pd.DataFrame, top: int
) -> pd.DataFrame:
    """Block R² and the top zones with all radii as they are, halved and doubled.

    `everywhere` and `advised` are block predictions: on all cells, and on those that advice uses.
    """
    rows = []
    usual: set[str] = set()
    for measure, factor in RADIUS_FACTORS.items():
        column, actual = "rf" if measure == "density" else measure, cells.target_per_km2(measure)
        best = rank_zones(zones, actual, advised[column].to_numpy())["zone"].head(top).tolist()
        usual = usual or set(best)
        rows.append(
            {
                "radius_factor": factor,
                "target_radius_m": cells.target_radius_m * factor,
                "block_r2": r2(actual, everywhere[column].to_numpy()),
                "top_zones_kept": len(usual & set(best)),
                "top_zones": "; ".join(best),
            }
        )
    return pd.DataFrame(rows).sort_values("radius_factor")

"""The cells that a model is fitted on: all of them, or those near a main road."""

from pathlib import Path

import numpy as np
import pandas as pd

from sitescout.features.grid import MIN_CELLS

SCOPES = ALL, ROAD_BUFFER = "all", "road_buffer"


def scope_cells(
    cells: int, road_file: str | Path | None, road_buffer_m: float | None
) -> np.ndarray:
    """Which cells are in scope. A buffer with too few cells for a model holds none."""
    if not road_file:
        return np.ones(cells, bool)
    near = pd.read_parquet(road_file)["road_m"].to_numpy() <= road_buffer_m
    return near if near.sum() >= MIN_CELLS else np.zeros(cells, bool)

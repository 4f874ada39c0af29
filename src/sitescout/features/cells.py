"""One year's features per cell, as the study and the forecast read them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from sitescout.errors import InputError
from sitescout.features.grid import Grid, Lattice
from sitescout.stats.splits import Blocks, spatial_blocks
from sitescout.tables import read_json, write_json

TARGET = "target"
STORES_FOLDER = "stores"
# Fewer points than this make a density that is no more than a coordinate.
FEW_POINTS = 30
# The study's radius, and the two that show how much hangs on it.
RADIUS_FACTORS = {"density": 1, "half": 0.5, "double": 2}
# The forecast's fixed scales, in cells.
SCALES_CELLS = {"near": 1, "wide": 3}
_ROUNDING = 1e-6


@dataclass(frozen=True)
class YearCells:
    grid: Grid
    measures: pd.DataFrame
    """Columns are (measure, category): `count`, or a density in points per km²."""
    categories: pd.DataFrame
    """A row per category and one for the target: `points` inside, `radius_m`, `edge`, `file`."""
    layers: pd.DataFrame
    notes: list[str]

    @property
    def stores(self) -> np.ndarray:
        return self.measures["count", TARGET].to_numpy()

    @property
    def target_radius_m(self) -> float:
        return float(self.categories.set_index("category").loc[TARGET, "radius_m"])

    def target_per_km2(self, measure: str = "density") -> np.ndarray:
        return self.measures[measure, TARGET].to_numpy()

    def features(self, measure: str = "density") -> pd.DataFrame:
        """The study's features: each category's density and each layer."""
        table = pd.concat([self.measures[measure].drop(columns=TARGET), self.layers], axis=1)
        if table.empty:
            raise InputError(
                "there is nothing to model with: no POI but the target is inside the boundary, "
                "and no layer varies over it"
            )
        return table

    def blocks(self, block_cells: int, radius_factor: float = 1) -> Blocks:
        """Blocks at least twice the target's radius wide, so that few kernels span two."""
        wide = int(np.ceil(2 * self.target_radius_m * radius_factor / self.grid.cell_m - 1e-9))
        return spatial_blocks(self.grid.column, self.grid.row, max(block_cells, wide))


def write_cells(cells: YearCells, folder: Path) -> None:
    """Store all but the layers, which are kept apart so that they rerun apart."""
    folder.mkdir(parents=True, exist_ok=True)
    position = {("grid", "column"): cells.grid.column, ("grid", "row"): cells.grid.row}
    pd.concat([cells.measures, pd.DataFrame(position)], axis=1).to_parquet(folder / "cells.parquet")
    summary = {
        "lattice": asdict(cells.grid.lattice),
        "categories": cells.categories.to_dict("records"),
        "notes": cells.notes,
    }
    write_json(summary, folder / "summary.json")


def read_cells(folder: str | Path, layer_files: Sequence[str | Path] = ()) -> YearCells:
    summary = read_json(Path(folder, "summary.json"))
    measures = pd.read_parquet(Path(folder, "cells.parquet"))
    column, row = measures.pop("grid")[["column", "row"]].to_numpy().T
    categories = pd.DataFrame(summary["categories"])
    tables = [pd.read_parquet(file) for file in layer_files]
    layers, notes = _usable_layers(tables, set(categories["category"]), len(measures))
    grid = Grid(Lattice(**summary["lattice"]), column, row)
    return YearCells(grid, measures, categories, layers, summary["notes"] + notes)


def _usable_layers(
    tables: Sequence[pd.DataFrame], taken: set[str], cells: int
) -> tuple[pd.DataFrame, list[str]]:
    usable, notes = {}, []
    for name, values in (column for table in tables for column in table.items()):
        # Averaging leaves rounding errors on a constant, which scaling would blow up.
        if not values.max() - values.min() > _ROUNDING * values.abs().max():
            notes.append(f"`{name}` is left out: it doesn't vary over the cells.")
            continue
        if missing := int(values.isna().sum()):
            notes.append(f"`{name}` has no value in {missing:,} cells, which take its median.")
        while name in taken or name in usable:
            name = f"{name}_layer"
        usable[name] = values.fillna(values.median())
    return pd.DataFrame(usable, index=range(cells)), notes

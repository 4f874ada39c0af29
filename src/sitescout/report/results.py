"""A city's finished results, read as they are needed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyproj
import shapely

from sitescout.features.cells import STORES_FOLDER, YearCells, read_cells
from sitescout.features.zones import Zones, load_zones
from sitescout.standard import VECTOR, Area, read_area, read_points
from sitescout.tables import read_csv, read_json

# Names that stay text even where they all look like numbers.
TEXT_COLUMNS = (
    *("id", "name", "zone", "type", "chain", "feature", "category", "top_zones", "date"),
    *("edition", "store_id", "store_name", "store_chain", "similar_stores"),
)


@dataclass
class Results:
    """`files` and the other arguments are what `plan.report` gives."""

    files: Mapping[str, str]
    name: str
    title: str
    years: list[int]
    synthetic: bool
    has_boundary: bool
    block_cells: int
    currency: str = ""
    _tables: dict[str, pd.DataFrame] = field(default_factory=dict)

    @property
    def year(self) -> int:
        return self.years[-1]

    @property
    def has_study(self) -> bool:
        return "shortlist" in self.files

    @property
    def has_revenue(self) -> bool:
        return "revenue_summary" in self.files

    def table(self, key: str, year: int | None = None) -> pd.DataFrame:
        """A CSV or Parquet result, with any geometry as shapes; empty if the city has none."""
        key = f"{key}_{year}" if year else key
        if key not in self._tables:
            self._tables[key] = (
                _read(Path(self.files[key])) if key in self.files else pd.DataFrame()
            )
        return self._tables[key].copy(deep=False)

    def each_year(self, key: str) -> pd.DataFrame:
        """The years' tables as one, the latest first."""
        tables = {year: self.table(key, year) for year in reversed(self.years)}
        filled = {year: table for year, table in tables.items() if len(table)}
        return pd.concat(filled, names=["year"]).reset_index(level=0) if filled else pd.DataFrame()

    def summary(self, key: str, year: int | None = None) -> dict[str, Any]:
        key = f"{key}_{year}" if year else key
        return read_json(self.files[key]) if key in self.files else {}

    def points(self, key: str, year: int | None = None) -> pd.DataFrame:
        key = f"{key}_{year}" if year else key
        if key not in self.files:
            return pd.DataFrame({"name": pd.Series(dtype=str), "x_m": [], "y_m": []})
        return read_points(self.files[key])

    def target_stores(self, year: int) -> pd.DataFrame:
        return read_points(Path(self.files[f"features_{year}"], STORES_FOLDER))

    @cached_property
    def area(self) -> Area:
        return read_area(self.files["input_boundary"])

    @cached_property
    def cells(self) -> YearCells:
        return read_cells(self.files[f"features_{self.year}"])

    @cached_property
    def zones(self) -> Zones:
        return load_zones(self.files.get("input_zones"), self.cells, self.block_cells)

    @cached_property
    def roads(self) -> pd.DataFrame:
        """`is_main` and `geometry`."""
        if "input_roads" not in self.files:
            return pd.DataFrame({"is_main": np.empty(0, bool), "geometry": np.empty(0, object)})
        return _read(Path(self.files["input_roads"], VECTOR), ["is_main", "geometry"])

    @cached_property
    def credits(self) -> str:
        """Whom a map should credit."""
        return "; ".join(self.table("quality")["credit"].dropna().astype(str).unique())

    def to_metres(self, lon: Any, lat: Any) -> np.ndarray:
        transformer = pyproj.Transformer.from_crs(4326, self.area.crs, always_xy=True)
        return np.column_stack(transformer.transform(*np.atleast_1d(lon, lat)))


def _read(path: Path, columns: list[str] | None = None) -> pd.DataFrame:
    if path.suffix == ".csv":
        return read_csv(path, TEXT_COLUMNS)
    table = pd.read_parquet(path, columns=columns)
    if "geometry" in table:
        table["geometry"] = shapely.from_wkb(table["geometry"].to_numpy())
    return table

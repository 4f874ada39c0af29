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

    def _path(self, key: str, year: int | None) -> str | None:
        return self.files.get(f"{key}_{year}" if year else key)

    def table(self, key: str, year: int | None = None) -> pd.DataFrame:
        """A CSV or Parquet result; empty if the city has none."""
        if not (path := self._path(key, year)):
            return pd.DataFrame()
        if path not in self._tables:
            is_csv = path.endswith(".csv")
            self._tables[path] = read_csv(path, TEXT_COLUMNS) if is_csv else pd.read_parquet(path)
        return self._tables[path].copy(deep=False)

    def shapes(self, key: str, year: int | None = None) -> pd.DataFrame:
        """A GeoParquet result. It isn't kept, as a year's cells may be many."""
        return _read_shapes(path) if (path := self._path(key, year)) else pd.DataFrame()

    def catchments(self, whose: str | None, ids: list[str]) -> pd.DataFrame:
        """Those of the named sites alone: all of a large chain's take gigabytes."""
        path = self._path(f"revenue_{whose}_catchments", None)
        return _read_shapes(path, filters=[("id", "in", ids)]) if path and ids else pd.DataFrame()

    def per_cell(self, column: str, key: str, year: int | None = None) -> np.ndarray:
        return pd.read_parquet(self._path(key, year), columns=[column])[column].to_numpy()

    def each_year(self, key: str) -> pd.DataFrame:
        """The years' tables as one, the latest first."""
        tables = {year: self.table(key, year) for year in reversed(self.years)}
        filled = {year: table for year, table in tables.items() if len(table)}
        return pd.concat(filled, names=["year"]).reset_index(level=0) if filled else pd.DataFrame()

    def summary(self, key: str, year: int | None = None) -> dict[str, Any]:
        return read_json(path) if (path := self._path(key, year)) else {}

    def points(self, key: str, year: int | None = None) -> pd.DataFrame:
        if path := self._path(key, year):
            return read_points(path)
        return pd.DataFrame({"name": pd.Series(dtype=str), "x_m": [], "y_m": []})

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
        return _read_shapes(Path(self.files["input_roads"], VECTOR), ["is_main", "geometry"])

    @cached_property
    def credits(self) -> str:
        """Whom a map should credit."""
        return "; ".join(self.table("quality")["credit"].dropna().astype(str).unique())

    def to_metres(self, lon: Any, lat: Any) -> np.ndarray:
        transformer = pyproj.Transformer.from_crs(4326, self.area.crs, always_xy=True)
        return np.column_stack(transformer.transform(*np.atleast_1d(lon, lat)))


def _read_shapes(
    path: str | Path, columns: list[str] | None = None, filters: list[tuple] | None = None
) -> pd.DataFrame:
    table = pd.read_parquet(path, columns=columns, filters=filters)
    return table.assign(geometry=shapely.from_wkb(table["geometry"].to_numpy()))

"""What became of each source's rows, and the data-quality table."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import shapely

from sitescout.errors import InputError
from sitescout.standard import QUALITY
from sitescout.tables import write_json

OUTSIDE = "outside the area"
_HULL_STRIPS = 512
_COVERAGE_SAMPLES = 200


@dataclass
class Record:
    """One source of one input. A raster's rows are the pixels of its window."""

    input: str
    file: str
    source: str | None = None
    datum: str | None = None
    encoding: str | None = None
    rows_read: int = 0
    dropped: dict[str, int] = field(default_factory=dict)
    coverage: float | None = None
    notes: list[str] = field(default_factory=list)
    credit: str | None = None
    licence: str | None = None
    date: str | None = None

    def drop(self, reason: str, count: int | np.integer) -> None:
        if count:
            self.dropped[reason] = self.dropped.get(reason, 0) + int(count)

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def nothing_left_error(self) -> InputError:
        reasons = _reasons(self.dropped) or "it has none in the area"
        return InputError(f"{self.file} has no row that can be used ({reasons})")

    def as_dict(self) -> dict[str, Any]:
        return asdict(self) | {"rows_kept": self.rows_read - sum(self.dropped.values())}


def _reasons(dropped: Mapping[str, int]) -> str:
    return "; ".join(f"{why}: {count:,}" for why, count in dropped.items())


def write_quality(records: Iterable[Record], folder: str | Path) -> None:
    write_json([record.as_dict() for record in records], Path(folder, QUALITY))


def quality_table(records: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    """A row per record, with its reasons and notes as text. Records may carry an `edition`."""
    rows = [
        {
            **record,
            "rows_dropped": sum(record["dropped"].values()),
            "dropped": _reasons(record["dropped"]),
            "notes": " ".join(record["notes"]),
        }
        for record in records
    ]
    columns = ["input", "edition", "file", "source", "datum", "encoding", "rows_read", "rows_kept"]
    columns += ["rows_dropped", "dropped", "coverage", "notes", "credit", "licence", "date"]
    return pd.DataFrame(rows, columns=columns)


def hull_coverage(x_m: np.ndarray, y_m: np.ndarray, boundary: shapely.Geometry) -> float:
    """The share of the boundary within the convex hull of points, or of lines' vertices."""
    if not len(x_m):
        return 0.0
    if len(x_m) > 4 * _HULL_STRIPS:  # only the ends of each thin strip can be on the hull
        step_m = max(np.ptp(x_m), 1) / (_HULL_STRIPS - 1)
        strip = ((x_m - x_m.min()) / step_m).round().astype(np.intp)
        low, high = np.full(_HULL_STRIPS, np.inf), np.full(_HULL_STRIPS, -np.inf)
        np.minimum.at(low, strip, y_m)
        np.maximum.at(high, strip, y_m)
        used = np.flatnonzero(np.isfinite(low))
        x_m, y_m = np.tile(x_m.min() + used * step_m, 2), np.append(low[used], high[used])
    hull = shapely.multipoints(np.column_stack([x_m, y_m])).convex_hull
    return round(hull.intersection(boundary).area / boundary.area, 3)


def sample_points(boundary: shapely.Geometry) -> np.ndarray:
    """An (n, 2) lattice inside the boundary, on which to measure coverage."""
    west, south, east, north = boundary.bounds
    steps = (np.arange(_COVERAGE_SAMPLES) + 0.5) / _COVERAGE_SAMPLES
    x_m, y_m = np.meshgrid(west + steps * (east - west), south + steps * (north - south))
    inside = shapely.contains_xy(boundary, x_m, y_m)
    lattice = np.column_stack([x_m[inside], y_m[inside]])
    return lattice if len(lattice) else shapely.get_coordinates(boundary.point_on_surface())


def shape_coverage(shapes: np.ndarray, boundary: shapely.Geometry) -> float:
    if not (shapely.get_dimensions(shapes) == 2).all():
        x_m, y_m = shapely.get_coordinates(shapes).T
        return hull_coverage(x_m, y_m, boundary)
    samples = shapely.points(sample_points(boundary))
    _, covered = shapely.STRtree(samples).query(shapes, "intersects")
    return round(len(np.unique(covered)) / len(samples), 3)

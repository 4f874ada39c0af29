"""Standard inputs: what the sources stage writes and every later stage reads.

Each is a folder with `data.parquet` (GeoParquet in the city's metric CRS) or `data.tif`, and
`quality.json`. Columns, beside the geometry:

    pois         category, kind, name, feed, is_target, is_competitor
    target       id, name (as are competitors)
    stores       id, name, opened, closed, revenue, months, chain, and each attribute
    candidates   id, name, chain, and each of the user's other columns
    roads        road_class, is_main, and from OSM the tags that routing needs
    zones        name, type
    a layer      the columns that its config names

`category` is the feature that a POI counts towards, `kind` its finest class and `feed` the
position of its source. Geopandas is imported only where needed, as it is slow to load.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyproj
import shapely

if TYPE_CHECKING:
    import geopandas as gpd

VECTOR, RASTER, QUALITY = "data.parquet", "data.tif", "quality.json"
XY = ["x_m", "y_m"]


@dataclass(frozen=True)
class Area:
    """The city: its boundary, and the wider `reach` within which data is kept."""

    crs: pyproj.CRS
    boundary: shapely.Geometry
    reach: shapely.Geometry


def write_area(area: Area, folder: str | Path) -> None:
    shapes = shapely.to_wkb([area.boundary, area.reach])
    table = pa.table({"part": ["boundary", "reach"], "geometry": shapes})
    _write_geoparquet(table, Path(folder, VECTOR), area.crs, "WKB")


def read_area(folder: str | Path) -> Area:
    table = pq.ParquetFile(Path(folder, VECTOR)).read()
    boundary, reach = shapely.from_wkb(table["geometry"].to_pylist())
    shapely.prepare([boundary, reach])
    return Area(pyproj.CRS.from_json_dict(_geometry_metadata(folder)["crs"]), boundary, reach)


def write_points(points: pd.DataFrame, crs: pyproj.CRS, folder: str | Path) -> None:
    """Write a frame with `x_m` and `y_m`, without making a geometry object per row."""
    table = pa.Table.from_pandas(points.drop(columns=XY), preserve_index=False)
    axes = [pa.array(points[axis].to_numpy(float)) for axis in XY]
    geometry = pa.StructArray.from_arrays(axes, ["x", "y"])
    table = pa.table([*table.columns, geometry], names=[*table.column_names, "geometry"])
    _write_geoparquet(table, Path(folder, VECTOR), crs, "point")


def read_points(folder: str | Path, columns: Sequence[str] | None = None) -> pd.DataFrame:
    """A frame with `x_m` and `y_m` in place of the geometry."""
    wanted = None if columns is None else [*columns, "geometry"]
    table = pq.ParquetFile(Path(folder, VECTOR)).read(wanted)
    x_m, y_m = (axis.to_numpy() for axis in table["geometry"].flatten())
    return table.drop_columns("geometry").to_pandas().assign(x_m=x_m, y_m=y_m)


def xy_m(points: pd.DataFrame) -> np.ndarray:
    return np.ascontiguousarray(points[XY].to_numpy(float))


def holds_points(folder: str | Path) -> bool:
    return Path(folder, VECTOR).exists() and _geometry_metadata(folder)["encoding"] == "point"


def write_shapes(shapes: pd.DataFrame, crs: pyproj.CRS, folder: str | Path) -> None:
    """Write a frame with a `geometry` of lines or polygons."""
    plain = pd.DataFrame(shapes).assign(geometry=shapely.to_wkb(np.asarray(shapes["geometry"])))
    table = pa.Table.from_pandas(plain, preserve_index=False)
    _write_geoparquet(table, Path(folder, VECTOR), crs, "WKB")


def read_shapes(folder: str | Path) -> "gpd.GeoDataFrame":
    import geopandas as gpd

    return gpd.read_parquet(Path(folder, VECTOR))


def read_quality(folder: str | Path) -> list[dict[str, Any]]:
    """One record per source: where it came from, and the rows read, kept and dropped."""
    return json.loads(Path(folder, QUALITY).read_bytes())


def _write_geoparquet(table: pa.Table, path: Path, crs: pyproj.CRS, encoding: str) -> None:
    column = {"encoding": encoding, "geometry_types": [], "crs": crs.to_json_dict()}
    geo = {"version": "1.1.0", "primary_column": "geometry", "columns": {"geometry": column}}
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(table.replace_schema_metadata({"geo": json.dumps(geo)}), path)


def _geometry_metadata(folder: str | Path) -> dict[str, Any]:
    metadata = pq.read_schema(Path(folder, VECTOR)).metadata
    return json.loads(metadata[b"geo"])["columns"]["geometry"]

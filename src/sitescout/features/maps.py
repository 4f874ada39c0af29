"""Results per cell or per site, in the coordinates that maps expect."""

from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import pyproj
import shapely

from sitescout.features.grid import Grid


def write_cell_map(table: pd.DataFrame, grid: Grid, crs: pyproj.CRS, path: str | Path) -> None:
    """GeoParquet of the cells' polygons in the city's CRS; `cell` is the same in every file."""
    numbered = table.reset_index(drop=True).rename_axis("cell").reset_index()
    gpd.GeoDataFrame(numbered, geometry=grid.polygons(), crs=crs).to_parquet(path, index=False)


def lon_lat(xy_m: np.ndarray, crs: pyproj.CRS) -> dict[str, np.ndarray]:
    """WGS84 `lon` and `lat` columns, to about 10 cm."""
    lon, lat = pyproj.Transformer.from_crs(crs, 4326, always_xy=True).transform(*xy_m.T)
    return {"lon": np.asarray(lon).round(6), "lat": np.asarray(lat).round(6)}


def with_zone_position(table: pd.DataFrame, shapes: pd.Series, crs: pyproj.CRS) -> pd.DataFrame:
    """Add a point within each zone to a table whose index is that of the zones."""
    within = shapely.point_on_surface(shapes.loc[table.index].to_numpy())
    return table.assign(**lon_lat(shapely.get_coordinates(within), crs))

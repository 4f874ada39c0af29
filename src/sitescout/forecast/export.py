"""Sites with coordinates that open at the right spot in the user's own map."""

import re
from collections.abc import Sequence
from pathlib import Path

import geopandas as gpd
import pandas as pd
import pyproj

from sitescout.features.maps import lon_lat
from sitescout.sources.datums import WGS84, crs_of, datum_name, from_wgs84
from sitescout.standard import XY, xy_m

# Chinese maps shift degrees, and no CRS code describes that.
SHIFTED = ("gcj02", "bd09")


def with_coordinates(sites: pd.DataFrame, crs: pyproj.CRS, datums: Sequence[str]) -> pd.DataFrame:
    """`lon` and `lat` in WGS84 in place of metres, and a further pair for each input datum."""
    columns = lon_lat(xy_m(sites), crs)
    for datum in _others(datums):
        first, second = from_wgs84(columns["lon"], columns["lat"], datum)
        columns |= dict(zip(_axes(datum), (first.round(6), second.round(6)), strict=True))
    return sites.drop(columns=XY).assign(**columns)


def write_geopackage(
    layers: dict[str, pd.DataFrame], datums: Sequence[str], path: str | Path
) -> None:
    """True WGS84 layers, and for Amap's or Baidu's map a copy of each that is shifted to fit it."""
    shifts = {"": ("lon", "lat")} | {f"_{d}": _axes(d) for d in _others(datums) if d in SHIFTED}
    for suffix, axes in shifts.items():
        for name, sites in layers.items():
            points = gpd.points_from_xy(*(sites[axis] for axis in axes), crs=4326)
            gpd.GeoDataFrame(sites, geometry=points).to_file(
                path, layer=name + suffix, driver="GPKG", geometry_type="Point"
            )


def _others(datums: Sequence[str]) -> list[str]:
    """Each datum but WGS84 once, however it was spelled."""
    return [
        name for name in dict.fromkeys(map(datum_name, datums)) if name not in (WGS84, "EPSG:4326")
    ]


def _axes(datum: str) -> tuple[str, str]:
    in_degrees = crs_of(datum).is_geographic
    label = re.sub(r"\W+", "", datum).lower()[:20]
    return (f"lon_{label}", f"lat_{label}") if in_degrees else (f"x_{label}", f"y_{label}")

"""Write the synthetic city as the files that a user would bring."""

from pathlib import Path

import geopandas as gpd
import pandas as pd
import pyproj
import rasterio

from sitescout.demo.city import PIXEL_M, XY, DemoCity
from sitescout.demo.landscape import CRS, HALF_WIDTH_M, ORIGIN_M
from sitescout.tables import write_csv


def write_city(city: DemoCity, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    to_degrees = pyproj.Transformer.from_crs(CRS, 4326, always_xy=True).transform
    points = {f"pois_{year}": pois for year, pois in city.pois.items()} | {
        "house_prices": city.house_prices,
        "stores": city.stores,
        "candidates": city.candidates,
    }
    for name, table in points.items():
        lon, lat = to_degrees(*(table[XY].to_numpy() + ORIGIN_M).T)
        located = table.drop(columns=XY).assign(lon=lon.round(6), lat=lat.round(6))
        write_csv(located, folder / f"{name}.csv")
    write_csv(city.truth, folder / "truth.csv")

    boundary = pd.DataFrame({"name": ["Synthetic city"], "geometry": [city.boundary]})
    for name, table in {"boundary": boundary, "roads": city.roads, "zones": city.zones}.items():
        shapes = gpd.GeoDataFrame(table, crs=CRS)
        shapes = shapes.set_geometry(shapes.translate(*ORIGIN_M)).to_crs(4326)
        shapes.to_file(folder / f"{name}.geojson", COORDINATE_PRECISION=7)

    west_m, north_m = ORIGIN_M[0] - HALF_WIDTH_M, ORIGIN_M[1] + HALF_WIDTH_M
    transform = rasterio.Affine(PIXEL_M, 0, west_m, 0, -PIXEL_M, north_m)
    for name, values in city.rasters.items():
        height, width = values.shape
        with rasterio.open(
            folder / f"{name}.tif", "w", "GTiff", width, height, 1, CRS, transform, "float32"
        ) as raster:
            raster.write(values, 1)

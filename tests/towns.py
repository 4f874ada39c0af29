"""Small synthetic towns with planted truth, in memory or as a user's files."""

import numpy as np
import pandas as pd
import pyproj
import shapely

from sitescout.features.categories import sort_points
from sitescout.features.densities import year_densities
from sitescout.features.grid import make_grid
from sitescout.standard import Area

SIDE_M = 12_000
BOX = shapely.box(0, 0, SIDE_M, SIDE_M)
AREA = Area(pyproj.CRS(32631), BOX, BOX.buffer(2000))
ORIGIN_M = np.array([400_000, 100_000])


def clustered(rng, count, centres_m, spread_m=350):
    return centres_m[rng.integers(len(centres_m), size=count)] + rng.normal(0, spread_m, (count, 2))


def uniform(rng, count):
    return rng.uniform(-1000, SIDE_M + 1000, (count, 2))


def town(seed=0, cafes=900):
    """Cafés follow offices; shops have districts of their own, and benches are anywhere."""
    rng = np.random.default_rng(seed)
    business_m = uniform(rng, 45)
    return {
        "cafe": clustered(rng, cafes, business_m),
        "offices": clustered(rng, 5000, business_m),
        "shops": clustered(rng, 3000, uniform(rng, 40)),
        "benches": uniform(rng, 3000),
    }


def as_table(points):
    parts = [
        pd.DataFrame(xy, columns=["x_m", "y_m"]).assign(category=c) for c, xy in points.items()
    ]
    return pd.concat(parts, ignore_index=True)


def as_cells(points, cell_m=400, **radii):
    table = as_table(points)
    table = table.assign(kind=table.category, name="", feed=0, is_target=table.category == "cafe")
    return year_densities(sort_points(table, None, AREA), make_grid(BOX, cell_m), **radii)


def in_degrees(xy_m):
    to_degrees = pyproj.Transformer.from_crs(AREA.crs, 4326, always_xy=True).transform
    return to_degrees(*(np.asarray(xy_m, float) + ORIGIN_M).T)


def write_points(points, path):
    table = as_table(points)
    lon, lat = in_degrees(table[["x_m", "y_m"]])
    table[["category"]].assign(lon=lon, lat=lat).round(7).to_csv(path, index=False)


def write_shapes(shapes, path, **columns):
    import geopandas as gpd

    moved = gpd.GeoSeries(shapes, crs=AREA.crs).translate(*ORIGIN_M).to_crs(4326)
    gpd.GeoDataFrame(columns, geometry=moved).to_file(path)


def write_town(folder, points_by_year, **city):
    """Write the files, and return a quick config whose one city is `town`."""
    write_shapes([BOX], folder / "boundary.geojson")
    for year, points in points_by_year.items():
        write_points(points, folder / f"pois_{year}.csv")
    town = {
        "years": list(points_by_year),
        "boundary": {"file": "boundary.geojson"},
        "pois": {"file": "pois_{year}.csv", "categories": {"column": "category"}},
        "target": {"category": "cafe"},
    }
    return {"cities": {"town": town | city}, "study": {"seeds": 2, "trees": 10, "raster_cells": 40}}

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


def write_sites(xy_m, path, **columns):
    lon, lat = in_degrees(xy_m)
    pd.DataFrame({"id": range(len(lon)), "lon": lon, "lat": lat, **columns}).to_csv(
        path, index=False
    )


def write_full_town(folder):
    """A town with an input of every kind, so that every rule runs."""
    rng, points = np.random.default_rng(0), town()
    lines = [[(at, 0), (at, SIDE_M)] for at in range(0, SIDE_M + 1, 1500)]
    lines += [[point[::-1] for point in line] for line in lines]
    write_shapes(shapely.linestrings(lines), folder / "roads.shp", highway=["primary"] * len(lines))
    for name in ("income", "rents"):
        write_sites(uniform(rng, 120), folder / f"{name}.csv", value=rng.normal(50, 9, 120))
    own_m = points["cafe"][shapely.contains_xy(BOX, points["cafe"])][:30]
    write_sites(own_m, folder / "stores.csv", sales=rng.lognormal(12, 0.3, 30).round())
    write_sites(own_m[:4] + 300, folder / "offers.csv")
    return write_town(
        folder,
        {2020: points | {"cafe": points["cafe"][:750]}, 2022: points},
        roads="roads.shp",
        layers={name: {"file": f"{name}.csv", "krige": "value"} for name in ("income", "rents")},
        stores={"file": "stores.csv", "revenue": "sales"},
        candidates="offers.csv",
    )

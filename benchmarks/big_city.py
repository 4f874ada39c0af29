"""The files of a synthetic city of any size. Size 1 is Beijing's core."""

from pathlib import Path
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd
import rasterio
import shapely

CRS, ORIGIN_M = "EPSG:32631", np.array([440_000, 300_000])
POIS, CELLS, CAFES, STORES, CATEGORIES = 500_000, 5500, 3000, 1200, 19


def write_city(folder: Path, size: float, seed: int = 11) -> dict[str, Any]:
    """Write the files, and return the city's config."""
    rng, side_m = np.random.default_rng(seed), 500 * np.sqrt(CELLS * size)
    hubs_m = ORIGIN_M + rng.uniform(0, side_m, (int(200 * size), 2))
    pull = rng.lognormal(0, 1, len(hubs_m))

    def scatter(count: float) -> np.ndarray:
        weights = pull * rng.lognormal(0, 0.5, len(pull))
        return rng.normal(rng.choice(hubs_m, int(count), p=weights / weights.sum()), 700)

    def write(name: str, xy_m: np.ndarray, **columns: Any) -> dict[str, str]:
        pd.DataFrame(xy_m.round(1), columns=["x", "y"]).assign(**columns).to_csv(folder / name)
        return {"file": name, "datum": CRS}

    cafes_m, each = scatter(CAFES * size), int(POIS * size / CATEGORIES)
    others_m = np.concatenate([scatter(each) for _ in range(CATEGORIES)])
    kinds = [f"kind_{number}" for number in range(CATEGORIES)]
    for year, cafes in {2022: int(0.85 * len(cafes_m)), 2024: len(cafes_m)}.items():
        category = np.repeat(["cafe", *kinds], [cafes, *[each] * CATEGORIES])
        write(f"pois_{year}.csv", np.concatenate([cafes_m[:cafes], others_m]), category=category)
    own_m, homes_m = cafes_m[: int(STORES * size)], scatter(4500 * size)
    floor_m2 = rng.lognormal(4, 0.4, len(own_m)).round()
    sales = (
        5e3 * floor_m2 * np.exp(0.3 * np.sin(own_m[:, 0] / 3000) + rng.normal(0, 0.2, len(own_m)))
    )
    prices = 5000 + 900 * np.sin(homes_m[:, 1] / 4000) + rng.normal(0, 200, len(homes_m))
    _write_ground(folder, side_m, hubs_m, others_m)
    return {
        "years": [2022, 2024],
        "boundary": "boundary.gpkg",
        "pois": {"file": "pois_{year}.csv", "datum": CRS},
        "target": {"category": "cafe"},
        "roads": "roads.gpkg",
        "zones": "zones.gpkg",
        "layers": {
            "population": {"file": "population.tif"},
            "price": write("prices.csv", homes_m, price=prices) | {"krige": "price"},
        },
        "stores": write("stores.csv", own_m, sales=sales.round(), m2=floor_m2)
        | {"revenue": "sales", "attributes": ["m2"]},
        "candidates": write("offers.csv", scatter(40 * size), m2=60),
    }


def _write_ground(folder: Path, side_m: float, hubs_m: np.ndarray, pois_m: np.ndarray) -> None:
    def write(stem: str, shapes: Any, **columns: Any) -> None:
        gpd.GeoDataFrame(columns, geometry=shapes, crs=CRS).to_file(folder / f"{stem}.gpkg")

    write("boundary", [shapely.box(*ORIGIN_M, *(ORIGIN_M + side_m))])
    write(
        "zones",
        shapely.buffer(shapely.points(hubs_m), 900),
        name=list(map(str, range(len(hubs_m)))),
    )
    steps_m = np.arange(0, side_m, 300)
    crossings_m = ORIGIN_M + np.stack(np.meshgrid(steps_m, steps_m), axis=-1)
    classes = np.where(np.arange(len(steps_m)) % 5, "residential", "secondary")
    lines = shapely.linestrings([*crossings_m, *crossings_m.swapaxes(0, 1)])
    write("roads", lines, highway=np.tile(classes, 2))
    edges_m = np.arange(0, side_m + 100, 100)
    people = np.histogram2d(*(pois_m - ORIGIN_M).T[::-1], [edges_m, edges_m])[0][::-1]
    transform = rasterio.Affine(100, 0, ORIGIN_M[0], 0, -100, ORIGIN_M[1] + edges_m[-1])
    layout = (*people.shape, 1, CRS, transform, "float32")
    with rasterio.open(folder / "population.tif", "w", "GTiff", *layout) as raster:
        raster.write(20 * people + 1, 1)

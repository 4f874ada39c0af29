"""Sums over catchments, against tobler for polygons and rasterstats for rasters."""

from functools import partial

import geopandas as gpd
import numpy as np
import pandas as pd
import rasterio
import shapely
from rasterstats import zonal_stats
from tobler.area_weighted import area_interpolate

from benchmarks.measure import print_table, timed
from sitescout.config.sources import LayerSource
from sitescout.features.vectors import polygon_vectors, summarise
from sitescout.features.zonal import zonal_sums

SIDE_M = 50_000


def main() -> None:
    print_table([_polygons(*size) for size in ((50, 500), (1000, 5000))])
    print_table([_raster(*size) for size in ((50, 500), (3000, 2500))])


def _catchments(count: int) -> np.ndarray:
    """Ragged shapes of 400 vertices, 2 to 8 km across."""
    rng, angle = np.random.default_rng(count), np.linspace(0, 2 * np.pi, 400, endpoint=False)
    waves = np.sin(rng.integers(2, 30, (count, 4, 1)) * angle + rng.uniform(0, 7, (count, 4, 1)))
    radius_m = rng.uniform(1000, 4000, (count, 1)) * (1 + 0.12 * waves.sum(axis=1))
    rings_m = radius_m[..., None] * np.column_stack([np.cos(angle), np.sin(angle)])
    return shapely.polygons(rings_m + rng.uniform(6000, SIDE_M - 6000, (count, 1, 2)))


def _polygons(count: int, tracts: int) -> dict[str, object]:
    rng, frame, areas = (
        np.random.default_rng(0),
        shapely.box(0, 0, SIDE_M, SIDE_M),
        _catchments(count),
    )
    cells = shapely.voronoi_polygons(shapely.multipoints(rng.uniform(0, SIDE_M, (tracts, 2))))
    shapes = shapely.intersection(shapely.get_parts(cells), frame)
    table = pd.DataFrame(
        {"people": rng.uniform(500, 5000, tracts), "income": rng.uniform(2, 9, tracts)}
    )
    layer = LayerSource(file="tracts", sum=["people"], mean=["income"])
    ours_s, ours = timed(lambda: summarise(polygon_vectors(table, shapes), layer, areas), repeats=3)
    source = gpd.GeoDataFrame(table, geometry=shapes, crs=32631)
    target = gpd.GeoDataFrame(geometry=areas, crs=32631)
    tobler = partial(area_interpolate, source, target, ["people"], ["income"], allocate_total=False)
    theirs_s, theirs = timed(tobler, repeats=2)
    return {
        "catchments × polygons": f"{count:,} × {tracts:,}",
        "sitescout, s": ours_s,
        "tobler, × as long": theirs_s / ours_s,
        "largest difference, %": float(100 * (theirs[list(ours)] / ours - 1).abs().max(axis=None)),
    }


def _raster(count: int, pixels: int) -> dict[str, object]:
    values, areas = np.random.default_rng(0).lognormal(0, 1, (pixels, pixels)), _catchments(count)
    transform = rasterio.Affine(SIDE_M / pixels, 0, 0, 0, -SIDE_M / pixels, SIDE_M)
    ours_s, ours = timed(lambda: zonal_sums(values, transform, areas)[0], repeats=3)
    rasterstats = partial(
        zonal_stats, list(areas), values, affine=transform, nodata=-1, stats="sum"
    )
    theirs_s, theirs = timed(rasterstats, repeats=2)
    return {
        "catchments × pixels": f"{count:,} × {pixels**2:,}",
        "sitescout, s": ours_s,
        "rasterstats, × as long": theirs_s / ours_s,
        "its largest error, %": float(100 * np.abs(pd.DataFrame(theirs)["sum"] / ours - 1).max()),
    }

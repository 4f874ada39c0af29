"""Every density of one year: as rasters, and at the grid's cells."""

from pathlib import Path

import numpy as np
import pandas as pd
import rasterio

from sitescout.features.categories import Category, YearPoints, file_stem
from sitescout.features.cells import RADIUS_FACTORS, SCALES_CELLS, TARGET, YearCells
from sitescout.features.density import default_radius_m
from sitescout.features.grid import Grid, Lattice
from sitescout.standard import Area


def year_densities(
    points: YearPoints, grid: Grid, *, radius_m: float | None = None, min_radius_cells: float = 1.5
) -> YearCells:
    """Densities are evaluated at the cell centres themselves, not read off the rasters."""
    rows, columns = [], {}
    for name, category in _all(points).items():
        # Even one store needs a kernel, so there is a floor under the floor.
        floor_m = min_radius_cells * grid.cell_m or grid.cell_m / 10
        own_m = radius_m or max(default_radius_m(category.xy_m[category.inside]), floor_m)
        radii_m = {measure: own_m * factor for measure, factor in RADIUS_FACTORS.items()}
        radii_m |= {measure: cells * grid.cell_m for measure, cells in SCALES_CELLS.items()}
        columns["count", name] = grid.count(category.xy_m)
        for measure, one_m in radii_m.items():
            pixels = category.support.density_per_km2(category.xy_m, grid.lattice, one_m)
            columns[measure, name] = grid.sample(pixels)
        rows.append(
            {
                "category": name,
                "points": int(category.inside.sum()),
                "radius_m": own_m,
                "edge": category.support.edge,
                "file": f"{file_stem(name)}.tif",
            }
        )
    no_layers = pd.DataFrame(index=range(len(grid)))
    return YearCells(grid, pd.DataFrame(columns), pd.DataFrame(rows), no_layers, points.notes)


def write_rasters(
    points: YearPoints, categories: pd.DataFrame, area: Area, raster_cells: int, folder: Path
) -> None:
    """One GeoTIFF a category. Where the data stops at the boundary, the ground beyond is nodata."""
    west_m, south_m, east_m, north_m = area.boundary.bounds
    step_m = min(east_m - west_m, north_m - south_m) / raster_cells
    lattice = Lattice.covering(area.boundary.bounds, step_m)
    top_m = south_m + lattice.rows * step_m
    profile = {
        "width": lattice.columns,
        "height": lattice.rows,
        "crs": rasterio.CRS.from_wkt(area.crs.to_wkt()),
        "transform": rasterio.Affine(step_m, 0, west_m, 0, -step_m, top_m),
    }
    inside = lattice.inside(area.boundary)
    folder.mkdir(parents=True, exist_ok=True)
    for row, category in zip(categories.itertuples(), _all(points).values(), strict=True):
        pixels = category.support.density_per_km2(category.xy_m, lattice, row.radius_m)
        if category.support.edge == "correct":
            pixels[~inside] = np.nan
        # Built in memory: GDAL only logs a failed write, and a full disk must be an error.
        with rasterio.MemoryFile() as memory:
            with memory.open("GTiff", count=1, dtype="float32", nodata=np.nan, **profile) as raster:
                raster.write(pixels[::-1].astype("float32"), 1)
                raster.update_tags(category=row.category, radius_m=row.radius_m)
                raster.units = ["points per km2"]
            (folder / row.file).write_bytes(memory.read())


def _all(points: YearPoints) -> dict[str, Category]:
    return {TARGET: points.target, **points.categories}

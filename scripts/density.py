from pathlib import Path

from sitescout.features.categories import sort_points
from sitescout.features.cells import STORES_FOLDER, write_cells
from sitescout.features.densities import write_rasters, year_densities
from sitescout.features.edges import write_support
from sitescout.features.grid import make_grid
from sitescout.job import job
from sitescout.standard import read_area, read_points, write_points

inputs, params = snakemake.input, snakemake.params
with job(f"{snakemake.wildcards.city}, {snakemake.wildcards.year}"):
    area = read_area(inputs.area)
    grid = make_grid(area.boundary, **params.grid)
    target = read_points(inputs.target) if inputs.target else None
    points = sort_points(
        read_points(inputs.pois), target, area, listed_as=params.listed_as, **params.sorting
    )
    cells = year_densities(points, grid, **params.radii)
    folder = Path(snakemake.output.features)
    write_cells(cells, folder)
    write_points(points.stores, area.crs, folder / STORES_FOLDER)
    write_support(points.target.support, folder)
    write_rasters(
        points, cells.categories, area, folder=Path(snakemake.output.rasters), **params.rasters
    )

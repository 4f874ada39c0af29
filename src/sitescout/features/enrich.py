"""Describe areas, such as catchments or grid cells, by any layer.

Each kind of layer imports only what it needs, as the libraries are slow to load.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import shapely

from sitescout.config.sources import LayerSource
from sitescout.standard import RASTER, read_points, xy_m

_SAMPLES_ACROSS = 4


def layer_features(
    name: str,
    folder: str | Path,
    layer: LayerSource,
    areas: np.ndarray,
    population_folder: str | Path | None = None,
) -> pd.DataFrame:
    """One row per area, NaN where the layer has no data.

    A raster or kriged layer gives one column, `name`. Any other gives `name_COLUMN` for each sum
    and mean, and its amount (`name_count`, `name_km`, `name_km2`) by class or if it has no other.
    """
    if Path(folder, RASTER).exists():
        from sitescout.features.zonal import raster_values

        return pd.DataFrame({name: raster_values(folder, areas)})
    if layer.krige:
        return pd.DataFrame({name: _kriged_means(read_points(folder), layer.krige, areas)})
    from sitescout.features.vectors import read_vectors, summarise

    vectors = read_vectors(folder, population_folder)
    return summarise(vectors, layer, areas).add_prefix(f"{name}_")


def _kriged_means(points: pd.DataFrame, column: str, areas: np.ndarray) -> np.ndarray:
    """The surface at a grid cell's centre; over any other area, its mean at a lattice of points."""
    from sitescout.features.kriging import interpolate

    points = points.dropna(subset=column)
    wide = np.flatnonzero(shapely.get_num_coordinates(areas) > 5)
    steps = (np.indices([_SAMPLES_ACROSS] * 2).reshape(2, -1).T + 0.5) / _SAMPLES_ACROSS
    bounds = shapely.bounds(areas[wide])[:, None]
    lattice_m = bounds[..., :2] + steps * (bounds[..., 2:] - bounds[..., :2])
    inside = shapely.contains_xy(areas[wide, None], lattice_m[..., 0], lattice_m[..., 1])
    rest = np.setdiff1d(np.arange(len(areas)), wide[inside.any(axis=1)])
    centres_m = shapely.get_coordinates(shapely.centroid(areas[rest]))
    area = np.concatenate([wide[inside.nonzero()[0]], rest])
    values = interpolate(
        xy_m(points), points[column].to_numpy(float), np.vstack([lattice_m[inside], centres_m])
    )
    return np.bincount(area, values) / np.bincount(area)

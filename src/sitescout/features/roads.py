"""Distance to the main roads."""

from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import shapely

from sitescout.standard import VECTOR


def read_main_roads(folder: str | Path) -> np.ndarray:
    table = pq.ParquetFile(Path(folder, VECTOR)).read(["is_main", "geometry"])
    return shapely.from_wkb(table.filter(table["is_main"])["geometry"].to_numpy())


def distance_to_roads_m(xy_m: np.ndarray, roads: np.ndarray) -> np.ndarray:
    """Infinite where there is no road at all."""
    distance_m = np.full(len(xy_m), np.inf)
    (point, _), nearest_m = shapely.STRtree(roads).query_nearest(
        shapely.points(xy_m), return_distance=True, all_matches=False
    )
    distance_m[point] = nearest_m
    return distance_m


def read_road_distances_m(file: str | Path | None) -> np.ndarray | None:
    """Each cell's stored distance, or None for a city with no roads."""
    return pq.ParquetFile(file).read()["road_m"].to_numpy() if file else None

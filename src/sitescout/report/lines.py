"""Shapes as the lines that draw them."""

from typing import Any

import numpy as np
import shapely


def line_parts(shapes: Any) -> np.ndarray:
    """Single lines, and the rings of polygons."""
    parts = shapely.get_parts(shapes)
    is_line = (shapely.get_dimensions(parts) == 1) & ~shapely.is_empty(parts)
    return np.append(parts[is_line], shapely.get_rings(parts))


def spacing_m(lines: np.ndarray) -> float:
    """About how far apart lines run. A dense network is drawn thinner, or it would hide the map."""
    if not len(lines):
        return 0
    west, south, east, north = shapely.total_bounds(lines)
    return float((east - west) * (north - south) / max(shapely.length(lines).sum(), 1))

"""Lines and the outlines of polygons, as arrays of straight segments."""

import numpy as np
import shapely


def line_segments(lines: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rows of (x0, y0, x1, y1) in the lines' order, and the line that each belongs to."""
    parts, line = shapely.get_parts(lines, return_index=True)
    points, part = shapely.get_coordinates(parts, return_index=True)
    first = np.flatnonzero(part[1:] == part[:-1])
    return np.hstack([points[first], points[first + 1]]), line[part[first]]


def outline_segments(areas: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As `line_segments`, each with its area's inside on the right.

    So a point is inside where the segments above it that run east outnumber those that run west.
    """
    parts, area = shapely.get_parts(areas, return_index=True)
    rings, part = shapely.get_rings(
        shapely.orient_polygons(parts, exterior_cw=True), return_index=True
    )
    segments, ring = line_segments(rings)
    return segments, area[part[ring]]


def lengths(segments: np.ndarray) -> np.ndarray:
    return np.hypot(*(segments[:, 2:] - segments[:, :2]).T)


def along(segments: np.ndarray, share: np.ndarray) -> np.ndarray:
    """The point at a share of each segment's length."""
    return segments[:, :2] + share[:, None] * (segments[:, 2:] - segments[:, :2])


def ranks(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's number, `counts` times over, and beside it 0, 1, 2 and so on."""
    row = np.repeat(np.arange(len(counts)), counts)
    return row, np.arange(len(row)) - (np.cumsum(counts) - counts)[row]

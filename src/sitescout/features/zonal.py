"""Exact sums of a raster over polygons, with each pixel counted by the share of it inside.

By Green's theorem, the sum over an area is the integral round its outline of the raster's running
sum down each column. So the work grows with the outline, not with the pixels inside.
"""

from pathlib import Path

import numpy as np
import rasterio

from sitescout.features.outlines import along, outline_segments, ranks
from sitescout.standard import RASTER

_AREAS_AT_ONCE = 500
# Less than this share of a pixel is rounding error.
_TOUCH = 1e-7


def raster_values(folder: str | Path, areas: np.ndarray, *, per_km2: bool = False) -> np.ndarray:
    """A standard raster's sum (of counts) or mean (of rates) in each area; NaN with no data.

    Rates that are `per_km2` are turned into counts.
    """
    with rasterio.open(Path(folder, RASTER)) as raster:
        values, transform, kind = raster.read(1), raster.transform, raster.tags()["kind"]
    total, pixels = zonal_sums(values, transform, areas)
    pixels[pixels < _TOUCH] = np.nan
    if kind == "rate" and not per_km2:
        return total / pixels
    scale = 1 if kind == "count" else abs(transform.determinant) / 1e6
    return np.where(np.isnan(pixels), np.nan, total * scale)


def zonal_sums(values: np.ndarray, transform: rasterio.Affine, areas: np.ndarray) -> np.ndarray:
    """Two rows: each area's sum, and its number of pixels that aren't NaN."""
    height, width = values.shape
    known = np.isfinite(values)
    running = np.zeros((2, height + 1, width))
    np.cumsum(np.where(known, values, 0), axis=0, dtype=float, out=running[0, 1:])
    np.cumsum(known, axis=0, out=running[1, 1:])
    sums = np.zeros((2, len(areas)))
    for start in range(0, len(areas), _AREAS_AT_ONCE):
        batch = areas[start : start + _AREAS_AT_ONCE]
        segments, area = outline_segments(batch)
        segments = np.column_stack(~transform @ tuple(segments.reshape(-1, 2).T)).reshape(-1, 4)
        for axis, size in enumerate([width, height]):
            segments, whole = _cut_at_pixels(segments, axis, size)
            area = area[whole]
        column, row = (segments[:, :2] + segments[:, 2:]).T / 2
        across = (segments[:, 2] - segments[:, 0]) * ((column > 0) & (column < width))
        across *= np.sign(transform.determinant)
        row, column = row.clip(0, height), column.clip(0, width - 1).astype(int)
        above = np.minimum(row.astype(int), height - 1)
        for table, out in zip(running, sums, strict=True):
            before, after = table[above, column], table[above + 1, column]
            level = before + (row - above) * (after - before)
            out[start : start + len(batch)] = np.bincount(area, across * level, len(batch))
    # An empty area's large terms cancel only to rounding error, of either sign.
    sums[0, np.abs(sums[0]) < 1e-12 * np.abs(running[0]).max()] = 0
    return sums


def _cut_at_pixels(segments: np.ndarray, axis: int, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Pieces that cross no pixel border along one axis, and the segment that each came from."""
    start, end = segments[:, axis], segments[:, axis + 2]
    first = np.maximum(np.floor(np.minimum(start, end)) + 1, 0)
    last = np.minimum(np.ceil(np.maximum(start, end)) - 1, size)
    cuts = np.maximum(last - first + 1, 0).astype(int)
    cut, rank = ranks(cuts)
    border = np.where((start < end)[cut], first[cut] + rank, last[cut] - rank)
    points = along(segments[cut], (border - start[cut]) / (end - start)[cut])
    whole = np.repeat(np.arange(len(segments)), cuts + 1)
    pieces, ending = segments[whole], np.arange(len(cut)) + cut
    pieces[ending, 2:] = pieces[ending + 1, :2] = points
    return pieces, whole

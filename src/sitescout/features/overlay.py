"""What of a set of points, lines or polygons lies in each of many areas, which may overlap."""

from collections.abc import Iterator

import numba
import numpy as np
import shapely
from scipy.sparse import csr_array

from sitescout.features.outlines import along, lengths, line_segments, outline_segments, ranks

_VERTICES_AT_ONCE = 100_000
# Lines are measured in steps of this length, or longer ones where these would be too many.
_STEP_M, _MOST_STEPS = 5, 2_000_000


class Points:
    """Points sorted into north-south strips, so that only those near an outline need a test."""

    def __init__(self, xy_m: np.ndarray) -> None:
        x_m = xy_m[:, 0]
        west_m, east_m = (float(x_m.min()), float(x_m.max())) if len(x_m) else (0.0, 0.0)
        strips = int(np.sqrt(len(x_m)) / 2) + 1
        self.west_m, self.strip_m = west_m, max((east_m - west_m) / strips, 1.0)
        strip = ((x_m - self.west_m) / self.strip_m).astype(np.uint16)
        by_y = np.argsort(xy_m[:, 1], kind="stable")
        self.order = by_y[np.argsort(strip[by_y], kind="stable")]
        self.starts = np.searchsorted(strip[self.order], np.arange(strips + 2))
        self.x_m, self.y_m = (np.array(axis[self.order], float) for axis in xy_m.T)

    def sums(self, areas: np.ndarray, values: np.ndarray, group: np.ndarray) -> np.ndarray:
        """Sums of `values` (points, columns) inside, as (areas, groups, columns).

        A point on the border between two areas counts in one of them.
        """
        sums = np.zeros((len(areas), group.max(initial=0) + 1, values.shape[1]))
        values = np.ascontiguousarray(values[self.order], float)
        group = group[self.order].astype(np.int32)
        for batch in _batches(areas):
            edges, edge_area = outline_segments(areas[batch])
            strip = np.floor((np.sort(edges[:, [0, 2]]) - self.west_m) / self.strip_m).astype(int)
            first, last = strip[:, 0].clip(0), strip[:, 1].clip(None, len(self.starts) - 2)
            edge, rank = ranks(np.maximum(last - first + 1, 0))
            strip, area = first[edge] + rank, edge_area[edge]
            key = area * len(self.starts) + strip
            order = np.lexsort([np.minimum(edges[:, 1], edges[:, 3])[edge], key])
            runs = np.flatnonzero(np.diff(key[order], prepend=-1, append=-1))
            heads = order[runs[:-1]]
            spans = np.column_stack(
                [area[heads], self.starts[strip[heads]], self.starts[strip[heads] + 1]]
            )
            _add_points(
                edges[edge[order]], runs, spans, self.x_m, self.y_m, values, group, sums[batch]
            )
        return sums


def line_steps(lines: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Lines as the middles of short steps: each one's position, line, and share of that line."""
    segments, line = line_segments(lines)
    length_m = lengths(segments)
    steps = np.ceil(length_m / max(_STEP_M, length_m.sum() / _MOST_STEPS)).astype(int)
    segment, rank = ranks(steps)
    xy_m = along(segments[segment], (rank + 0.5) / steps[segment])
    share = length_m[segment] / steps[segment] / shapely.length(lines)[line[segment]]
    return xy_m, line[segment], share


def polygon_shares(polygons: np.ndarray, areas: np.ndarray) -> csr_array:
    """The share of each polygon (columns) that lies in each area (rows)."""
    area, polygon = shapely.STRtree(polygons).query(areas)
    own_edges, own_starts = _edges_by_x(polygons)
    shared_m2 = np.zeros(len(area))
    for batch in _batches(areas):
        edges, starts = _edges_by_x(areas[batch])
        pairs = slice(*np.searchsorted(area, [batch.start, batch.stop]))
        shared_m2[pairs] = _shared_areas(
            edges, starts, area[pairs] - batch.start, own_edges, own_starts, polygon[pairs]
        )
    whole_m2 = shapely.area(polygons)[polygon]
    real = (shared_m2 > 1e-9 * np.minimum(whole_m2, shapely.area(areas)[area])) & (whole_m2 > 0)
    share = np.minimum(shared_m2[real] / whole_m2[real], 1)
    return csr_array((share, (area[real], polygon[real])), (len(areas), len(polygons)))


def _batches(areas: np.ndarray) -> Iterator[slice]:
    """Runs of areas with so many vertices between them, to bound the memory."""
    batch = shapely.get_num_coordinates(areas).cumsum() // _VERTICES_AT_ONCE
    starts = np.flatnonzero(np.diff(batch, prepend=-1, append=-1))
    return map(slice, starts[:-1], starts[1:])


def _edges_by_x(areas: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each area's edges from west to east, and the row at which each area's begin."""
    edges, area = outline_segments(areas)
    order = np.lexsort([np.minimum(edges[:, 0], edges[:, 2]), area])
    return edges[order], np.searchsorted(area, np.arange(len(areas) + 1))


@numba.njit(cache=True)
def _height(edges: np.ndarray, row: int, x: float) -> float:
    # From the western end, so that two areas agree to the last bit on an edge that they share.
    x0, y0, x1, y1 = edges[row, 0], edges[row, 1], edges[row, 2], edges[row, 3]
    if x1 < x0:
        x0, y0, x1, y1 = x1, y1, x0, y0
    return y0 + (y1 - y0) * (x - x0) / (x1 - x0)


@numba.njit(cache=True)
def _add_points(
    edges: np.ndarray,
    runs: np.ndarray,
    spans: np.ndarray,
    x: np.ndarray,
    y: np.ndarray,
    values: np.ndarray,
    group: np.ndarray,
    sums: np.ndarray,
) -> None:
    """A run is an area's edges in one strip, south to north; its span is (area, points)."""
    for run in range(len(spans)):
        area, point, stop = spans[run, 0], spans[run, 1], spans[run, 2]
        ahead, end = runs[run], runs[run + 1]
        point += np.searchsorted(y[point:stop], min(edges[ahead, 1], edges[ahead, 3]))
        passed_y, settled, inside = -np.inf, False, False
        while point < stop:
            while ahead < end and min(edges[ahead, 1], edges[ahead, 3]) <= y[point]:
                passed_y = max(passed_y, edges[ahead, 1], edges[ahead, 3])
                ahead, settled = ahead + 1, False
            if ahead == end and y[point] > passed_y:
                break
            if not settled:
                inside = False
                for edge in range(runs[run], ahead):
                    if (edges[edge, 0] <= x[point]) != (edges[edge, 2] <= x[point]):
                        inside ^= _height(edges, edge, x[point]) <= y[point]
                # Clear of every edge, the answer holds for all points up to the next one.
                settled = y[point] > passed_y
            if inside:
                for column in range(values.shape[1]):
                    sums[area, group[point], column] += values[point, column]
            point += 1


@numba.njit(cache=True)
def _shared_areas(
    a: np.ndarray,
    a_starts: np.ndarray,
    a_rows: np.ndarray,
    b: np.ndarray,
    b_starts: np.ndarray,
    b_rows: np.ndarray,
) -> np.ndarray:
    """Exact areas of intersection, without building the shapes.

    A polygon is the signed sum of the regions under its edges. So two polygons share the signed
    sum, over pairs of edges, of the region under both.
    """
    shared = np.zeros(len(a_rows))
    for pair in range(len(a_rows)):
        i, i_end = a_starts[a_rows[pair]], a_starts[a_rows[pair] + 1]
        j, j_end = b_starts[b_rows[pair]], b_starts[b_rows[pair] + 1]
        floor = b[j, 1] if j < j_end else 0.0
        while i < i_end and j < j_end:
            if min(a[i, 0], a[i, 2]) <= min(b[j, 0], b[j, 2]):
                if max(a[i, 0], a[i, 2]) > min(b[j, 0], b[j, 2]):
                    shared[pair] += _under_both(a, i, b, j, j_end, floor)
                i += 1
            else:
                shared[pair] += _under_both(b, j, a, i, i_end, floor)
                j += 1
    return shared


@numba.njit(cache=True)
def _under_both(a: np.ndarray, i: int, b: np.ndarray, first: int, end: int, floor: float) -> float:
    """The signed area under edge i and each edge of b that begins within its span."""
    total, a_east = 0.0, max(a[i, 0], a[i, 2])
    for j in range(first, end):
        west = min(b[j, 0], b[j, 2])
        if west >= a_east:
            break
        east = min(a_east, max(b[j, 0], b[j, 2]))
        if east > west:
            a_west_y, a_east_y = _height(a, i, west) - floor, _height(a, i, east) - floor
            over_west = a_west_y - (_height(b, j, west) - floor)
            over_east = a_east_y - (_height(b, j, east) - floor)
            excess = max(over_west, 0.0) + max(over_east, 0.0)
            if over_west * over_east < 0:
                excess *= excess / abs(over_west - over_east)
            area = (east - west) * (a_west_y + a_east_y - excess) / 2
            total += area if (a[i, 0] < a[i, 2]) == (b[j, 0] < b[j, 2]) else -area
    return total

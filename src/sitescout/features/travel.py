"""Travel time to a site from everywhere round it: across country to a road, then along roads.

Roads in reach are held as stretches: rows of (x, y, minutes) at the end nearer the site, then at
the farther end.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numba
import numpy as np
import shapely

from sitescout.features.network import Network
from sitescout.features.noding import nearest_share
from sitescout.features.outlines import along

_CELLS_ACROSS = 96
# Where the local streets are missing, they may lead to any road this much beyond the nearest.
_DETOUR_M = 1500


@dataclass(frozen=True)
class Surface:
    """Minutes to a site at the points of a lattice, with rows running from south to north."""

    minutes: np.ndarray
    origin_m: np.ndarray
    step_m: float


@dataclass(frozen=True)
class Approach:
    """The ways to one site."""

    site_m: np.ndarray
    road_m: float
    """The distance to the nearest road that it can be reached from."""
    stretches: np.ndarray
    off_road_m_per_min: float

    def surface(self, limit_min: float) -> Surface:
        return Surface(*_paint(self.stretches, self.site_m, limit_min, self.off_road_m_per_min))


def approaches(
    network: Network | None, sites_m: np.ndarray, limit_min: float, off_road_m_per_min: float
) -> Iterator[Approach]:
    """Trips run towards the site, as customers make them."""
    sites_m = np.array(sites_m, float, order="C")
    if network is None:
        for site_m in sites_m:
            yield Approach(site_m, np.nan, np.empty((0, 6)), off_road_m_per_min)
        return
    site, edge, share, road_m = snap(network, sites_m)
    foot_m = along(network.segments(edge), share)
    foot_min = np.hypot(*(foot_m - sites_m[site]).T) / off_road_m_per_min
    # From either end of the edge to the foot, where the way is open.
    with np.errstate(invalid="ignore"):
        end_min = foot_min[:, None] + network.minutes[edge] * np.column_stack([share, 1 - share])
    end_min = np.where(np.isnan(end_min), foot_min[:, None], end_min).ravel()
    end = network.ends[edge].ravel()
    first_stretches = np.column_stack(
        [foot_m.repeat(2, axis=0), foot_min.repeat(2), network.nodes_m[end], end_min]
    )
    starts = 2 * np.searchsorted(site, np.arange(len(sites_m) + 1))
    arcs, best_min = _arcs_by_head(network), np.full(len(network.nodes_m), np.inf)
    reached = np.empty(len(best_min), np.int32)
    for row, site_m in enumerate(sites_m):
        own = np.arange(starts[row], starts[row + 1])
        own = own[np.isfinite(end_min[own])]
        stretches = _search(
            *arcs, network.nodes_m, end[own], first_stretches[own], limit_min, best_min, reached
        )
        yield Approach(site_m, road_m[row], stretches, off_road_m_per_min)


def snap(network: Network, sites_m: np.ndarray) -> tuple[np.ndarray, ...]:
    """Pairs of a site and an edge that it joins, with the share of the way along the edge; and
    each site's distance from the nearest."""
    edges = np.flatnonzero(network.frontage & network.connected)
    segments, points = network.segments(edges), shapely.points(sites_m)
    tree = shapely.STRtree(shapely.linestrings(segments.reshape(-1, 2, 2)))
    road_m = tree.query_nearest(points, return_distance=True, all_matches=False)[1]
    site, near = tree.query(points, "dwithin", road_m + (_DETOUR_M if network.main_only else 1e-3))
    return site, edges[near], nearest_share(segments[near], sites_m[site]), road_m


def _arcs_by_head(network: Network) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The row at which each node's incoming arcs begin, and their tails, minutes and frontage."""
    edge, way = np.nonzero(np.isfinite(network.minutes))
    head = network.ends[edge, 1 - way]
    order = np.argsort(head, kind="stable")
    edge, way = edge[order], way[order]
    starts = np.searchsorted(head[order], np.arange(len(network.nodes_m) + 1))
    return starts, network.ends[edge, way], network.minutes[edge, way], network.frontage[edge]


@numba.njit(cache=True)
def _push(heap: np.ndarray, size: int, time: float, node: int) -> int:
    """A binary heap of (time, node) rows, as heapq is slow both to compile and to run."""
    at = size
    while at and heap[(at - 1) // 2, 0] > time:
        above = (at - 1) // 2
        heap[at, 0], heap[at, 1], at = heap[above, 0], heap[above, 1], above
    heap[at, 0], heap[at, 1] = time, node
    return size + 1


@numba.njit(cache=True)
def _pop(heap: np.ndarray, size: int) -> int:
    last, at, below = size - 1, 0, 1
    while below < last:
        below += heap[below + 1, 0] < heap[below, 0]
        if heap[below, 0] >= heap[last, 0]:
            break
        heap[at, 0], heap[at, 1], at, below = heap[below, 0], heap[below, 1], below, 2 * below + 1
    heap[at, 0], heap[at, 1] = heap[last, 0], heap[last, 1]
    return last


@numba.njit(cache=True)
def _search(
    starts: np.ndarray,
    tails: np.ndarray,
    minutes: np.ndarray,
    frontage: np.ndarray,
    nodes_m: np.ndarray,
    first_nodes: np.ndarray,
    first_stretches: np.ndarray,
    limit_min: float,
    best_min: np.ndarray,
    reached: np.ndarray,
) -> np.ndarray:
    """Dijkstra's search. Unlike SciPy's, its cost is that of the nodes in reach, not of the whole
    network: `best_min` and `reached` are scratch space that it leaves clean."""
    heap, size = np.empty((len(tails) + len(first_nodes), 2)), 0
    for row in range(len(first_nodes)):
        node, time = first_nodes[row], first_stretches[row, 5]
        if time < min(best_min[node], limit_min):
            best_min[node] = time
            size = _push(heap, size, time, node)
    count, most = 0, len(first_nodes)
    while size:
        time, node = heap[0, 0], np.int32(heap[0, 1])
        size = _pop(heap, size)
        if time == best_min[node]:
            reached[count] = node
            count, most = count + 1, most + starts[node + 1] - starts[node]
            for arc in range(starts[node], starts[node + 1]):
                later, tail = time + minutes[arc], tails[arc]
                if later < best_min[tail] and later < limit_min:
                    best_min[tail] = later
                    size = _push(heap, size, later, tail)
    stretches, rows = np.empty((most, 6)), len(first_nodes)
    for row in range(rows):
        for column in range(6):
            stretches[row, column] = first_stretches[row, column]
    for node in reached[:count]:
        for arc in range(starts[node], starts[node + 1]):
            if frontage[arc]:
                for axis in range(2):
                    stretches[rows, axis] = nodes_m[node, axis]
                    stretches[rows, 3 + axis] = nodes_m[tails[arc], axis]
                stretches[rows, 2] = best_min[node]
                stretches[rows, 5] = best_min[node] + minutes[arc]
                rows += 1
        best_min[node] = np.inf
    return stretches[:rows]


@numba.njit(cache=True)
def _within(stretches: np.ndarray, row: int, limit_min: float) -> tuple[float, float, float]:
    """The change in x, y and minutes along a stretch, as far as the limit."""
    minutes = stretches[row, 5] - stretches[row, 2]
    share = 1.0 if stretches[row, 5] <= limit_min else (limit_min - stretches[row, 2]) / minutes
    east_m, north_m = stretches[row, 3] - stretches[row, 0], stretches[row, 4] - stretches[row, 1]
    return share * east_m, share * north_m, share * minutes


@numba.njit(cache=True)
def _paint(
    stretches: np.ndarray, site_m: np.ndarray, limit_min: float, m_per_min: float
) -> tuple[np.ndarray, np.ndarray, float]:
    """A lattice that just holds all within the limit, with the times on it."""
    spare_m = limit_min * m_per_min
    west, east = site_m[0] - spare_m, site_m[0] + spare_m
    south, north = site_m[1] - spare_m, site_m[1] + spare_m
    for row in range(len(stretches)):
        if stretches[row, 2] < limit_min:
            dx, dy, dt = _within(stretches, row, limit_min)
            for far in range(2):
                x, y = stretches[row, 0] + far * dx, stretches[row, 1] + far * dy
                spare_m = (limit_min - stretches[row, 2] - far * dt) * m_per_min
                west, east = min(west, x - spare_m), max(east, x + spare_m)
                south, north = min(south, y - spare_m), max(north, y + spare_m)
    step_m = np.sqrt((east - west) * (north - south)) / _CELLS_ACROSS
    # The site lies on a point of the lattice, so is always inside its own catchment.
    west = site_m[0] - step_m * (int((site_m[0] - west) / step_m) + 5)
    south = site_m[1] - step_m * (int((site_m[1] - south) / step_m) + 5)
    grid = np.empty((int((north - south) / step_m) + 6, int((east - west) / step_m) + 6))
    for j in range(grid.shape[0]):
        for i in range(grid.shape[1]):
            x, y = west + i * step_m - site_m[0], south + j * step_m - site_m[1]
            grid[j, i] = np.sqrt(x * x + y * y) / m_per_min
    for row in range(len(stretches)):
        if stretches[row, 2] < limit_min:
            dx, dy, dt = _within(stretches, row, limit_min)
            x, y = (stretches[row, 0] - west) / step_m, (stretches[row, 1] - south) / step_m
            steps, last_j = int(1.5 * max(abs(dx), abs(dy)) / step_m) + 1, int(y + 0.5)
            for step in range(steps + 1):
                share = step / steps
                i, j = int(x + share * dx / step_m + 0.5), int(y + share * dy / step_m + 0.5)
                time = stretches[row, 2] + share * dt
                # The corner too, or a diagonal road would fall apart into dots.
                grid[j, i], grid[last_j, i] = min(grid[j, i], time), min(grid[last_j, i], time)
                last_j = j
    _spread(grid, step_m / m_per_min)
    return grid, np.array([west, south]), step_m


@numba.njit(cache=True)
def _spread(grid: np.ndarray, step_min: float) -> None:
    """Carry times across country in two sweeps of a 5 by 5 chamfer mask, true to 3%."""
    height, width = grid.shape
    diagonal_min, knight_min = step_min * 2**0.5, step_min * 5**0.5
    for d in (1, -1):
        for row in range(2, height - 2):
            j = row if d == 1 else height - 1 - row
            for column in range(2, width - 2):
                i = column if d == 1 else width - 1 - column
                side = min(grid[j, i - d], grid[j - d, i])
                corner = min(grid[j - d, i - 1], grid[j - d, i + 1])
                knight = min(grid[j - d, i - 2], grid[j - d, i + 2])
                knight = min(knight, grid[j - 2 * d, i - 1], grid[j - 2 * d, i + 1])
                grid[j, i] = min(
                    grid[j, i], side + step_min, corner + diagonal_min, knight + knight_min
                )

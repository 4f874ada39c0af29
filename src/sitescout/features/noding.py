"""Join lines into a graph of straight edges."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import shapely

from sitescout.features.outlines import along, lengths, line_segments

# Bends smaller than this are straightened; an edge keeps its true length.
_BEND_M = 2.0
# In a file that isn't noded, a line that ends this near another meets it.
_GAP_M = 5.0


@dataclass(frozen=True)
class Edges:
    nodes_m: np.ndarray
    ends: np.ndarray
    """Each edge's two nodes, in the direction in which its line is drawn."""
    length_m: np.ndarray
    line: np.ndarray
    bridges_gap: np.ndarray


def node_lines(lines: np.ndarray, loose: np.ndarray, level: np.ndarray) -> Edges:
    """Lines join at shared vertices. A `loose` one also joins any that it crosses on its own
    level, or all but touches with an end."""
    segments, stretch, line, is_tip = _straightened(lines)
    cut, at_m, gaps, gap_from = _junctions(segments, is_tip, loose[line], level[line])
    whole = np.concatenate([np.arange(len(segments)), cut, np.arange(len(segments))])
    points_m = np.vstack([segments[:, :2], at_m, segments[:, 2:]])
    order = np.lexsort([np.hypot(*(points_m - segments[whole, :2]).T), whole])
    whole, points_m = whole[order], points_m[order]
    first = np.flatnonzero(whole[1:] == whole[:-1])
    pieces = np.vstack([np.hstack([points_m[first], points_m[first + 1]]), gaps])
    whole = np.concatenate([whole[first], gap_from])
    node, nodes_m = _number(pieces.reshape(-1, 2))
    ends = node.reshape(-1, 2)
    real = ends[:, 0] != ends[:, 1]
    length_m, is_gap = lengths(pieces) * stretch[whole], np.arange(len(pieces)) >= len(first)
    return Edges(nodes_m, ends[real], length_m[real], line[whole[real]], is_gap[real])


def _number(points_m: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each point's number among those distinct to the centimetre, and their positions."""
    x_cm, y_cm = np.rint(points_m * 100).astype(np.int64).T
    number, distinct = pd.factorize((x_cm << 32) + y_cm)
    distinct_m = np.empty((len(distinct), 2))
    distinct_m[number] = points_m
    return number.astype(np.int32), distinct_m


def _straightened(lines: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Segments, the ratio of true length to theirs, their line, and which ends are dead ends."""
    segments, line = line_segments(lines)
    real = lengths(segments) > 0
    segments, line = segments[real], line[real]
    ends = _number(segments.reshape(-1, 2))[0].reshape(-1, 2)
    # A road drawn twice, once for each of its names, has no junction at every vertex.
    repeated = pd.Series(np.sort(ends).view(np.int64).ravel()).duplicated().to_numpy()
    degree = np.bincount(ends[~repeated].ravel())
    breaks = np.flatnonzero((line[1:] != line[:-1]) | (ends[1:, 0] != ends[:-1, 1]))
    is_junction = degree != 2
    is_junction[np.concatenate([ends[breaks, 1], ends[breaks + 1, 0], ends[0, :1]])] = True
    is_junction[ends[-1, 1]] = True
    first = np.flatnonzero(is_junction[ends[:, 0]])
    last = np.append(first[1:], len(segments)) - 1
    points_m = np.insert(segments[:, :2], last + 1, segments[last, 2:], axis=0)
    runs = shapely.linestrings(points_m, indices=np.repeat(np.arange(len(first)), last - first + 2))
    true_m, bent = shapely.length(runs), last > first
    runs[bent] = shapely.simplify(runs[bent], _BEND_M, preserve_topology=False)
    straight, run = line_segments(runs)
    kept = lengths(straight) > 0
    straight, run = straight[kept], run[kept]
    is_tip = np.column_stack(
        [
            (np.diff(run, prepend=-1) > 0) & (degree[ends[first[run], 0]] == 1),
            (np.diff(run, append=len(runs)) > 0) & (degree[ends[last[run], 1]] == 1),
        ]
    )
    return straight, true_m[run] / shapely.length(runs)[run], line[first[run]], is_tip


def _junctions(
    segments: np.ndarray, is_tip: np.ndarray, loose: np.ndarray, level: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Segments to cut and where; then links across gaps, and the segment that each leaves."""
    tree = shapely.STRtree(shapely.linestrings(segments.reshape(-1, 2, 2)) if loose.any() else [])
    rows = np.flatnonzero(loose)
    a, b = tree.query(tree.geometries[rows])
    a = rows[a]
    pair = ((a < b) | ~loose[b]) & (level[a] == level[b])
    a, b = a[pair], b[pair]
    run = segments[:, 2:] - segments[:, :2]
    apart = segments[b, :2] - segments[a, :2]
    with np.errstate(divide="ignore", invalid="ignore"):
        on_a, on_b = (_cross(apart, run[other]) / _cross(run[a], run[b]) for other in (b, a))
    crosses = (np.abs(on_a - 0.5) <= 0.5 + 1e-9) & (np.abs(on_b - 0.5) <= 0.5 + 1e-9)
    a, b, crossing_m = a[crosses], b[crosses], along(segments[a[crosses]], on_a[crosses])

    own, end = np.nonzero(is_tip & loose[:, None])
    tips_m = segments.reshape(-1, 2, 2)[own, end]
    tip, met = tree.query(shapely.points(tips_m), "dwithin", _GAP_M)
    tip, met = tip[own[tip] != met], met[own[tip] != met]
    foot_m = along(segments[met], nearest_share(segments[met], tips_m[tip]))
    cut, at_m = np.concatenate([a, b, met]), np.vstack([crossing_m, crossing_m, foot_m])
    return cut, at_m, np.hstack([tips_m[tip], foot_m]), own[tip]


def nearest_share(segments: np.ndarray, points_m: np.ndarray) -> np.ndarray:
    """How far along each segment, from 0 to 1, it comes nearest to its point."""
    run = segments[:, 2:] - segments[:, :2]
    return (((points_m - segments[:, :2]) * run).sum(axis=1) / (run**2).sum(axis=1)).clip(0, 1)


def _cross(u: np.ndarray, v: np.ndarray) -> np.ndarray:
    return u[:, 0] * v[:, 1] - u[:, 1] * v[:, 0]

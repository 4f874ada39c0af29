"""The road network for one mode of travel."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from sitescout.features.access import road_use
from sitescout.features.noding import node_lines

# A site doesn't start from a scrap of road this short, such as a car park that joins nothing.
_ISLAND_M = 5000
# Where main roads are this share of the length, the local streets are missing from the data.
_MAIN_ONLY_SHARE = 0.8


@dataclass(frozen=True)
class Network:
    nodes_m: np.ndarray
    ends: np.ndarray
    minutes: np.ndarray
    """(edges, 2): from the first end to the second, and back. Infinite where barred."""
    length_m: np.ndarray
    frontage: np.ndarray
    """Whether an edge can be joined from beside it, as a motorway or a tunnel can't."""
    connected: np.ndarray
    """Whether an edge is part of a network of some size, which can be entered and left."""
    main_only: bool

    def segments(self, edges: np.ndarray) -> np.ndarray:
        return self.nodes_m[self.ends[edges]].reshape(-1, 4)


def build_network(
    roads: pd.DataFrame, lines: np.ndarray, mode: str, speeds_kmh: Mapping[str, float]
) -> Network | None:
    """From standard roads; None where none of them can be used."""
    use = road_use(roads, mode, speeds_kmh)
    kmh, line_m = use[["forward_kmh", "backward_kmh"]].to_numpy(float), shapely.length(lines)
    rows = np.flatnonzero(kmh.any(axis=1) & (line_m > 0))
    if not len(rows):
        return None
    loose = ~roads["from_osm"].to_numpy(bool)
    edges = node_lines(lines[rows], loose[rows], use["level"].to_numpy()[rows])
    road = rows[edges.line]
    kmh = np.where(edges.bridges_gap[:, None], kmh[road].max(axis=1, keepdims=True), kmh[road])
    with np.errstate(divide="ignore"):
        minutes = edges.length_m[:, None] * 0.06 / kmh
    main_only = line_m[roads["is_main"].to_numpy(bool)].sum() > _MAIN_ONLY_SHARE * line_m.sum()
    # Without the streets, ramps and links are missing too: any road may be joined anywhere.
    frontage = use["frontage"].to_numpy()[road] | main_only
    connected = _connected(edges.ends, minutes, edges.length_m) | main_only
    if not (frontage & connected).any():
        return None
    return Network(
        edges.nodes_m, edges.ends, minutes, edges.length_m, frontage, connected, bool(main_only)
    )


def write_network(network: Network | None, path: str | Path) -> None:
    np.savez(path, **(vars(network) if network else {}))


def read_network(path: str | Path) -> Network | None:
    with np.load(path) as arrays:
        return Network(**arrays) if arrays else None


def _connected(ends: np.ndarray, minutes: np.ndarray, length_m: np.ndarray) -> np.ndarray:
    allowed, nodes = np.isfinite(minutes), ends.max(initial=0) + 1
    arcs = coo_array((minutes[allowed], (ends[allowed], ends[:, ::-1][allowed])), (nodes, nodes))
    part = connected_components(arcs, connection="strong")[1][ends]
    within = part[:, 0] == part[:, 1]
    part_m = np.bincount(part[:, 0], length_m * within)
    return within & (part_m[part[:, 0]] >= min(_ISLAND_M, part_m.max(initial=0)))

"""Points of interest and roads from an OpenStreetMap file, of any size, clipped as it is read."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import osmium
import pyarrow as pa
import shapely

from sitescout.config.sources import Source
from sitescout.errors import InputError
from sitescout.sources import limits
from sitescout.sources.datums import WGS84
from sitescout.sources.osm_tags import POI_KEYS, main_tag
from sitescout.sources.quality import OUTSIDE, Record
from sitescout.sources.rows import Rows

WORLD = (-180.0, -90.0, 180.0, 90.0)
Box = tuple[float, ...]
_M_PER_DEGREE = 110_000
# A shop's node often sits at its door, just outside the outline: about 20 m.
_DOORSTEP_DEGREES = 0.0002


class _Extract:
    """One pass over a file, with the nodes' locations filled into its ways."""

    def __init__(self, path: Path, box: Box) -> None:
        limits.check_limit(path.name, path.stat().st_size, limits.MAX_OSM_BYTES, "bytes")
        self.path, self.box = path, box
        self.locations = osmium.NodeLocationsForWays(index := osmium.index.create_map("flex_mem"))
        self.index = index
        self.locations.ignore_errors()
        self.wkb = osmium.geom.WKBFactory()
        self.m_per_lon = _M_PER_DEGREE * math.cos(math.radians(min(max(-box[1], box[3]) + 5, 90)))

    def objects(self, entities: Any, keys: Sequence[str]) -> Iterator[Any]:
        if self.path.suffix.lower() != ".pbf":  # Overpass may list ways before their nodes
            with osmium.io.Reader(str(self.path), osmium.osm.NODE) as nodes:
                osmium.apply(nodes, self.locations)
        processor = osmium.FileProcessor(str(self.path), entities | osmium.osm.NODE)
        filters = (
            self.locations,
            osmium.filter.EntityFilter(entities),
            osmium.filter.KeyFilter(*keys),
        )
        for step in filters:
            processor.with_filter(step)
        return iter(processor)

    def ways(self, ids: set[int]) -> Iterator[Any]:
        processor = osmium.FileProcessor(str(self.path), osmium.osm.WAY)
        return iter(processor.with_filter(osmium.filter.IdFilter(ids)).with_filter(self.locations))

    def lines(self, way: Any) -> list[str] | None:
        """Hex WKB of each unbroken run of nodes; None for a way that can't reach the box."""
        nodes = way.nodes
        try:
            start = nodes[0].location
            lon, lat = start.lon, start.lat
            west, south, east, north = self.box
            away_m = max(
                max(west - lon, lon - east) * self.m_per_lon,
                max(south - lat, lat - north) * _M_PER_DEGREE,
            )
            if away_m > 0 and away_m > osmium.geom.haversine_distance(nodes):
                return None
            return [self.wkb.create_linestring(nodes)]
        except (osmium.InvalidLocationError, RuntimeError, IndexError):
            runs: list[list[tuple[float, float]]] = [[]]
            for node in nodes:
                if node.location.valid():
                    runs[-1].append((node.lon, node.lat))
                else:
                    runs.append([])
            return [shapely.LineString(run).wkb_hex for run in runs if len(set(run)) > 1]


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        raise InputError(
            f"{path.name} can't be read as OpenStreetMap data ({error}); download it again"
        ) from None


def read_osm_roads(
    path: Path, source: Source, record: Record, box: Box = WORLD, tags: Sequence[str] = ()
) -> Rows:
    """A row per highway, or per unbroken piece where an extract lacks some of its nodes."""
    keys = list(dict.fromkeys(["highway", *tags]))
    extract = _Extract(path, box)
    found: dict[int, tuple[list[str], list[str | None]]] = {}
    far = 0
    with _reading(path):
        for way in extract.objects(osmium.osm.WAY, ["highway"]):
            lines = extract.lines(way)
            if lines is None:
                far += 1
            else:
                found[way.id] = lines, list(map(way.tags.get, keys))
    _count_unread(record, OUTSIDE, far)
    _count_unread(record, "nodes missing", sum(not lines for lines, _ in found.values()))
    pieces = [(line, found[way][1]) for way in sorted(found) for line in found[way][0]]
    shapes = shapely.from_wkb(np.array([line for line, _ in pieces], object))
    return _rows(path, source, record, keys, [values for _, values in pieces], shapes)


def read_osm_places(
    path: Path, source: Source, record: Record, box: Box = WORLD, tags: Sequence[str] = ()
) -> Rows:
    """A row per node, way and multipolygon that is a place, with a column per tag."""
    keys = list(dict.fromkeys(["name", "brand", *POI_KEYS, *tags]))
    extract = _Extract(path, box)
    west, south, east, north = box
    points: dict[str, tuple[float, float]] = {}
    outlines: dict[str, list[str]] = {}
    members: dict[str, list[int]] = {}
    tags_of: dict[str, dict[str, str]] = {}
    far = 0
    entities = osmium.osm.NODE | osmium.osm.WAY | osmium.osm.RELATION
    with _reading(path):
        for item in extract.objects(entities, POI_KEYS):
            if item.is_node():
                at = item.location
                lon, lat = at.lon_without_check(), at.lat_without_check()
                if not (west <= lon <= east and south <= lat <= north):
                    far += 1
                    continue
                points[name := f"node/{item.id}"] = lon, lat
            elif item.is_way():
                if (lines := extract.lines(item)) is None:
                    far += 1
                    continue
                outlines[name := f"way/{item.id}"] = lines
            elif item.tags.get("type") == "multipolygon":
                members[name := f"relation/{item.id}"] = [
                    m.ref for m in item.members if m.type == "w"
                ]
            else:
                continue
            tags_of[name] = dict(iter(item.tags))
        if members:
            wanted = {ref for refs in members.values() for ref in refs}
            ways = {way.id: extract.lines(way) for way in extract.ways(wanted)}
            for name, refs in members.items():
                outlines[name] = [line for ref in refs for line in ways.get(ref) or []]
                if not outlines[name] and any(ways.get(ref, []) is None for ref in refs):
                    far += 1
                    del outlines[name]
    _count_unread(record, OUTSIDE, far)
    _count_unread(record, "nodes missing", sum(not lines for lines in outlines.values()))
    shapes = dict(
        zip(points, shapely.points(np.reshape(list(points.values()), (-1, 2))), strict=True)
    )
    shapes |= {name: _outline(lines) for name, lines in outlines.items() if lines}
    names = sorted(shapes)
    places, tag_sets = (
        np.array([shapes[name] for name in names], object),
        [tags_of[n] for n in names],
    )
    twice = _mapped_twice(places, tag_sets)
    cells = [[name, *map(tags.get, keys)] for name, tags in zip(names, tag_sets, strict=True)]
    rows = _rows(path, source, record, ["id", *keys], cells, places)
    rows.keep(~twice, "mapped as both a point and an outline")
    return rows


def _outline(lines: list[str]) -> shapely.Geometry:
    """The area that ways enclose or, where they don't close, the ways themselves."""
    ways = shapely.multilinestrings(shapely.from_wkb(lines))
    area = shapely.build_area(ways)
    return ways if area.is_empty else area


def _mapped_twice(shapes: np.ndarray, tags: list[dict[str, str]]) -> np.ndarray:
    """Outlines that a node describes too. The node inherits their tags."""
    twice = np.zeros(len(shapes), bool)
    is_node = shapely.get_type_id(shapes) == 0
    nodes, outlines = np.flatnonzero(is_node), np.flatnonzero(~is_node)
    pairs = shapely.STRtree(shapes[nodes]).query(shapes[outlines], "dwithin", _DOORSTEP_DEGREES)
    kinds = [main_tag(one) for one in tags]
    for outline, node in sorted(zip(outlines[pairs[0]], nodes[pairs[1]], strict=True)):
        if kinds[outline] is None or kinds[outline] != kinds[node] or twice[outline]:
            continue
        names = {tags[at].get("name", "").casefold() for at in (outline, node)}
        same_name = len(names) == 1 and "" not in names
        if same_name or ("" in names and shapes[outline].intersects(shapes[node])):
            twice[outline] = True
            tags[node] = tags[outline] | tags[node]
    return twice


def _count_unread(record: Record, reason: str, count: int) -> None:
    record.rows_read += count
    record.drop(reason, count)


def _rows(
    path: Path, source: Source, record: Record, keys: list[str], cells: list, shapes: np.ndarray
) -> Rows:
    columns = zip(*cells, strict=True) if cells else [()] * len(keys)
    table = pa.table([pa.array(column, pa.string()) for column in columns], names=keys)
    return Rows(path.name, table, source, record, datum=WGS84, shapes=shapes)

"""Points of interest and roads from an OpenStreetMap file, of any size, clipped as it is read."""

import math
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import osmium
import shapely
from osmium.filter import EntityFilter, IdFilter, InvertFilter, KeyFilter, TagFilter
from osmium.osm import NODE, NOTHING, RELATION, WAY

from sitescout.config.sources import Source
from sitescout.errors import InputError
from sitescout.sources import limits
from sitescout.sources.coordinates import within
from sitescout.sources.datums import WGS84
from sitescout.sources.layout import text_table
from sitescout.sources.osm_tags import BROAD_KEYS, GROUP_OF, POI_KEYS, main_tag
from sitescout.sources.quality import Record
from sitescout.sources.rows import Rows

Box = tuple[float, ...]
# Osmium's file of node locations, in which unused entries have the id 0.
_LOCATION = np.dtype([("id", "u8"), ("x", "i4"), ("y", "i4")])
_UNITS_PER_DEGREE = 1e7
_LEAST_M_PER_DEGREE = 100_000
_CHUNK_NODES = 1 << 20
# Osmium's set of node ids takes 1.5 GB and a second or two, which only a large file repays.
_MOST_NODES_READ_IN_VAIN = 10_000_000
# A shop's node often sits at its door, just outside the outline: about 20 m.
_DOORSTEP_DEGREES = 0.0002


class _Extract:
    """A file read in two passes, nodes first, so that their order does not matter."""

    def __init__(self, path: Path, box: Box, index_file: Path) -> None:
        self.path, self.box, self.index_file = path, box, index_file
        self.wkb = osmium.geom.WKBFactory()
        self.index = osmium.index.create_map(f"sparse_file_array,{index_file}")
        self.locations = osmium.NodeLocationsForWays(self.index)
        self.locations.ignore_errors()

    def nodes(self, wanted: Any) -> Iterator[tuple[Any, float, float]]:
        """The wanted nodes in the box. Reading them to the end indexes every node on disk."""
        west, south, east, north = self.box
        for node in self.objects(NODE, self.locations, wanted):
            at = node.location
            lon, lat = at.lon_without_check(), at.lat_without_check()
            if west <= lon <= east and south <= lat <= north:
                yield node, lon, lat

    def ways(self, entities: Any, wanted: Any, *, are_many: bool = False) -> Iterator[Any]:
        """The wanted relations, and the wanted ways that may reach the box, located."""
        near, count = _nodes_within(self.index_file, self.box)
        if count and not len(near):
            raise InputError(
                f"{self.path.name} misses the study area; use an extract that covers it"
            )
        filters = [wanted]
        if are_many and count - len(near) > _MOST_NODES_READ_IN_VAIN:
            tracker = osmium.IdTracker()
            for node in near.tolist():
                tracker.add_node(node)
            filters.append(tracker.contains_filter())
        for item in self.objects(entities, *filters, self.locations):
            if not (item.is_way() and self._is_far(item.nodes)):
                yield item

    def _is_far(self, nodes: Any) -> bool:
        """Whether a way starts further from the box than it is long."""
        west, south, east, north = self.box
        try:
            lon, lat = nodes[0].lon, nodes[0].lat
            across = max(west - lon, lon - east) * math.cos(
                math.radians(max(-south, north, abs(lat)))
            )
            away_m = max(across, south - lat, lat - north) * _LEAST_M_PER_DEGREE
            return away_m > 0 and away_m > osmium.geom.haversine_distance(nodes)
        except (osmium.InvalidLocationError, IndexError):
            return False

    def objects(self, entities: Any, *filters: Any) -> Iterator[Any]:
        processor = osmium.FileProcessor(self.path, entities)
        for step in filters:
            processor.with_filter(step)
        return iter(processor)

    def lines(self, way: Any) -> list[str]:
        """Hex WKB of each unbroken run of a way's nodes."""
        try:
            return [self.wkb.create_linestring(way.nodes)]
        except (osmium.InvalidLocationError, RuntimeError):
            runs: list[list[tuple[float, float]]] = [[]]
            for node in way.nodes:
                if node.location.valid():
                    runs[-1].append((node.lon, node.lat))
                else:
                    runs.append([])
            return [shapely.LineString(run).wkb_hex for run in runs if len(set(run)) > 1]


def _nodes_within(index_file: Path, box: Box) -> tuple[np.ndarray, int]:
    """The ids of the nodes in the box, and how many nodes there are in all."""
    near, count = [], 0
    with index_file.open("rb") as stream:
        while len(nodes := np.fromfile(stream, _LOCATION, _CHUNK_NODES)):
            count += int(np.count_nonzero(nodes["id"]))
            lon_lat = nodes["x"] / _UNITS_PER_DEGREE, nodes["y"] / _UNITS_PER_DEGREE
            near.append(nodes["id"][within(lon_lat, box)])
    return np.concatenate(near), count


@contextmanager
def _opened(path: Path, box: Box) -> Iterator[_Extract]:
    limits.check_limit(path.name, path.stat().st_size, limits.MAX_OSM_BYTES, "bytes")
    try:
        with tempfile.TemporaryDirectory() as folder:
            yield _Extract(path, box, Path(folder, "nodes"))
    except RuntimeError as error:
        raise InputError(
            f"{path.name} can't be read as OpenStreetMap data ({error}); download it again"
        ) from None


def read_osm_roads(
    path: Path, source: Source, record: Record, box: Box, tags: Sequence[str] = ()
) -> Rows:
    """A row per highway, or per unbroken piece where an extract lacks some of its nodes."""
    keys = list(dict.fromkeys(["highway", *tags]))
    with _opened(path, box) as extract:
        list(extract.nodes(EntityFilter(NOTHING)))
        ways = extract.ways(WAY, KeyFilter("highway"), are_many=True)
        found = {way.id: (extract.lines(way), list(map(way.tags.get, keys))) for way in ways}
    _count_missing(record, sum(not lines for lines, _ in found.values()))
    pieces = [(line, found[way][1]) for way in sorted(found) for line in found[way][0]]
    shapes = shapely.from_wkb(np.array([line for line, _ in pieces], object))
    table = text_table([values for _, values in pieces], keys)
    return Rows(path.name, table, source, record, datum=WGS84, shapes=shapes)


def read_osm_places(
    path: Path, source: Source, record: Record, box: Box, tags: Sequence[str] = ()
) -> Rows:
    """A row per node, way and multipolygon that is a place, with a column per tag."""
    keys = list(dict.fromkeys([*POI_KEYS, *tags, "name", "brand"]))
    with _opened(path, box) as extract:
        shapes, tags_of = _places(extract, keys, _place_filter(tags))
    _count_missing(record, len(tags_of) - len(shapes))
    names = sorted(shapes)
    places = np.array([shapes[name] for name in names], object)
    tag_sets = [tags_of[name] for name in names]
    twice = _mapped_twice(places, tag_sets)
    cells = [[name, *map(found.get, keys)] for name, found in zip(names, tag_sets, strict=True)]
    rows = Rows(path.name, text_table(cells, ["id", *keys]), source, record, datum=WGS84)
    rows.shapes = places
    rows.keep(~twice, "mapped as both a point and an outline")
    return rows


def _place_filter(named_keys: Sequence[str]) -> InvertFilter:
    """Passes what has a key of places, or a value of a broad key that is one."""
    keys = [key for key in POI_KEYS if key not in BROAD_KEYS or key in named_keys]
    tags = [tag for tag in GROUP_OF if tag[0] in BROAD_KEYS]
    # Filters only chain as "and".
    return InvertFilter(InvertFilter(KeyFilter(*keys)), InvertFilter(TagFilter(*tags)))


def _places(
    extract: _Extract, keys: list[str], wanted: InvertFilter
) -> tuple[dict[str, shapely.Geometry], dict[str, dict[str, str]]]:
    """The shape and the tags of each wanted object, by a name such as way/12."""
    tags_of: dict[str, dict[str, str]] = {}

    def record(kind: str, item: Any) -> str:
        get, name = item.tags.get, f"{kind}/{item.id}"
        tags_of[name] = {key: value for key in keys if (value := get(key))}
        return name

    points = {record("node", node): (lon, lat) for node, lon, lat in extract.nodes(wanted)}
    outlines: dict[str, list[str]] = {}
    members: dict[str, list[int]] = {}
    for item in extract.ways(WAY | RELATION, wanted):
        if item.is_way():
            outlines[record("way", item)] = extract.lines(item)
        elif item.tags.get("type") == "multipolygon":
            members[record("relation", item)] = [m.ref for m in item.members if m.type == "w"]
    if members:
        ids = IdFilter({ref for refs in members.values() for ref in refs})
        ways = {way.id: extract.lines(way) for way in extract.objects(WAY, ids, extract.locations)}
        for name, refs in members.items():
            outlines[name] = [line for ref in refs for line in ways.get(ref, [])]
    shapes = dict(zip(points, shapely.points(np.reshape([*points.values()], (-1, 2))), strict=True))
    outlines = {name: lines for name, lines in outlines.items() if lines}
    return shapes | dict(zip(outlines, _enclosed([*outlines.values()]), strict=True)), tags_of


def _enclosed(outlines: list[list[str]]) -> np.ndarray:
    """The area that each set of ways encloses or, where they don't close, the ways themselves."""
    lines = shapely.from_wkb(np.array([line for lines in outlines for line in lines], object))
    owners = np.repeat(np.arange(len(outlines)), np.array(list(map(len, outlines)), int))
    ways = shapely.multilinestrings(lines, indices=owners) if outlines else lines
    areas = shapely.build_area(ways)
    return np.where(shapely.is_empty(areas), ways, areas)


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


def _count_missing(record: Record, count: int) -> None:
    record.rows_read += count
    record.drop("nodes missing", count)

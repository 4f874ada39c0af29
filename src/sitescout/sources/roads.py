"""Roads, from an OSM extract or any file of lines."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from sitescout.config.sources import RoadSource
from sitescout.errors import InputError
from sitescout.sources.cells import matches
from sitescout.sources.datums import WGS84, box_around
from sitescout.sources.feeds import OpenFeed
from sitescout.sources.files import OSM, filtered, has_suffix, read_rows
from sitescout.sources.placing import LINES, check_not_missed, place_shapes
from sitescout.sources.quality import shape_coverage
from sitescout.sources.rows import Rows
from sitescout.standard import Area

_OSM_MAIN = ("motorway", "trunk", "primary", "secondary", "tertiary")
MAIN_CLASSES = (*_OSM_MAIN, *(f"{name}_link" for name in _OSM_MAIN), "S1100", "S1200")
ROUTING_TAGS = (
    *("oneway", "junction", "maxspeed", "access", "vehicle", "motor_vehicle", "motorcar"),
    *("foot", "service", "bridge", "tunnel", "layer"),
)


def read_roads(feeds: Sequence[OpenFeed[RoadSource]], area: Area) -> pd.DataFrame:
    """`road_class`, `is_main`, `from_osm`, `geometry` and the routing tags that the files have."""
    parts = []
    for feed in feeds:
        roads = pd.concat([_read_file(path, feed, area) for path in feed.paths])
        feed.record.coverage = shape_coverage(roads["geometry"].to_numpy(), area.boundary)
        parts.append(roads)
    check_not_missed(list(feeds), area)
    roads = pd.concat(parts, ignore_index=True)
    if not roads["is_main"].any():
        classes = ", ".join(roads["road_class"].value_counts().index[:15])
        raise InputError(
            f"{feeds[0].record.file}: no road in the area is a main road; list the main classes "
            f"with `main: [...]`, from {classes}"
        )
    return roads


def _read_file(path: Path, feed: OpenFeed[RoadSource], area: Area) -> pd.DataFrame:
    from_osm = has_suffix(path, OSM)
    if from_osm:
        from sitescout.sources.osm import read_osm_roads

        feed.credit_to("osm")
        tags = (*ROUTING_TAGS, *feed.source.where, *feed.source.exclude)
        box = box_around(area.reach, area.crs, WGS84)
        rows = filtered(read_osm_roads(path, feed.source, feed.record, box, tags))
    else:
        rows = read_rows(path, feed.source, feed.record)
    shapes = place_shapes(rows, area, LINES)
    header = _class_column(rows, feed.source)
    if header is None:
        rows.record.note("The roads have no class, so all count as main roads.")
        is_main = np.ones(len(rows), bool)
    else:
        is_main = rows.holds(header, feed.source.main or MAIN_CLASSES)
    roads = pd.DataFrame(
        {"road_class": rows.text(header), "is_main": is_main, "from_osm": from_osm}
    )
    for tag in ROUTING_TAGS:
        if found := rows.find(tag):
            roads[tag] = rows.text(found).replace("", None)
    return roads.assign(geometry=shapes)


def _class_column(rows: Rows, source: RoadSource) -> str | None:
    """By its header, or else the column that holds main classes."""
    if header := rows.role("class"):
        return header
    for header in rows.headers:
        if matches(rows.distinct(header)[1], source.main or MAIN_CLASSES).any():
            rows.record.note(f"Road classes are read from '{header}'.")
            return header
    if source.main and len(rows):
        raise InputError(
            f"{rows.file}: no column holds the `main` classes {', '.join(source.main)}; check "
            "them, or name the column with `columns: {class: HEADER}`"
        )
    return None

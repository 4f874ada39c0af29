"""Bring rows into the city's CRS, and keep those within its reach."""

from pathlib import Path

import numpy as np
import shapely

from sitescout.errors import InputError
from sitescout.sources.coordinates import corners, locate, swapped_error, within
from sitescout.sources.datums import WGS84, box_around, centre_of, project, project_shapes, to_wgs84
from sitescout.sources.feeds import OpenFeed
from sitescout.sources.files import OSM, filtered, has_suffix, read_rows
from sitescout.sources.quality import OUTSIDE
from sitescout.sources.rows import Rows
from sitescout.standard import Area

LINES, POLYGONS = 1, 2
_NAMES = {0: "points", LINES: "lines", POLYGONS: "polygons"}


def read_places(path: Path, feed: OpenFeed, area: Area, tags: tuple[str, ...] = ()) -> Rows:
    """The rows of a file, or an OSM extract's points of interest with these further tags."""
    if not has_suffix(path, OSM):
        return read_rows(path, feed.source, feed.record)
    from sitescout.sources.osm import read_osm_places

    feed.credit_to("osm")
    tags += (*feed.source.where, *feed.source.exclude)
    box = box_around(area.reach, area.crs, WGS84)
    return filtered(read_osm_places(path, feed.source, feed.record, box, tags))


def place_points(rows: Rows, area: Area, *, clip: bool = True) -> None:
    """Leave each row one point, in metres."""
    place(rows, area, clip=clip)
    if rows.shapes is not None:
        centres = shapely.centroid(rows.shapes)
        astray = ~shapely.intersects(rows.shapes, centres)
        centres[astray] = shapely.point_on_surface(rows.shapes[astray])
        rows.xy, rows.shapes = shapely.get_coordinates(centres).T, None


def place_shapes(rows: Rows, area: Area, dimension: int) -> np.ndarray:
    """The whole lines or polygons that touch the reach, in metres."""
    place(rows, area)
    return keep_dimension(rows, dimension)


def place(rows: Rows, area: Area, *, clip: bool = True) -> None:
    datum = locate(rows, area)
    box = box_around(area.reach, area.crs, datum)
    if rows.xy is not None:
        near = within(rows.xy, box)
    else:
        west, south, east, north = shapely.bounds(rows.shapes).T
        near = (east >= box[0]) & (north >= box[1]) & (west <= box[2]) & (south <= box[3])
    if not (clip and near.any()):
        swapped = ~near & within(corners(rows)[::-1], box)
        if swapped.any():
            raise swapped_error(rows, np.argmax(swapped))
    if clip:  # before the costly conversions
        middle = np.median(corners(rows)[:, :: len(rows) // 1000 + 1], axis=1)
        rows.keep(near, OUTSIDE)
    if rows.xy is not None:
        rows.xy = np.array(project(rows.xy[0], rows.xy[1], datum, area.crs))
        rows.keep(np.isfinite(rows.xy).all(axis=0), "too far away to project")
        if clip:
            rows.keep(shapely.intersects_xy(area.reach, *rows.xy), OUTSIDE)
    elif rows.shapes is not None:
        rows.shapes = project_shapes(rows.shapes, datum, area.crs)
        rows.keep(np.isfinite(shapely.bounds(rows.shapes)).all(axis=1), "too far away to project")
        repair(rows)
        if clip:
            rows.keep(shapely.intersects(area.reach, rows.shapes), OUTSIDE)
    if clip and not len(rows):
        lon, lat = to_wgs84(middle[0], middle[1], datum)
        rows.record.note(f"{rows.file} lies round longitude {lon:.3f}, latitude {lat:.3f}.")


def repair(rows: Rows) -> None:
    """Mend polygons that cross or overlap themselves."""
    shapes = np.array(rows.shapes)
    broken = shapely.get_dimensions(shapes) == POLYGONS
    broken[broken] = ~shapely.is_valid(shapes[broken])
    if broken.any():
        shapes[broken] = shapely.make_valid(
            shapes[broken], method="structure", keep_collapsed=False
        )
        rows.shapes = shapes
        rows.record.note(f"Invalid polygons repaired: {broken.sum():,}.")
        rows.keep(~shapely.is_empty(shapes), "polygon with no area")


def keep_dimension(rows: Rows, dimension: int) -> np.ndarray:
    """Only the lines, or only the polygons. An outline drawn as a closed line is a polygon."""
    shapes = shapely.points(corners(rows).T) if rows.shapes is None else rows.shapes.copy()
    if dimension == POLYGONS and not (shapely.get_dimensions(shapes) == POLYGONS).any():
        closed = shapely.is_closed(shapes) & (shapely.get_dimensions(shapes) == LINES)
        shapes[closed] = shapely.build_area(shapely.node(shapes[closed]))
    for at in np.flatnonzero(shapely.get_type_id(shapes) == 7):  # mixed collections
        parts = shapely.get_parts(shapes[at])
        shapes[at] = shapely.union_all(parts[shapely.get_dimensions(parts) == dimension])
    found = shapely.get_dimensions(shapes)
    if len(rows) and not (found == dimension).any():
        raise InputError(
            f"{rows.file} holds {_NAMES.get(found.max(), 'empty shapes')}, but "
            f"`{rows.record.input}` needs {_NAMES[dimension]}; check the file and its `sheet`"
        )
    rows.shapes, rows.xy = shapes, None
    rows.keep((found == dimension) & ~shapely.is_empty(shapes), f"not {_NAMES[dimension]}")
    return rows.shapes


def check_not_missed(feeds: list[OpenFeed], area: Area) -> None:
    """Some of several files may lie elsewhere, but not all of them."""
    records = [feed.record for feed in feeds]
    if any(record.as_dict()["rows_kept"] for record in records):
        return
    lon, lat = centre_of(area.boundary, area.crs)
    record = records[0]
    if OUTSIDE not in record.dropped:
        raise record.nothing_left_error()
    found = " ".join(note for note in record.notes if " lies round " in note)
    raise InputError(
        f"{record.file} misses the study area, which lies round longitude {lon:.3f}, latitude "
        f"{lat:.3f}. {found} Check the file, its `datum` and the boundary".replace("  ", " ")
    )

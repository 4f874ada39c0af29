"""The study area, its metric CRS and its reach."""

from collections.abc import Sequence

import numpy as np
import pyproj
import shapely

from sitescout.config.sources import BoundarySource, Source
from sitescout.errors import InputError
from sitescout.sources.coordinates import corners, locate, swapped_error
from sitescout.sources.datums import WGS84, crs_of, project_shapes
from sitescout.sources.feeds import OpenFeed
from sitescout.sources.files import read_rows
from sitescout.sources.limits import MAX_AREA_SIDE_KM
from sitescout.sources.placing import POLYGONS, keep_dimension, repair
from sitescout.sources.rows import Rows
from sitescout.standard import Area

LEAST_MARGIN_M = 2000
# With no boundary, candidates this far beyond the stores still have data.
CANDIDATES_MARGIN_M = 20_000
# So that the outermost stores are inside their own hull, and one store makes an area.
_HULL_ROOM_M = 10
_STRAY_DEGREES = 10


def read_boundary(
    feeds: Sequence[OpenFeed[Source]],
    *,
    boxes: Sequence[dict] = (),
    from_stores: bool = False,
    crs: str | None = None,
    margin_m: float | None = None,
    catchment_m: float = 0,
) -> Area:
    """The union of the feeds' polygons and the boxes or, `from_stores`, the feeds' hull."""
    parts = [_box(BoundarySource.model_validate(box)) for box in boxes]
    for feed in feeds:
        for path in feed.paths:
            rows = read_rows(path, feed.source, feed.record)
            datum = locate(rows, None)
            if from_stores:
                _check_strays(rows, datum)
                shapes = shapely.points(rows.xy.T) if rows.xy is not None else rows.shapes
            else:
                keep_dimension(rows, POLYGONS)
                repair(rows)
                shapes = rows.shapes
            parts.append((np.asarray(shapes), datum))
        feed.record.coverage = 1.0
    in_degrees = np.concatenate([project_shapes(*part, crs_of(WGS84)) for part in parts])
    metric = _metric_crs(in_degrees, crs)
    shapes = np.concatenate([project_shapes(*part, metric) for part in parts])
    _check_size(shapes)
    if from_stores:
        boundary = shapely.geometrycollections(shapes).convex_hull.buffer(_HULL_ROOM_M, quad_segs=2)
    else:
        boundary = shapely.union_all(shapely.make_valid(shapes, method="structure"))
    if not boundary.area:
        raise InputError("the boundary has no area; check its polygons")
    if margin_m is None:
        west, south, east, north = boundary.bounds
        margin_m = max(LEAST_MARGIN_M, min(east - west, north - south) / 10, catchment_m)
        margin_m += CANDIDATES_MARGIN_M * from_stores
    # Detail far finer than the margin only slows the buffer, and every test against it.
    reach = boundary.simplify(margin_m / 200).buffer(margin_m) if margin_m else boundary
    shapely.prepare([boundary, reach])
    return Area(metric, boundary, reach)


def _box(source: BoundarySource) -> tuple[np.ndarray, str]:
    west, south, east, north = source.bbox or (0, 0, 0, 0)
    datum = source.datum or WGS84
    if crs_of(datum).is_geographic and (max(-west, east) > 180 or max(-south, north) > 90):
        raise InputError(
            f"`bbox` {[west, south, east, north]} is not west, south, east and north in degrees; "
            "put longitudes first, or name a projected CRS with `datum`"
        )
    # Its sides are straight in degrees, so curved in metres.
    box = shapely.box(west, south, east, north).segmentize(max(east - west, north - south) / 32)
    return np.array([box]), datum


def _check_strays(rows: Rows, datum: str) -> None:
    """One mistyped store would stretch the area over half the globe."""
    if not crs_of(datum).is_geographic:
        return
    xy = corners(rows)
    middle = np.quantile(xy, 0.5, axis=1, method="nearest")[:, None]
    away = np.hypot(*(xy - middle))
    far = np.argmax(away)
    if away[far] < max(_STRAY_DEGREES, 5 * np.quantile(away, 0.75, method="lower")):
        return
    if np.hypot(*(xy[::-1] - middle))[far] < _STRAY_DEGREES:
        raise swapped_error(rows, far)
    raise InputError(
        f"{rows.where(far)}: longitude {xy[0, far]:g}, latitude {xy[1, far]:g} is far from the "
        "other stores; check its signs, leave it out with `exclude`, or give a `boundary`"
    )


def _metric_crs(shapes: np.ndarray, chosen: str | None) -> pyproj.CRS:
    if chosen:
        crs = crs_of(chosen)
        if not crs.is_projected or crs.axis_info[0].unit_name != "metre":
            raise InputError(
                f"`crs` {chosen} is not in metres; choose one that is, or leave it out"
            )
    lon, lat = shapely.get_coordinates(shapes).T
    lon = lon % 360 if np.ptp(lon) > 180 else lon  # across the date line
    centre_lon, centre_lat = (lon.min() + lon.max()) / 2, (lat.min() + lat.max()) / 2
    if not chosen:
        zone = int((centre_lon + 180) // 6) % 60 + 1
        return pyproj.CRS((32600 if centre_lat >= 0 else 32700) + zone)
    factors = pyproj.Proj(crs).get_factors(centre_lon, centre_lat)
    if not abs(factors.areal_scale - 1) < 0.05:
        raise InputError(
            f"`crs` {chosen} distorts areas here by a factor of {factors.areal_scale:.2f}; choose "
            "a local one, or leave it out to use the UTM zone"
        )
    return crs


def _check_size(shapes: np.ndarray) -> None:
    west, south, east, north = shapely.total_bounds(shapes)
    side_km = max(east - west, north - south) / 1000
    if not side_km <= MAX_AREA_SIDE_KM:
        raise InputError(
            f"the study area is {side_km:,.0f} km across, past the limit of {MAX_AREA_SIDE_KM:,} "
            "km; choose a part of it with `where`, or make each region a city of its own"
        )

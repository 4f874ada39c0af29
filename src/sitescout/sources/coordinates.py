"""Find where a file's rows are, and in which datum."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely

from sitescout.errors import InputError
from sitescout.sources.cells import as_text, fits
from sitescout.sources.datums import (
    GCJ02,
    WGS84,
    Pair,
    box_around,
    crs_of,
    datum_label,
    datum_name,
    in_mainland_china,
)
from sitescout.sources.headers import PLACE_ROLES, headers_for, plain
from sitescout.sources.numbers import as_coordinates
from sitescout.sources.rows import Rows
from sitescout.standard import Area

NO_COORDINATES = "no coordinates"
# A few bad rows in a long file are dropped and counted; more are a mistake to fix.
_TOLERATED_SHARE = 0.01
_SAMPLE = 2000
_TOTAL = r"(?i)(grand |sub)?totals?\b.*|sum(me)?:?|gesamt.*|[合总小共]计.*"
_PAIR = r"^[(\[]?\s*(?P<a>[^;,\s]+)\s*[;,\s]\s*(?P<b>[^;,\s)\]]+)\s*[)\]]?$"
_PAIR_WITH_COMMAS = r"^[(\[]?\s*(?P<a>-?\d+,\d+)\s*[;,\s]\s*(?P<b>-?\d+,\d+)\s*[)\]]?$"


def locate(rows: Rows, area: Area | None) -> str:
    """Give the rows `xy` or `shapes`, drop those with neither, and return their datum."""
    datum = find_places(rows, area)
    if not _stated_datum(rows) and lie_in_mainland_china(rows, datum):
        _check_declared_datum(rows)
    rows.record.datum = datum_label(datum)
    return datum


def lie_in_mainland_china(rows: Rows, datum: str) -> bool:
    """Whether these are degrees where maps are shifted. Asked of rows that have their places."""
    lon, lat = corners(rows)[:, :: max(len(rows) // _SAMPLE, 1)]
    return crs_of(datum).is_geographic and bool(in_mainland_china(lon, lat).mean() >= 0.1)


def find_places(rows: Rows, area: Area | None) -> str:
    """As `locate`, but with no regard to China's shifted datums."""
    datum = datum_name(_stated_datum(rows) or rows.datum or WGS84)
    in_degrees = crs_of(datum).is_geographic
    roles = rows.source.columns.keys() & set(PLACE_ROLES)
    if roles or (rows.xy is None and rows.shapes is None):
        rows.xy = rows.shapes = None
        _from_columns(rows, area, datum)
    if rows.shapes is not None:
        rows.keep(~shapely.is_missing(rows.shapes) & ~shapely.is_empty(rows.shapes), NO_COORDINATES)
        if (shapely.get_dimensions(rows.shapes) == 0).all():
            if (several := shapely.get_num_coordinates(rows.shapes) > 1).any():
                raise InputError(
                    f"{rows.where(np.argmax(several))} holds several points; give each its own row"
                )
            rows.xy, rows.shapes = shapely.get_coordinates(rows.shapes).T, None
    if rows.xy is not None:
        _drop_unplaced(rows, rows.xy)
    if not len(rows):
        raise rows.record.nothing_left_error()
    if in_degrees:
        _check_degrees(rows)
    elif np.abs(corners(rows)).max() <= 180:
        raise InputError(
            f"{rows.file} holds degrees, but its CRS {datum:.40} is projected; set `datum: wgs84`"
        )
    return datum


def _stated_datum(rows: Rows) -> str | None:
    return rows.source.datum or (GCJ02 if rows.source.source == "amap" else None)


def corners(rows: Rows) -> np.ndarray:
    """(2, n): each row's point, or the south-west corner of its shape."""
    return shapely.bounds(rows.shapes)[:, :2].T if rows.xy is None else rows.xy


def within(xy: np.ndarray | Pair, box: tuple[float, ...]) -> np.ndarray:
    west, south, east, north = box
    return (xy[0] >= west) & (xy[0] <= east) & (xy[1] >= south) & (xy[1] <= north)


def swapped_error(rows: Rows, position: int | np.integer) -> InputError:
    x, y = corners(rows)[:, position]
    fix = "swap them in the file"
    if len(rows.place_columns) == 2:
        lon, lat = rows.place_columns
        fix += f" or, if all rows are so, set `columns: {{lon: {lat}, lat: {lon}}}`"
    return InputError(
        f"{rows.where(position)}: longitude {x:.10g} and latitude {y:.10g} look swapped; {fix}"
    )


def _from_columns(rows: Rows, area: Area | None, datum: str) -> None:
    named = rows.source.columns.keys()
    single = [role for role in ("wkt", "location", "lat_lon") if role in named]
    lon = lat = None
    if not single:
        projected = not crs_of(datum).is_geographic
        lon, lat = (rows.role(role, projected=projected) for role in ("lon", "lat"))
    wkt = None if lon and lat and "lon" in named else _wkt_column(rows)
    # Beside an outline, lon and lat are only its centre.
    if lon and lat and not (wkt and "POINT" not in _first_text(rows, wkt).upper()):
        rows.place_columns = [lon, lat]
        rows.xy = np.array([as_coordinates(rows.values(header)) for header in (lon, lat)])
        return
    if wkt and single in ([], ["wkt"]):
        rows.place_columns = [wkt]
        texts = rows.text(wkt).str.replace(r"^SRID=\d+;", "", regex=True).to_numpy(object)
        rows.shapes = shapely.from_wkt(texts, on_invalid="ignore")
        _drop_totals(rows, corners(rows))
        given = (rows.text(wkt) != "").to_numpy(bool)
        _drop_bad(rows, shapely.is_missing(rows.shapes) & given, "is not WKT")
        return
    for role in single or ["lat_lon", "location"]:
        headers = [rows.role(role)] if single else headers_for(role, rows.headers)
        for header in filter(None, headers):
            pair = _split_pairs(as_text(rows.values(header)))
            if np.isfinite(pair).all(axis=0).any():
                lat_first = role == "lat_lon" or (
                    not single and _lat_first(rows, header, pair, area, datum)
                )
                rows.place_columns, rows.xy = [header], pair[::-1] if lat_first else pair
                return
    raise _no_coordinates_error(rows, lon or lat)


def _first_text(rows: Rows, header: str) -> str:
    return next(filter(None, rows.text(header, np.arange(min(len(rows), 50)))), "")


def _wkt_column(rows: Rows) -> str | None:
    if "wkt" in rows.source.columns:
        return rows.role("wkt")
    wkt = re.compile(r"(SRID=\d+;)?(MULTI)?(POINT|LINESTRING|POLYGON) ?[ZM]* ?\(", re.IGNORECASE)
    found = [header for header in rows.headers if wkt.match(_first_text(rows, header))]
    found = headers_for("wkt", found) or found
    if len(found) > 1:
        raise InputError(
            f"{rows.file}: both '{found[0]}' and '{found[1]}' hold geometry; choose with "
            "`columns: {wkt: HEADER}`"
        )
    return next(iter(found), None)


def _split_pairs(texts: pa.ChunkedArray) -> np.ndarray:
    parts = pc.extract_regex(texts, _PAIR)
    if parts.null_count:
        parts = pc.coalesce(parts, pc.extract_regex(texts, _PAIR_WITH_COMMAS))
    pair = np.array([as_coordinates(pc.struct_field(parts, name)) for name in "ab"])
    return np.where(np.isnan(pair) & fits(texts, r"\d"), np.inf, pair)


def _lat_first(rows: Rows, header: str, pair: np.ndarray, area: Area | None, datum: str) -> bool:
    """Amap writes "lon,lat" and Google "lat,lon", both under the header `location`."""
    first, second = np.median(np.abs(pair[:, np.isfinite(pair).all(axis=0)]), axis=1)
    if max(first, second) > 90:
        return bool(first <= 90)
    if area is not None:
        box = box_around(area.reach, area.crs, datum)
        return bool(within(pair[::-1], box).sum() > within(pair, box).sum())
    if plain(header).startswith(("lon", "lng", "经")):
        return False
    raise InputError(
        f"{rows.file}: '{header}' could hold lon,lat or lat,lon; set "
        f"`columns: {{location: {header}}}` for the first, or `{{lat_lon: {header}}}`"
    )


def _no_coordinates_error(rows: Rows, lone: str | None) -> InputError:
    if lone:
        return InputError(
            f"{rows.file} has '{lone}' but not the other coordinate among "
            f"{', '.join(rows.headers[:30])}; name both with "
            "`columns: {lon: HEADER, lat: HEADER}`"
        )
    addresses = headers_for("address", rows.headers)
    if addresses := addresses or [h for h in rows.headers if re.search("address|地址", h.lower())]:
        return InputError(
            f"{rows.file} has addresses ('{addresses[0]}') but no coordinates; geocode them, and "
            "add the columns lon and lat"
        )
    return InputError(
        f"{rows.file} has no coordinates among its columns ({', '.join(rows.headers[:30]):.400}); "
        "add lon and lat, or name them with `columns: {lon: HEADER, lat: HEADER}`"
    )


def _drop_unplaced(rows: Rows, xy: np.ndarray) -> None:
    if rows.place_columns:
        _drop_totals(rows, xy)
        unreadable = np.isinf(corners(rows)).any(axis=0)
        if unreadable.any():  # files pasted together repeat their header
            first = rows.place_columns[0]
            rows.keep((rows.text(first) != first).to_numpy(bool), "repeated header")
    _drop_bad(rows, np.isinf(corners(rows)).any(axis=0), "is not a coordinate")
    x, y = corners(rows)
    rows.keep(~(np.isnan(x + y) | ((x == 0) & (y == 0))), NO_COORDINATES)


def _drop_totals(rows: Rows, xy: np.ndarray) -> None:
    """A last row that sums the others' places, or is labelled and has their mean or none."""
    is_total = np.zeros(len(rows), bool)
    for position in range(max(len(rows) - 5, 1), len(rows)):
        cells = rows.table.slice(rows.at[position], 1).to_pylist()[0].values()
        labelled = any(re.fullmatch(_TOTAL, str(cell).strip()) for cell in cells)
        place, others = xy[:, position], xy[:, :position]
        known = np.isfinite(others)
        total, count = others.sum(axis=1, where=known), known.sum(axis=1).max()
        is_sum = count > 1 and np.allclose(place, total, rtol=1e-4)
        is_mean = count > 1 and np.allclose(place, total / count, rtol=1e-6)
        is_total[position] = is_sum or (labelled and (is_mean or not np.isfinite(place).all()))
    rows.keep(~is_total, "totals row")


def _drop_bad(rows: Rows, bad: np.ndarray, problem: str, fix: str = "correct it") -> None:
    if not bad.any():
        return
    first = np.argmax(bad)
    cells = [rows.table[header][int(rows.at[first])] for header in rows.place_columns]
    value = ", ".join(map(str, cells or corners(rows)[:, first]))
    columns = f" in {' and '.join(map(repr, rows.place_columns))}" if cells else ""
    message = f"{rows.where(first)}: '{value:.60}'{columns} {problem}"
    if bad.mean() > _TOLERATED_SHARE:
        raise InputError(f"{message}; {fix}")
    rows.record.note(f"{message}.")
    rows.keep(~bad, "bad coordinates")


def _check_degrees(rows: Rows) -> None:
    x, y = np.abs(corners(rows))
    bad = (x > 180) | (y > 90)
    if bad.mean() > _TOLERATED_SHARE and (x[bad] <= 90).all() and (y[bad] <= 180).all():
        raise swapped_error(rows, np.argmax(bad))
    fix = "correct it"
    if bad.mean() > 0.5:
        fix = "if the numbers are projected, name their CRS, such as `datum: EPSG:28355`"
    _drop_bad(rows, bad, "is not a longitude and a latitude", fix)


def _check_declared_datum(rows: Rows) -> None:
    if rows.record.source in ("osm", "overture"):
        return
    # A boundary only chooses the area: it sets no place against another. Amap's have an `adcode`.
    is_boundary = rows.record.input == "boundary" and rows.shapes is not None
    if rows.datum is None and not (is_boundary and "adcode" not in rows.headers):
        raise InputError(
            f"{rows.file} is in mainland China and states no datum; a wrong guess would move every "
            "point by about 500 m. Set `datum: gcj02` (Amap, Tencent, Dianping), `datum: bd09` "
            "(Baidu, Lianjia) or `datum: wgs84` (GPS, OpenStreetMap)"
        )
    rows.record.note(
        "Read as true coordinates. If the file is from a Chinese map, and so in GCJ-02 or BD-09, "
        "set `datum`."
    )

"""Layers of points, lines or polygons, with the columns that their config names."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import shapely

from sitescout.config.base import listed, nearest_name
from sitescout.config.sources import Join, LayerSource
from sitescout.errors import InputError
from sitescout.sources.cells import comparable
from sitescout.sources.feeds import OpenFeed
from sitescout.sources.files import RASTERS, archive_members, has_suffix, read_rows
from sitescout.sources.numbers import NotNumbersError, read_numbers
from sitescout.sources.placing import (
    POLYGONS,
    check_not_missed,
    keep_dimension,
    place,
    place_points,
)
from sitescout.sources.quality import Record, hull_coverage, shape_coverage
from sitescout.sources.rows import Rows
from sitescout.standard import XY, Area

# The US Census Bureau's codes for a value that is missing or withheld.
CENSUS_MISSING = [-111_111_111 * digit for digit in (2, 3, 5, 6, 8, 9)]


def holds_rasters(feeds: Sequence[OpenFeed[LayerSource]]) -> bool:
    found = {_is_raster(path) for feed in feeds for path in feed.paths}
    if len(found) > 1:
        raise InputError(f"`{feeds[0].record.input}` mixes rasters and other files; make it two")
    return found.pop()


def _is_raster(path: Path) -> bool:
    names = archive_members(path) if has_suffix(path, (".zip",)) else [path.name]
    # GHSL's archives hold a shapefile of tiles beside the raster.
    return any(has_suffix(name, RASTERS) for name in names)


def read_vector_layer(feeds: Sequence[OpenFeed[LayerSource]], area: Area) -> pd.DataFrame:
    """The named columns, and `x_m` and `y_m` for points or else `geometry`."""
    parts = [_read_file(path, feed, area) for feed in feeds for path in feed.paths]
    check_not_missed(list(feeds), area)
    parts = [part for part in parts if len(part)]
    kinds = {shapely.get_dimensions(p["geometry"].iloc[0]) if "geometry" in p else 0 for p in parts}
    if len(kinds) > 1:
        raise InputError(f"`{feeds[0].record.input}` mixes points, lines or polygons; split it")
    return pd.concat(parts, ignore_index=True)


def _read_file(path: Path, feed: OpenFeed[LayerSource], area: Area) -> pd.DataFrame:
    source = feed.source
    rows = read_rows(path, source, feed.record)
    (place_points if source.krige else place)(rows, area)
    if not len(rows):
        return pd.DataFrame()
    dimension = 0
    if rows.shapes is not None:
        dimension = shapely.get_dimensions(rows.shapes).max()
        if dimension:
            keep_dimension(rows, dimension)
        else:
            rows.xy, rows.shapes = shapely.get_coordinates(shapely.centroid(rows.shapes)).T, None
    tables = [(rows, np.arange(len(rows)))]
    if source.join:
        tables.insert(0, _joined(rows, source.join, feed.companions["join"][0]))
    values = pd.DataFrame(_named_columns(tables, source), index=range(len(rows)))
    if dimension == POLYGONS and not (source.sum or source.mean or source.by):
        numeric = [header for table, _ in tables for header in _numeric_headers(table)]
        raise InputError(
            f"{rows.file} holds polygons: say which columns are counts with `sum: [...]`, and "
            f"which are rates with `mean: [...]`; its numbers are "
            f"{', '.join(numeric[:40]) or 'none'}"
        )
    if source.krige:
        known = values[source.krige].notna().to_numpy()
        rows.keep(known, f"no value in '{source.krige}'")
        values = values[known]
    if rows.xy is not None:
        feed.record.coverage = hull_coverage(rows.xy[0], rows.xy[1], area.boundary)
        return values.assign(**dict(zip(XY, rows.xy, strict=True)))
    shapes = np.asarray(rows.shapes)
    has_value = values.notna().any(axis=1).to_numpy() | values.columns.empty
    feed.record.coverage = shape_coverage(shapes[has_value], area.boundary)
    return values.assign(geometry=shapes)


def _joined(rows: Rows, join: Join, path: Path) -> tuple[Rows, np.ndarray]:
    """The table, and for each of the layer's rows its position in it, or -1."""
    table = read_rows(path, join, Record(rows.record.input, path.name))
    own = rows.text(rows.column(join.to or join.id, "join: to")).map(_join_key)
    keys = table.text(table.column(join.id, "join: id")).map(_join_key)
    used = (keys.isin(set(own)) & (keys != "")).to_numpy(bool)
    if not used.any():
        raise InputError(
            f"no '{join.id}' in {table.file} (such as '{''.join(keys[:1])}') matches one in "
            f"{rows.file} (such as '{own.iloc[0]}'); check `join: id` and `join: to`"
        )
    table.keep(used, "matches nothing")
    index = pd.Index(keys[used])
    if not index.is_unique:
        again = np.argmax(index.duplicated())
        raise InputError(
            f"{table.where(again)}: '{index[again]}' in '{join.id}' is repeated; choose one row "
            "for each with the join's `where`"
        )
    positions = index.get_indexer(own)
    rows.record.note(
        f"Joined {len(table):,} of the {table.record.rows_read:,} rows of {table.file}. "
        f"Left with no values: {(positions < 0).sum():,}."
    )
    return table, positions


def _join_key(text: str) -> str:
    # The Census Bureau's downloads write a tract as 1400000US19001960100.
    return comparable(text[9:] if text[7:9] == "US" and text[:7].isdigit() else text)


def _named_columns(tables: list[tuple[Rows, np.ndarray]], source: LayerSource) -> dict:
    columns = {}
    for key in ("krige", "sum", "mean", "weight", "by"):
        for name in filter(None, listed(getattr(source, key))):
            table, positions, header = _resolve(name, key, tables)
            if key == "by":
                text = table.text(header).replace("", None)
                columns[name] = text.reindex(positions).reset_index(drop=True)
            else:
                columns[name] = _numbers(table, header, positions)
    return columns


def _resolve(
    name: str, key: str, tables: list[tuple[Rows, np.ndarray]]
) -> tuple[Rows, np.ndarray, str]:
    """The first table that has the named column, its positions, and the column's header."""
    for table, positions in tables:
        if header := table.find(name):
            return table, positions, header
    headers = [header for table, _ in tables for header in table.headers]
    raise InputError(
        f"{' and '.join(table.file for table, _ in tables)}: there is no column of values "
        f"'{name}', which `{key}` names; {nearest_name(name, headers)}"
    )


def _numeric_headers(rows: Rows) -> list[str]:
    skipped = {*rows.place_columns, *XY, rows.find(getattr(rows.source, "id", None) or "")}
    found = []
    for header in rows.headers:
        with suppress(NotNumbersError):
            if header not in skipped and np.isfinite(read_numbers(rows, header)).any():
                found.append(header)
    return found


def _numbers(table: Rows, header: str, positions: np.ndarray) -> np.ndarray:
    numbers = np.append(read_numbers(table, header), np.nan)[positions]
    numbers[np.isin(numbers, CENSUS_MISSING)] = np.nan
    if np.isnan(numbers).all():
        raise InputError(
            f"{table.file}: '{header}' has no value in the area; choose another column"
        )
    return numbers

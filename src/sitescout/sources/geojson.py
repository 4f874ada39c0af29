"""GeoJSON, and lists of JSON records such as Amap's replies."""

import gc
import json
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import shapely
import shapely.geometry

from sitescout.config.sources import Source
from sitescout.errors import InputError
from sitescout.sources.cells import cell_text
from sitescout.sources.encoding import detect_encoding
from sitescout.sources.quality import Record
from sitescout.sources.rows import Rows

Json = dict[str, Any]


@contextmanager
def _no_garbage_collection() -> Iterator[None]:
    """It would search the growing tree again and again."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@_no_garbage_collection()
def read_json(data: bytes, file: str, source: Source, record: Record) -> Rows:
    record.encoding = source.encoding or detect_encoding(data, file)
    try:
        document = json.loads(data.decode(record.encoding).removeprefix("\ufeff"))
    except (ValueError, LookupError, RecursionError) as error:
        raise InputError(
            f"{file} can't be read as JSON in {record.encoding} ({error}); export it again"
        ) from None
    items = _items(document, file)
    if not any("geometry" in item for item in items):
        return Rows(file, _table(items), source, record)
    cells = [_dict(item.get("properties")) for item in items]
    for item, row in zip(items, cells, strict=True):
        if "id" in item:
            row.setdefault("id", item["id"])
    rows = Rows(file, _table(cells), source, record, datum=_declared_crs(document))
    _set_geometry(rows, [item.get("geometry") for item in items])
    return rows


def _dict(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def _items(document: Any, file: str) -> list[Json]:
    """The features, or the document's one list of records."""
    keys = _dict(document).keys()
    if "geometry" in keys:
        return [document]
    if "type" in keys and keys & {"coordinates", "geometries"}:
        return [{"geometry": document}]
    values = [document["features"]] if "features" in keys else _dict(document).values()
    lists = [value for value in values or [document] if isinstance(value, list)]
    lists = [items for items in lists if set(map(type, items)) <= {dict}]
    if not lists or sum(map(bool, lists)) > 1:
        raise InputError(f"{file} is neither GeoJSON nor a list of records; export it as GeoJSON")
    return max(lists, key=len)


def _declared_crs(document: Any) -> str | None:
    """None for WGS84, which GeoJSON claims whatever its true datum."""
    name = _dict(_dict(_dict(document).get("crs")).get("properties")).get("name")
    return None if name is None or str(name).endswith(("CRS84", ":4326")) else str(name)


def _table(records: list[Json]) -> pa.Table:
    return pa.table(_columns(records, "") or {"": pa.nulls(len(records), pa.string())})


def _columns(records: list[Json], prefix: str) -> dict[str, pa.Array]:
    """Nested fields become columns such as `names.primary`."""
    columns: dict[str, pa.Array] = {}
    for key in dict.fromkeys(chain.from_iterable(records)):
        # Amap writes [] for an empty field of any type.
        values = [None if (value := record.get(key)) == [] else value for record in records]
        if dict in set(map(type, values)):
            columns |= _columns(list(map(_dict, values)), f"{prefix}{key}.")
            continue
        try:
            columns[prefix + key] = pa.array(values)
        except (pa.ArrowException, OverflowError):  # numbers and text in one column
            columns[prefix + key] = pa.array(map(cell_text, values), pa.string())
    return columns


def _set_geometry(rows: Rows, geometries: list[Any]) -> None:
    at = 0
    try:
        if all(_dict(one).get("type") == "Point" and one["coordinates"] for one in geometries):
            rows.xy = np.array([one["coordinates"][:2] for one in geometries], float).T
            return
        rows.shapes = np.full(len(geometries), None)
        for at, geometry in enumerate(geometries):
            rows.shapes[at] = shapely.geometry.shape(geometry) if geometry else None
    except (ValueError, TypeError, LookupError, AttributeError, shapely.errors.ShapelyError):
        where = rows.where(at) if rows.shapes is not None else rows.file
        raise InputError(f"{where}: a geometry is not GeoJSON; export the file again") from None

"""The one reader: any file that holds rows."""

import bz2
import gzip
import lzma
import zipfile
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from sitescout.config.base import nearest_name
from sitescout.config.sources import Source
from sitescout.errors import InputError
from sitescout.sources import limits
from sitescout.sources.layout import empty_error
from sitescout.sources.quality import Record
from sitescout.sources.rows import Rows

JSON = (".geojson", ".json")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
GEOFILES = (".gpkg", ".shp", ".fgb", ".kml", ".kmz", ".gdb", ".dbf")
PARQUET = (".parquet", ".geoparquet", ".pq")
OSM = (".pbf", ".osm", ".osm.gz", ".osm.bz2", ".osm.xml", ".opl")
RASTERS = (".tif", ".tiff", ".tif.gz", ".tgz", ".tar.gz", ".tar")
_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
# Text longer than this is measured to its end before it is held in memory.
_UNMEASURED_BYTES = 1 << 28
_CHUNK_BYTES = 1 << 24


def has_suffix(path: Path | str, suffixes: tuple[str, ...]) -> bool:
    return str(path).lower().endswith(suffixes)


def read_rows(path: Path, source: Source, record: Record) -> Rows:
    """A file's rows that pass the source's `where` and `exclude`."""
    try:
        rows = _read_any(path, source, record)
    except (OSError, EOFError, zipfile.BadZipFile, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"{path.name} can't be read ({error}); copy or export it again") from None
    if not len(rows):
        raise empty_error(path.name)
    return filtered(rows)


def filtered(rows: Rows) -> Rows:
    rows.keep(rows.chosen(rows.source.where, {}), "not chosen by `where`")
    rows.keep(rows.chosen({}, rows.source.exclude), "left out by `exclude`")
    return rows


def archive_members(path: Path) -> dict[str, int]:
    """The unpacked size of each file in a zip archive, without those that macOS adds."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
    except zipfile.BadZipFile:
        raise InputError(f"{path.name} is not a whole zip archive; copy it again") from None
    return {
        member.filename: member.file_size
        for member in members
        if not member.is_dir() and not PurePosixPath(member.filename).name.startswith(".")
    }


def _read_any(path: Path, source: Source, record: Record) -> Rows:
    if has_suffix(path, OSM + RASTERS):
        kind = "an OpenStreetMap extract" if has_suffix(path, OSM) else "a raster"
        raise InputError(
            f"{path.name} is {kind}, which can't serve as `{record.input}`; "
            "give a table, GeoJSON, a GeoPackage or a shapefile"
        )
    # Each reader is imported where it is used, as a job needs only one.
    if has_suffix(path, PARQUET):
        from sitescout.sources.geofiles import read_parquet

        return read_parquet(path, source, record)
    if has_suffix(path, WORKBOOKS):
        from sitescout.sources.workbooks import read_workbook

        return read_workbook(path, source, record)
    if has_suffix(path, GEOFILES):
        return _read_geofile(path, "", path.stat().st_size, source, record)
    if has_suffix(path, (".zip",)):
        return _read_archive(path, source, record)
    opener = _OPENERS.get(path.suffix.lower())
    with (opener or open)(path, "rb") as stream:
        name = path.stem if opener else path.name
        return _read_text(stream, name, path.stat().st_size, path.name, source, record)


def _read_geofile(path: Path, member: str, size: int, source: Source, record: Record) -> Rows:
    from sitescout.sources.geofiles import read_geofile

    limits.check_limit(path.name, size, limits.MAX_GEOFILE_BYTES, "bytes")
    return read_geofile(path, source, record, member)


def _read_text(
    stream: IO[bytes], name: str, least_size: int, file: str, source: Source, record: Record
) -> Rows:
    """`name` is the unpacked file's, and `file` the one that the user knows."""
    from sitescout.sources.delimited import read_delimited
    from sitescout.sources.geojson import read_json

    is_json = has_suffix(name, JSON)
    most_bytes = limits.MAX_JSON_BYTES if is_json else limits.MAX_TEXT_BYTES
    limits.check_limit(file, least_size, most_bytes, "bytes")
    chunks, size, lines = [], 0, 0
    for chunk in iter(partial(stream.read, _CHUNK_BYTES), b""):
        size, lines = size + len(chunk), lines + (0 if is_json else chunk.count(b"\n"))
        limits.check_limit(file, size, most_bytes, "bytes unpacked")
        limits.check_limit(file, lines, limits.MAX_ROWS, "rows")
        chunks.append(chunk if size <= _UNMEASURED_BYTES else b"")
    if size > _UNMEASURED_BYTES:
        chunks.clear()
        stream.seek(0)
        chunks.append(stream.read())
    data = b"".join(chunks)
    del chunks
    return (read_json if is_json else read_delimited)(data, file, source, record)


def _read_archive(path: Path, source: Source, record: Record) -> Rows:
    sizes = archive_members(path)
    groups = ((".shp", ".gpkg", ".geojson", ".fgb", ".kml"), (".csv", ".tsv"), (".json", ".txt"))
    names = next(filter(None, ([n for n in sizes if has_suffix(n, g)] for g in groups)), [])
    if len(names) > 1 and source.sheet:
        stems = {PurePosixPath(name).stem: name for name in names}
        if source.sheet not in (*stems, *names):
            hint = nearest_name(source.sheet, list(stems))
            raise InputError(f"{path.name} holds no '{source.sheet}'; {hint}")
        names = [stems.get(source.sheet, source.sheet)]
    if not names:
        raise InputError(f"{path.name} holds no shapefile, GeoJSON, GeoPackage or CSV; unpack it")
    if len(names) > 1:
        raise InputError(f"{path.name} holds {', '.join(names[:20])}; choose one with `sheet`")
    name = names[0]
    if has_suffix(name, GEOFILES):
        return _read_geofile(path, name, sizes[name], source, record)
    with zipfile.ZipFile(path) as archive:
        if archive.getinfo(name).flag_bits & 1:
            raise InputError(f"{path.name} has a password; unpack it")
        with archive.open(name) as stream:
            return _read_text(stream, name, sizes[name], path.name, source, record)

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
from sitescout.sources.geofiles import read_geofile, read_parquet
from sitescout.sources.quality import Record
from sitescout.sources.rows import Rows
from sitescout.sources.spreadsheets import read_text, read_workbook

TEXT = (".csv", ".tsv", ".txt")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
GEOFILES = (".geojson", ".json", ".geojsonl", ".topojson", ".gpkg", ".shp", ".fgb", ".kml")
GEOFILES += (".kmz", ".gdb", ".dbf")  # type: ignore[assignment]
PARQUET = (".parquet", ".geoparquet", ".pq")
OSM = (".pbf", ".osm", ".osm.gz", ".osm.bz2", ".osm.xml", ".opl")
RASTERS = (".tif", ".tiff", ".tif.gz", ".tgz", ".tar.gz", ".tar")
_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
# Text that shrinks more than this is measured before it is held in memory.
_LIKELY_COMPRESSION = 20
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
        raise InputError(f"{path.name} has no rows; it needs a header and at least one row")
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
    if has_suffix(path, PARQUET):
        return read_parquet(path, source, record)
    if has_suffix(path, WORKBOOKS):
        return read_workbook(path, source, record)
    if has_suffix(path, GEOFILES):
        limits.check_limit(path.name, path.stat().st_size, limits.MAX_GEOFILE_BYTES, "bytes")
        return read_geofile(path, source, record)
    if has_suffix(path, (".zip",)):
        return _read_archive(path, source, record)
    limits.check_limit(path.name, path.stat().st_size, limits.MAX_TEXT_BYTES, "bytes")
    opener = _OPENERS.get(path.suffix.lower())
    data = _unpacked(partial(opener, path), path) if opener else path.read_bytes()
    return read_text(data, path.name, source, record)


def _unpacked(opener: Callable[[], IO[bytes]], path: Path) -> bytes:
    likely = min(
        _LIKELY_COMPRESSION * path.stat().st_size + _CHUNK_BYTES, limits.MAX_TEXT_BYTES // 4
    )
    with opener() as stream:
        data = stream.read(likely)
        size = len(data)
        while chunk := stream.read(_CHUNK_BYTES):
            size += len(chunk)
            limits.check_limit(path.name, size, limits.MAX_TEXT_BYTES, "bytes unpacked")
        if size == len(data):
            return data
        stream.seek(0)
        return stream.read()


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
    is_text = has_suffix(names[0], TEXT)
    limit = limits.MAX_TEXT_BYTES if is_text else limits.MAX_GEOFILE_BYTES
    limits.check_limit(path.name, sizes[names[0]], limit, "bytes unpacked")
    if not is_text:
        return read_geofile(path, source, record, names[0])
    with zipfile.ZipFile(path) as archive:
        if archive.getinfo(names[0]).flag_bits & 1:
            raise InputError(f"{path.name} has a password; unpack it")
        return read_text(archive.read(names[0]), path.name, source, record)

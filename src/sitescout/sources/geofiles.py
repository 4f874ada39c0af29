"""Files that carry their own geometry: GeoParquet, and what GDAL reads."""

import json
import warnings
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pyproj
import shapely

from sitescout.config.base import nearest_name
from sitescout.config.sources import Source
from sitescout.errors import InputError
from sitescout.sources import limits
from sitescout.sources.datums import WGS84
from sitescout.sources.encoding import detect_encoding
from sitescout.sources.layout import empty_error
from sitescout.sources.quality import Record
from sitescout.sources.rows import Rows

# Other drivers can open further files or addresses that a file names.
_DRIVERS = ("GPKG", "ESRI Shapefile", "KML", "LIBKML", "FlatGeobuf", "OpenFileGDB")
_OVERTURE_COLUMNS = (
    "id",
    "names",
    "categories",
    "taxonomy",
    "basic_category",
    "brand",
    "confidence",
    "operating_status",
    "geometry",
)


def read_parquet(path: Path, source: Source, record: Record) -> Rows:
    try:
        parquet = pq.ParquetFile(path)
        limits.check_limit(path.name, parquet.metadata.num_rows, limits.MAX_ROWS, "rows")
        groups = map(parquet.metadata.row_group, range(parquet.num_row_groups))
        size = sum(group.total_byte_size for group in groups)
        limits.check_limit(path.name, size, limits.MAX_GEOFILE_BYTES, "bytes unpacked")
        schema = parquet.schema_arrow
        is_overture = "names" in schema.names and {"categories", "taxonomy"} & set(schema.names)
        filtered = [name.split(".")[0] for name in [*source.where, *source.exclude]]
        wanted = [name for name in schema.names if name in (*_OVERTURE_COLUMNS, *filtered)]
        table = parquet.read(wanted if is_overture and "geometry" in wanted else None)
    except (pa.ArrowException, OSError) as error:
        raise InputError(
            f"{path.name} can't be read as Parquet ({error}); export it again"
        ) from None
    geo = json.loads((schema.metadata or {}).get(b"geo", "{}"))
    name = geo.get("primary_column", "geometry")
    if name not in schema.names or "string" in str(schema.field(name).type):
        return Rows(path.name, _flat(table), source, record)
    about = geo.get("columns", {}).get(name, {})
    crs = about.get("crs", WGS84 if geo or is_overture else None)
    rows = Rows(path.name, _flat(table.drop_columns(name)), source, record)
    rows.datum = pyproj.CRS(crs).to_string() if isinstance(crs, dict) else crs
    geometry = _storage(table[name])
    if about.get("encoding") == "point":
        rows.xy = np.array([pc.struct_field(geometry, axis).to_numpy() for axis in "xy"])
    elif about.get("encoding", "WKB") == "WKB":
        _set_geometry(rows, geometry)
    else:
        import geopandas as gpd

        rows.shapes = gpd.read_parquet(path, columns=[name]).geometry.to_numpy()
    return rows


def read_geofile(path: Path, source: Source, record: Record, member: str = "") -> Rows:
    """`member` is the file's name within a zip archive."""
    import pyogrio

    address = f"/vsizip/{{{path}}}/{member}" if member else str(path)
    try:
        with warnings.catch_warnings(action="ignore"):
            layer = _choose_layer(pyogrio.list_layers(address), path.name, source)
            info = pyogrio.read_info(address, layer)
            if info["driver"] not in _DRIVERS:
                raise InputError(f"{path.name} is {info['driver']}; save it as a GeoPackage")
            limits.check_limit(path.name, info["features"], limits.MAX_ROWS, "rows")
            # Latin-1 passes every byte through, for shapefiles that don't state their encoding.
            unstated = info["driver"] == "ESRI Shapefile" and info["encoding"] != "UTF-8"
            encoding = source.encoding if info["driver"] == "ESRI Shapefile" else None
            meta, table = pyogrio.read_arrow(
                address, layer, encoding=encoding or ("ISO-8859-1" if unstated else None)
            )
        if unstated and not encoding:
            table, encoding = _decoded(table, path.name)
        table.validate(full=True)
    except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError, OSError) as error:
        fix = "export it again"
        if (member or path.name).lower().endswith(".shp"):
            fix = "keep its .shx, .dbf and .prj files beside it"
        raise InputError(f"{path.name} can't be read ({error!s:.200}); {fix}") from None
    except (pa.ArrowInvalid, UnicodeError):
        raise InputError(
            f"{path.name} holds text that is not UTF-8; save it as UTF-8, or for a shapefile set "
            "`encoding`"
        ) from None
    record.encoding = encoding
    name = meta["geometry_name"] or "wkb_geometry"
    if name not in table.column_names:
        return Rows(path.name, table, source, record)
    rows = Rows(path.name, _flat(table.drop_columns(name)), source, record, datum=meta["crs"])
    _set_geometry(rows, _storage(table[name]))
    return rows


def _decoded(table: pa.Table, file: str) -> tuple[pa.Table, str]:
    """A table that was read as Latin-1, in the encoding that its bytes show."""
    texts = {n: table[n].to_pylist() for n in table.column_names if table[n].type == pa.string()}
    cells = [*table.column_names, *(cell for column in texts.values() for cell in column if cell)]
    encoding = detect_encoding("\n".join(cells).encode("latin-1"), file)

    def decode(text: str | None) -> str | None:
        return text and text.encode("latin-1").decode(encoding)

    columns = {
        decode(name): pa.array(map(decode, texts[name]), pa.string())
        if name in texts
        else table[name]
        for name in table.column_names
    }
    return pa.table(columns), encoding


def _choose_layer(layers: np.ndarray, file: str, source: Source) -> str:
    names = [name for name, _ in layers]
    if source.sheet and len(names) > 1:
        if source.sheet not in names:
            hint = nearest_name(source.sheet, names)
            raise InputError(f"{file} has no layer '{source.sheet}'; {hint}")
        return source.sheet
    likely = [name for name, geometry in layers if geometry] or names
    if not likely:
        raise empty_error(file)
    if len(likely) > 1:
        raise InputError(f"{file} has the layers {', '.join(likely)}; choose one with `sheet`")
    return likely[0]


def _flat(table: pa.Table) -> pa.Table:
    """Nested fields become columns such as `names.primary`."""
    while any(pa.types.is_struct(kind) for kind in table.schema.types):
        table = table.flatten()
    return table


def _storage(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Without the GeoArrow type that some writers wrap it in."""
    return column.cast(getattr(column.type, "storage_type", column.type))


def _set_geometry(rows: Rows, wkb: pa.ChunkedArray) -> None:
    """Plain points are read straight from their bytes, as millions of objects are slow."""
    point = np.dtype([("order", "u1"), ("type", "<u4"), ("x", "<f8"), ("y", "<f8")])
    lengths = pc.binary_length(wkb)
    if len(wkb) and not wkb.null_count and pc.all(pc.equal(lengths, point.itemsize)).as_py():
        packed = wkb.cast(pa.binary(point.itemsize)).combine_chunks()
        points = np.frombuffer(
            packed.buffers()[1], point, len(packed), packed.offset * point.itemsize
        )
        if (points["type"] == 1).all():
            rows.xy = np.array([points["x"], points["y"]])
            return
    rows.shapes = shapely.from_wkb(wkb.to_numpy(), on_invalid="fix")

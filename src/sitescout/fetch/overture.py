"""Overture's places in a bounding box, in the schema of whichever release is current."""

import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import shapely

from sitescout.config.fetch import Fetch
from sitescout.errors import InputError
from sitescout.fetch import services
from sitescout.fetch.http import Client
from sitescout.fetch.store import Download

FILE = "places.parquet"
# Of either schema. Contact details and provenance are most of a file, and no feature.
COLUMNS = (
    *("id", "geometry", "bbox", "names", "brand", "confidence", "operating_status"),
    *("categories", "basic_category", "taxonomy"),
)


def fetch_places(settings: Fetch, year: int, area: shapely.Geometry, folder: Path) -> Download:
    client, bucket = Client(settings), services.address("overture", settings)
    catalog = client.json(f"{services.address('overture_catalog', settings)}/catalog.json")
    release = str(catalog.get("latest"))
    keys = client.list_bucket(bucket, f"release/{release}/theme=places/type=place/")
    if not (keys := [key for key in keys if key.endswith(".parquet")]):
        raise InputError(f"Overture's latest release, {release}, has no places; try again later")
    if int(release[:4]) > year:
        raise InputError(
            f"Overture keeps no release of {year}, and {release} can't stand for that year. "
            "Use `source: osm`, which has a history, or a `file`"
        )
    parts = []
    for key in keys:
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            try:
                file = pq.ParquetFile(client.open(f"{bucket}/{key}", Path(scratch, FILE)))
                parts += _read_box(file, area.bounds)
            except pa.ArrowException:
                raise InputError(f"Overture's {key} is damaged; try again later") from None
    if not any(map(len, parts)):
        raise InputError("Overture has no places in this area; check the boundary")
    places = pa.concat_tables(parts, promote_options="permissive")
    pq.write_table(places, folder / FILE, compression="zstd")
    return Download([FILE], release[:10], {"datum": "wgs84"}, [f"Release {release}."])


def _read_box(file: pq.ParquetFile, box: tuple[float, float, float, float]) -> list[pa.Table]:
    """Download only the row groups whose statistics allow a place in the box."""
    west, south, east, north = box
    limits = {"xmin": (west, east), "ymin": (south, north)}
    paths = [file.schema.column(number).path for number in range(len(file.schema))]
    columns = [name for name in COLUMNS if name in file.schema_arrow.names]
    inside = pc.scalar(True)
    for axis, (low, high) in limits.items():
        inside &= (pc.field("bbox", axis) >= low) & (pc.field("bbox", axis) <= high)

    def may_hold(group: int, axis: str, low: float, high: float) -> bool:
        span = file.metadata.row_group(group).column(paths.index(f"bbox.{axis}")).statistics
        return span is None or not span.has_min_max or (span.min <= high and span.max >= low)

    return [
        file.read_row_group(group, columns, use_threads=False).filter(inside)
        for group in range(file.num_row_groups)
        if all(may_hold(group, axis, *span) for axis, span in limits.items())
    ]

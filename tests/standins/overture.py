"""Overture's bucket and catalogue."""

import io

import pyarrow as pa
import pyarrow.parquet as pq
import shapely

from tests.standins.server import Files, as_json


def places_table(lon, lat, kinds, schema):
    """`schema` is `categories`, the old one, or `taxonomy`."""
    columns = {
        "id": [f"place-{number}" for number in range(len(lon))],
        "geometry": shapely.to_wkb(shapely.points(lon, lat)),
        "bbox": pa.StructArray.from_arrays([lon, lon, lat, lat], ["xmin", "xmax", "ymin", "ymax"]),
        "names": [{"primary": f"Synthetic {number}"} for number in range(len(lon))],
        "websites": [[f"https://example.org/{hash((x, 1))}"] for x in lon],
    }
    if schema == "categories":
        return pa.table(columns | {schema: [{"primary": k, "alternate": ["x"]} for k in kinds]})
    taxonomy = [{"primary": kind, "hierarchy": ["food_and_drink", kind]} for kind in kinds]
    return pa.table(columns | {"basic_category": list(kinds), schema: taxonomy})


def overture_services(places, release, files=3, group_rows=500):
    """Rows lie in bands of latitude, as the real ones lie along a curve."""
    places = places.take(pa.compute.sort_indices(places["bbox"].combine_chunks().field("ymin")))
    bucket, size = Files(), -(-len(places) // files)
    for number in range(files):
        buffer = io.BytesIO()
        pq.write_table(places.slice(number * size, size), buffer, row_group_size=group_rows)
        key = f"release/{release}/theme=places/type=place/part-{number:05}.zstd.parquet"
        bucket.files[key] = buffer.getvalue()
    catalog = Files({"catalog.json": as_json({"latest": release})})
    return {"overture": bucket, "overture_catalog": catalog}

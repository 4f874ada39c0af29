"""Reading synthetic POI files and a synthetic OSM extract, against a notebook's way.

Each side is a process of its own, start-up included, that reads, projects, clips and writes.
"""

import json
import sys
import tempfile
from pathlib import Path

import geopandas as gpd
import numpy as np
import osmium
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from benchmarks.measure import measure_command, print_table

BOX = [13.2, 52.4, 13.6, 52.6]
FILES = [
    ("csv", 10_000),
    ("csv", 5_000_000),
    ("parquet", 2_000_000),
    ("gpkg", 200_000),
    ("geojson", 200_000),
    ("xlsx", 50_000),
]
OSM_WAYS = 3_000_000

OURS = """
import json, sys
from pathlib import Path
from sitescout.config.load import check_config
from sitescout.plan.inputs import Plan
from sitescout.sources.api import read_input

file, box, name, out = sys.argv[1:]
city = {"years": 2024, "boundary": {"bbox": json.loads(box)}, "margin_m": 0, "pois": file,
        "roads": file, "target": {"category": "cafe"}}
result = read_input(Plan(check_config({"cities": {"city": city}}), Path()), "city", name)
result.write(out)
print(len(result.data))
"""
_START = """
import json, sys
import geopandas as gpd, pandas as pd, shapely

file, box, name, out = sys.argv[1:]
west, south, east, north = json.loads(box)
"""
_END = """
found = found.cx[west:east, south:north].to_crs(32633)
found.to_parquet(out + ".parquet")
print(len(found))
"""
GEOPANDAS = f"""{_START}
if file.endswith(("csv", "xlsx")):
    table = pd.read_csv(file) if file.endswith("csv") else pd.read_excel(file)
    points = gpd.points_from_xy(table.pop("lon"), table.pop("lat"), crs=4326)
    found = gpd.GeoDataFrame(table, geometry=points)
else:
    found = gpd.read_parquet(file) if file.endswith("parquet") else gpd.read_file(file)
{_END}"""
PYOSMIUM = f"""{_START}
import osmium

key, rows, wkb = "highway" if name == "roads" else "amenity", [], osmium.geom.WKBFactory()
for item in osmium.FileProcessor(file).with_locations().with_filter(osmium.filter.KeyFilter(key)):
    at = item.location if item.is_node() else item.nodes[0].location
    if west - 0.02 < at.lon < east + 0.02 and south - 0.02 < at.lat < north + 0.02:
        shape = wkb.create_point(item) if item.is_node() else wkb.create_linestring(item)
        rows.append((item.tags[key], item.tags.get("name"), shapely.from_wkb(shape)))
found = gpd.GeoDataFrame(rows, columns=[key, "name", "geometry"], crs=4326)
{_END}"""


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        rows = []
        for suffix, count in FILES:
            file = _write_pois(Path(folder, f"pois.{suffix}"), count)
            rows.append(
                {"POIs": f"{count:,}, {suffix}"} | _race(file, "pois", "geopandas", GEOPANDAS)
            )
        print_table(rows)
        file = _write_extract(Path(folder, "country.osm.pbf"), OSM_WAYS)
        label = f"extract of {file.stat().st_size / 1e6:.0f} MB"
        print_table(
            [{label: name} | _race(file, name, "pyosmium", PYOSMIUM) for name in ("pois", "roads")]
        )


def _race(file: Path, name: str, rival: str, script: str) -> dict[str, object]:
    arguments = [file, json.dumps(BOX), name, file.with_name("out")]
    ours, theirs = (
        measure_command([sys.executable, "-c", one, *arguments]) for one in (OURS, script)
    )
    return {
        "sitescout, s": ours.seconds,
        f"{rival}, × as long": theirs.seconds / ours.seconds,
        "peak MB, ours": ours.peak_process_mb,
        "peak MB, theirs": theirs.peak_process_mb,
        "rows kept, ours / theirs": f"{int(ours.stdout):,} / {int(theirs.stdout):,}",
    }


def _joined(*parts: object) -> pa.Array:
    texts = [p if isinstance(p, str) else pa.array(p).cast(pa.string()) for p in parts]
    return pc.binary_join_element_wise(*texts, "")


def _write_pois(path: Path, count: int) -> Path:
    rng = np.random.default_rng(count)
    kinds = pa.array(["cafe", *(f"kind {number}" for number in range(19))])
    lon, lat = rng.normal([13.4, 52.5], [0.1, 0.05], (count, 2)).round(6).T
    table = pa.table(
        {
            "id": _joined("B", np.arange(count)),
            "name": _joined("Geschäft ", rng.integers(count, size=count)),
            "category": kinds.take(rng.integers(20, size=count)),
            "lon": lon,
            "lat": lat,
        }
    )
    if path.suffix == ".csv":
        pyarrow.csv.write_csv(table, path, pyarrow.csv.WriteOptions(quoting_style="none"))
    elif path.suffix == ".xlsx":
        table.to_pandas().to_excel(path, index=False)
    else:
        cells = table.drop_columns(["lon", "lat"]).to_pandas()
        points = gpd.GeoDataFrame(cells, geometry=gpd.points_from_xy(lon, lat), crs=4326)
        (points.to_parquet if path.suffix == ".parquet" else points.to_file)(path)
    return path


def _write_extract(path: Path, ways: int) -> Path:
    """Buildings and roads of four nodes each, and shops; about 2% of them in the city.

    Node ids are spread as widely as real ones, which costs memory.
    """
    rng = np.random.default_rng(ways)
    corner = rng.uniform([12, 52], [15, 53.4], (ways, 1, 2))
    lon, lat = (corner + np.array([[0, 0], [2, 0], [2, 2], [0, 2]]) / 1e4).round(7).reshape(-1, 2).T
    ids = np.arange(1, 4 * ways + 1) * (12_000_000_000 // (4 * ways))
    is_shop = rng.random(len(ids)) < 0.02
    shops = pa.array(["", "amenity=cafe", "amenity=bank"]).take(is_shop * (1 + ids // ids[0] % 2))
    is_road = rng.random(ways) < 0.35
    tags = pa.array(["building=yes", "highway=primary"]).take(is_road.astype(int))
    a, b, c, d = ids.reshape(-1, 4).T
    lines = [
        _joined("n", ids, " T", shops, " x", lon, " y", lat, "\n"),
        _joined("w", np.arange(1, ways + 1), " T", tags, " Nn", a, ",n", b, ",n", c, ",n", d, "\n"),
    ]
    text = path.with_name("country.opl")
    with text.open("wb") as stream:
        for column in lines:
            stream.write(column.buffers()[2][: pc.sum(pc.binary_length(column)).as_py()])
    with osmium.SimpleWriter(path) as writer:
        osmium.apply(str(text), writer)
    text.unlink()
    return path

"""Input past a limit is refused at once, without being held in memory."""

import gzip
import resource
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import rasterio
from rasterio.transform import from_origin

from sitescout.sources import files, limits
from tests.running import ROOT
from tests.sources.reading import read, refusal, write

MEMORY_CAP_BYTES = 1_200_000_000
CPU_CAP_S = 40
SCRIPT = """import sys
from tests.sources.reading import refusal
for name, file in zip(sys.argv[1::2], sys.argv[2::2]):
    print(refusal(name, file))"""


def refusals_under_caps(inputs):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP_BYTES, MEMORY_CAP_BYTES))
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_CAP_S, CPU_CAP_S))

    command = [sys.executable, "-c", SCRIPT, *(str(part) for one in inputs for part in one)]
    done = subprocess.run(command, cwd=ROOT, preexec_fn=cap, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def sparse_file(path, size):
    with path.open("wb") as stream:
        stream.truncate(size)
    return path


def test_files_past_the_limits(tmp_path):
    sizes = {
        "a.csv": limits.MAX_TEXT_BYTES,
        "a.geojson": limits.MAX_JSON_BYTES,
        "a.xlsx": limits.MAX_WORKBOOK_BYTES,
        "a.gpkg": limits.MAX_GEOFILE_BYTES,
        "a.osm.pbf": limits.MAX_OSM_BYTES,
    }
    cases = {("pois", sparse_file(tmp_path / name, n + 1)): n for name, n in sizes.items()}

    (tmp_path / "rows.csv.gz").write_bytes(gzip.compress(b"13.4,52.5\n" * 1_000_000, 1) * 31)
    cases["pois", tmp_path / "rows.csv.gz"] = limits.MAX_ROWS
    pq.write_table(pa.table({"lon": pa.nulls(limits.MAX_ROWS + 1)}), tmp_path / "rows.parquet")
    cases["pois", tmp_path / "rows.parquet"] = limits.MAX_ROWS
    cases["pois", write(tmp_path / "wide.csv", "a," * 6000)] = limits.MAX_COLUMNS

    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "lon", "stray"
    book.save(tmp_path / "stray.xlsx")
    cases["pois", tmp_path / "stray.xlsx"] = limits.MAX_CELLS

    layout = (40_000, 20_000, 1, 4326, from_origin(13.2, 52.6, 1e-5, 1e-5), np.float32)
    rasterio.open(tmp_path / "a.tif", "w", "GTiff", *layout, sparse_ok=True, tiled=True).close()
    cases["layer-a", tmp_path / "a.tif"] = limits.MAX_RASTER_PIXELS

    messages = refusals_under_caps(cases)
    for ((_, path), limit), message in zip(cases.items(), messages, strict=True):
        assert message.startswith(path.name)
        assert f"past the limit of {limit:,}" in message


@pytest.mark.full
def test_a_small_archive_that_unpacks_past_the_limit(tmp_path):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(b"a" * 10_000_000) * 500)
    (message,) = refusals_under_caps([("pois", tmp_path / "a.csv.gz")])
    assert "bytes unpacked, past the limit" in message


def test_long_text_is_measured_and_then_read_whole(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.csv", "lon,lat\n" + "13.4,52.5\n" * 100)
    monkeypatch.setattr(files, "_CHUNK_BYTES", 64)
    monkeypatch.setattr(files, "_UNMEASURED_BYTES", 200)
    assert len(read("target", tmp_path / "a.zip").data) == 100
    monkeypatch.setattr(limits, "MAX_TEXT_BYTES", 1000)
    assert "past the limit of 1,000" in refusal("target", tmp_path / "a.zip")


def test_a_continent_is_no_study_area():
    assert "past the limit of 2,500 km" in refusal("boundary", {"bbox": [-10, 35, 40, 70]})

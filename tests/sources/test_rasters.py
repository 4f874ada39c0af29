import zipfile

import numpy as np
import pyproj
import pytest
import rasterio
from hypothesis import given, settings
from hypothesis import strategies as st
from rasterio.transform import from_origin

from sitescout.sources.datums import to_wgs84
from tests.sources.reading import read, refusal, write

SMALL = [13.38, 52.48, 13.45, 52.53]


def write_tif(path, values, west=13.4, north=52.52, step=0.005, crs=4326, nodata=None):
    bands = np.reshape(values, (-1, *np.shape(values)[-2:]))
    count, height, width = bands.shape
    layout = (width, height, count, crs, from_origin(west, north, step, step), bands.dtype, nodata)
    with rasterio.open(path, "w", "GTiff", *layout) as file:
        file.write(bands)
    return path


def known(result):
    return result.data.values[~np.isnan(result.data.values)].astype(float)


@settings(max_examples=12)
@given(st.integers(0, 1000), st.sampled_from([0.0002, 0.001, 0.0083]), st.floats(0, 0.001))
def test_counts_keep_their_total(tmp_path_factory, seed, step, offset):
    rng = np.random.default_rng(seed)
    people = rng.poisson(rng.exponential(50, (int(0.03 / step), int(0.04 / step)))).astype("i4")
    path = write_tif(tmp_path_factory.getbasetemp() / "a.tif", people, 13.4 + offset, step=step)
    assert known(read("layer-population", path, SMALL)).sum() == pytest.approx(people.sum(), 1e-4)


@pytest.mark.parametrize(
    ("gap", "dtype", "tag"),
    [
        (-1, "f4", -1),
        (7, "u1", 7),
        (-2147483647, "i4", None),
        (-9999, "f4", None),
        (-3.4e38, "f4", None),
        (65535, "u2", None),
        (np.nan, "f8", None),
    ],
)
def test_nodata_is_never_a_value(tmp_path, gap, dtype, tag):
    path = write_tif(tmp_path / "a.tif", np.array([[10, gap], [10, 10]], dtype), nodata=tag)
    counts, rates = (read("layer-a", {"file": path, "kind": k}, SMALL) for k in ("count", "rate"))
    assert known(counts).sum() == pytest.approx(30, rel=1e-4)
    np.testing.assert_allclose(known(rates), 10)
    assert rates.records[0].dropped == {"no data": 1}
    assert rates.records[0].coverage == pytest.approx(3 * 0.005**2 / (0.07 * 0.05), abs=0.006)


@pytest.mark.parametrize(
    ("layer", "file", "kind"),
    [
        ("population", "a.tif", "count"),
        ("ambient", "landscan-global-2020.tif", "count"),
        ("population_density", "a.tif", "rate"),
        ("lights", "a.tif", "rate"),
    ],
)
def test_the_kind_follows_from_the_names_and_is_recorded(tmp_path, layer, file, kind):
    result = read(f"layer-{layer}", write_tif(tmp_path / file, np.ones((2, 2))), SMALL)
    assert result.data.kind == kind
    assert f"Read as a {kind}" in result.records[0].notes[0]


def test_a_cell_with_no_cloud_free_night_is_missing_not_dark(tmp_path):
    light, nights = np.array([[5, 0], [5, 5]], "f4"), np.array([[9, 0], [3, 1]], "f4")
    lights = write_tif(tmp_path / "x.avg_rade9h.tif", light)
    counts = write_tif(tmp_path / "x.cf_cvg.tif", nights)
    with zipfile.ZipFile(tmp_path / "x.zip", "w") as archive:
        for file in (lights, counts):
            archive.write(file, file.name)
    for source in [
        {"file": lights, "cloud_free": counts},
        {"file": tmp_path / "x.zip"},
        {"file": write_tif(tmp_path / "bands.tif", [light, nights]), "source": "viirs"},
    ]:
        result = read("layer-lights", source, SMALL)
        np.testing.assert_allclose(known(result), 5)
        assert result.records[0].dropped == {"no cloud-free night": 1}
    assert known(read("layer-lights", lights, SMALL)).min() == 0


def test_months_are_averaged_and_overlapping_counts_taken_once(tmp_path):
    files = [write_tif(tmp_path / f"{n}.tif", np.full((4, 4), n, "f4")) for n in (2, 4)]
    np.testing.assert_allclose(known(read("layer-lights", {"file": files}, SMALL)), 3)
    files[1] = write_tif(files[1], np.full((4, 4), 4, "f4"), west=13.41)
    total = known(read("layer-population", {"file": files}, SMALL)).sum()
    assert total == pytest.approx(16 * 2 + 8 * 4, rel=1e-4)


@pytest.mark.parametrize("datum", ["wgs84", "gcj02"])
def test_a_count_lands_where_it_was(tmp_path, datum):
    people = np.zeros((20, 20), "f4")
    people[4, 12] = 100
    path = write_tif(tmp_path / "a.tif", people, 116.4, 39.92, 0.001)
    raster = read("layer-pop", {"file": path, "datum": datum}, [116.39, 39.9, 116.43, 39.93]).data
    weights = np.nan_to_num(raster.values).ravel()
    row, column = np.average(np.indices(raster.values.shape).reshape(2, -1) + 0.5, 1, weights)
    to_m = pyproj.Transformer.from_crs(4326, raster.crs, always_xy=True).transform
    expected_m = to_m(*map(float, to_wgs84(116.4125, 39.9155, datum)))
    np.testing.assert_allclose(raster.transform @ (column, row), expected_m, rtol=0, atol=10)


def test_mistakes_are_named(tmp_path):
    ones = np.ones((2, 2), "f4")
    assert "a.tif misses the study" in refusal("layer-a", write_tif(tmp_path / "a.tif", ones, 2.3))
    assert "has no CRS" in refusal("layer-a", write_tif(tmp_path / "a.tif", ones, crs=None))
    assert "3 bands" in refusal("layer-a", write_tif(tmp_path / "a.tif", [ones] * 3))
    assert "can't be read as a GeoTIFF" in refusal("layer-a", write(tmp_path / "a.tif", "<html>"))
    absent = {"file": tmp_path / "landscan.tif", "source": "landscan"}
    assert "landscan.ornl.gov" in refusal("layer-population", absent)


@pytest.mark.parametrize(
    ("file", "total"), [("landscan_freetown.tif", 837_201), ("worldpop_aruba_2020.tif", 106_766)]
)
def test_real_population_keeps_its_total(shared_data, tmp_path, file, total):
    path = shared_data / "rasters" / file
    with rasterio.open(path) as source:
        read("layer-population", path, list(source.bounds)).write(tmp_path)
    with rasterio.open(tmp_path / "data.tif") as written:
        assert written.tags()["kind"] == "count"
        assert written.read(masked=True).sum(dtype=float) == pytest.approx(total, rel=1e-4)


def test_real_night_lights_keep_their_negatives_and_lose_their_unseen_zeros(shared_data):
    path = shared_data / "rasters" / "viirs_burundi_2016-01.tif"
    with rasterio.open(path) as source:
        stored, result = source.read(1), read("layer-lights", path, list(source.bounds))
    assert result.records[0].dropped == {"no cloud-free night": (stored == 0).sum()}
    assert known(result).mean() == pytest.approx(stored[stored != 0].mean(), rel=0.02)
    assert known(result).min() == pytest.approx(stored.min(), rel=0.02)

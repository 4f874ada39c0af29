import numpy as np
import pytest
import rasterio
from rasterio import Affine

from sitescout.errors import InputError
from tests.standins import city
from tests.standins.rasters import geotiff, ghsl_tile, night_lights_month, sampled, zipped
from tests.standins.server import WEB_PAGE, Files, Reply

GRID = Affine(0.01, 0, 0, 0, -0.01, 20)
BOX = [10.003, 10.003, 10.097, 10.097]


@pytest.fixture
def layer(project):
    def build(year=2022, bbox=BOX, **source):
        return project(boundary={"bbox": bbox}, margin_m=0, years=[year], layers={"x": source})

    return build


@pytest.fixture(scope="module")
def world():
    values = np.random.default_rng(0).integers(0, 9999, (2000, 2000), "int32")
    return values, geotiff(values, GRID, tiled=True)


def stored(receipt):
    with rasterio.open(receipt["files"][0]) as raster:
        return raster.read(1), raster.transform


@pytest.mark.parametrize("how", ["in parts", "whole", "zipped"])
def test_only_the_window_is_kept_cell_for_cell(layer, online, world, how):
    values, data = world
    archive = zipped({"a.tif": data, "a-colorized.tif": b"picture"}) if how == "zipped" else b""
    online(ghsl=(files := Files({"a.tif": data, "a.zip": archive}, ranges=how == "in parts")))
    town = layer(source="landscan", url=f"{files.url}/a.{'zip' if archive else 'tif'}")
    window, transform = stored(town.fetch("layer-x"))
    left, top = np.round(~GRID @ (transform.c, transform.f)).astype(int)
    assert left <= 1000 and top <= 990 and 10 < min(window.shape) <= max(window.shape) <= 16
    assert np.array_equal(window, values[top:, left:][: len(window), : window.shape[1]])
    assert (files.sent_bytes < len(data) / 20) == (how == "in parts")
    assert len(list(town.snapshots[0].iterdir())) == 2


@pytest.mark.parametrize("after", [1, 2])
def test_a_connection_lost_midway_leaves_no_hollow_window(layer, online, world, after):
    online(ghsl=(files := Files({"a.tif": world[1]})))
    town = layer(url=f"{files.url}/a.tif")
    files.faults = [None] * after + [Reply(status=503)] * 3
    with pytest.raises(InputError, match="HTTP 503"):
        town.fetch("layer-x")
    assert not town.snapshots


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (WEB_PAGE, "web page"),
        (b"no raster", "not a GeoTIFF"),
        (geotiff(np.ones((2000, 2000), "uint8"), GRID)[:100_000], "damaged"),
        (geotiff(np.ones((5, 5)), GRID), "outside the study area"),
        (geotiff(np.ones((5, 5)), GRID, crs=None), "no CRS"),
    ],
    ids=range(5),
)
def test_what_is_no_raster_of_the_area_is_named(layer, online, data, message):
    online(ghsl=(files := Files({"a.tif": data})))
    town = layer(url=f"{files.url}/a.tif")
    with pytest.raises(InputError, match=message):
        town.fetch("layer-x")
    assert not town.snapshots


def test_a_missing_year_takes_the_nearest_earlier_one(layer, online, world):
    online(ghsl=(files := Files({f"{year}.tif": world[1] for year in (2019, 2020, 2023)})))
    receipt = layer(url=files.url + "/{year}.tif").fetch("layer-x")
    assert receipt["notes"] == ["The data of 2020 stands for 2022."]


@pytest.mark.parametrize(
    ("name", "source", "people"),
    [("landscan_freetown", "landscan", 837_201), ("worldpop_aruba_2020", "worldpop", 106_766)],
)
def test_real_counts_keep_their_total(project, online, shared_data, name, source, people):
    file = shared_data / "rasters" / f"{name}.tif"
    path = "Global_2015_2030/R2025A/2022/ABW/v1/100m/constrained/abw_pop_2022_CN_100m_R2025A_v1.tif"
    online(worldpop=(files := Files({path: file.read_bytes()}, ranges=source == "landscan")))
    where = {"url": f"{files.url}/{path}"} if source == "landscan" else {"country": "abw"}
    with rasterio.open(file) as raster:
        boundary = {"bbox": list(raster.bounds)}
    read = project(boundary=boundary, layers={"x": {"source": source, **where}}).read("layer-x")
    assert np.nansum(read.data.values) == pytest.approx(people, rel=1e-3)


def test_a_city_on_a_border_takes_both_countries(layer, online):
    files = Files(ranges=False)
    for iso, people, columns in (("AAA", 1, slice(0, 5)), ("BBB", 2, slice(5, 10))):
        values = np.full((10, 10), -99999, "float32")
        values[:, columns] = people
        name = f"{iso.lower()}_ppp_2010_1km_Aggregated_UNadj.tif"
        data = geotiff(values, GRID @ Affine.translation(1000, 990), nodata=-99999)
        files.files[f"Global_2000_2020_1km_UNadj/2010/{iso}/{name}"] = data
    online(worldpop=files)
    window, _ = stored(layer(2010, source="worldpop", country=["AAA", "BBB"]).fetch("layer-x"))
    assert window.sum() == 150
    with pytest.raises(InputError, match="ISO codes"):
        layer(2010, source="worldpop", country="CCC").fetch("layer-x")


def test_ghsl_tiles_are_joined_and_the_sea_needs_none(layer, online):
    # Four tiles meet at x = -41 km, y = 0.
    files = Files(ranges=False)
    for tile, people, left_m, top_m in [
        ("R9_C18", 1.0, -43_000, 2000),
        ("R9_C19", 2.0, -41_000, 2000),
        ("R10_C19", 4.0, -41_000, 0),
    ]:
        grid = Affine(100, 0, left_m, 0, -100, top_m)
        files.files |= ghsl_tile(2020, tile, np.full((20, 20), people), grid)
    online(ghsl=files)
    read = layer(bbox=[-0.45, -0.03, -0.37, 0.03], source="ghsl").read("layer-x")
    assert np.nansum(read.data.values) == pytest.approx(400 * 7, rel=1e-3)


@pytest.mark.parametrize("source", ["landscan", "worldpop"])
def test_population_with_no_file_or_country_names_what_took_its_place(layer, online, source):
    online(**city.raster_services(city.bustle, city.BOUNDARY.bounds, "R5_C18"))
    record = layer(bbox=city.BOUNDARY.bounds, source=source).read("layer-x").records[0]
    assert (record.source, record.date) == ("GHS-POP R2023A", "2020")
    assert "Joint Research Centre" in record.credit
    assert "so this is GHS-POP" in record.notes[0]


def month(year, number, radiance, nights):
    ones, grid = sampled(lambda lon, lat: np.ones_like(lon), [9.9, 9.9, 10.2, 10.2], 4326, 1 / 240)
    west = np.arange(ones.shape[1]) < ones.shape[1] / 2
    return night_lights_month(year, number, ones * radiance, ones * np.where(west, *nights), grid)


def test_a_cell_with_no_clear_night_is_missing_and_months_are_weighted(layer, online):
    online(night_lights=Files(month(2022, 8, 8.0, (1, 3)) | month(2022, 9, 0.0, (0, 1))))
    one, _ = stored(receipt := layer(source="viirs").fetch("layer-x"))
    assert np.isnan(one[:, 0]).all() and (one[:, -1] == 0).all()
    assert "no cloud-free night" in receipt["notes"][-1]
    both, _ = stored(layer(source="viirs", month=[8, 9]).fetch("layer-x"))
    assert (both[0, 0], both[0, -1]) == (8, 6)


def test_a_missing_month_takes_an_earlier_years_and_negatives_stay(layer, online):
    online(night_lights=Files(month(2017, 9, -0.5, (2, 2)) | month(2020, 9, 1.0, (0, 0))))
    read = layer(2019, source="viirs").read("layer-x")
    assert np.nanmean(read.data.values) == pytest.approx(-0.5)
    assert "The data of 2017-09 stands for 2019." in read.records[0].notes
    with pytest.raises(InputError, match="no cloud-free night"):
        layer(2020, source="viirs").fetch("layer-x")
    with pytest.raises(InputError, match="no year up to 2016"):
        layer(2016, source="viirs").fetch("layer-x")

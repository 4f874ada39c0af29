import base64
import gzip
from pathlib import Path

import geopandas as gpd
import pytest
import shapely

from sitescout.errors import InputError
from sitescout.fetch import http
from sitescout.fetch.urls import public
from tests.standins.server import WEB_PAGE, Files, Reply

CSV = b"category,lon,lat\ncafe,10.01,10.01\nbank,10.02,10.02\n"
SQUARE = gpd.GeoDataFrame({"id": ["a"]}, geometry=[shapely.box(10, 10, 10.1, 10.1)], crs=4326)


@pytest.fixture
def site(online):
    online(ghsl=(files := Files()))
    return files


@pytest.fixture
def town(project):
    return lambda **settings: project(**{"boundary": {"bbox": [10, 10, 10.1, 10.1]}} | settings)


@pytest.mark.parametrize(
    ("path", "reply"),
    [
        ("pois.csv", Reply(CSV)),
        ("pois.csv.gz", Reply(gzip.compress(CSV))),
        ("pois.csv", Reply(gzip.compress(CSV), headers={"Content-Encoding": "gzip"})),
        ("pois.csv.gz", Reply(gzip.compress(CSV), headers={"Content-Encoding": "gzip"})),
        ("export", Reply(CSV, headers={"Content-Type": "text/csv; charset=utf-8"})),
        ("get.php", Reply(CSV, headers={"Content-Disposition": 'attachment; filename="../a.csv"'})),
        ("latest", Reply(status=302, headers={"Location": "/moved.csv"})),
    ],
)
def test_a_url_reads_as_its_file_would_and_is_fetched_once(town, site, path, reply):
    site.files = {path: reply, "moved.csv": CSV}
    town = town(pois={"url": f"{site.url}/{path}"})
    assert town.read("pois").data["category"].tolist() == ["cafe", "bank"]
    site.files.clear()
    assert Path(town.fetch("pois")["files"][0]).parent == town.snapshots[0]


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (Reply(WEB_PAGE), "web page"),
        (Reply(b"\xef\xbb\xbf\n<!-- proxy -->\n<HTML><p>Blocked"), "web page"),
        (Reply(b'{"error":{"code":499,"message":"Token Required"}}'), "error report"),
        (Reply(b'<?xml version="1.0"?>\n<Error><Code>NoSuchKey</Code></Error>'), "error report"),
        (Reply(WEB_PAGE, 404), "does not exist"),
        (Reply(WEB_PAGE, 401), "login"),
        (Reply(WEB_PAGE, 500), "failed 3 times"),
        (Reply(), "empty"),
        (Reply(CSV, cut_at=34), "failed 3 times"),
    ],
)
def test_an_error_is_never_stored_and_shows_no_token(town, site, reply, message):
    site.files = {"pois.csv": reply}
    town = town(pois={"url": f"{site.url.replace('//', '//me:hush@')}/pois.csv?token=hush"})
    with pytest.raises(InputError, match=message) as raised:
        town.fetch("pois")
    assert "hush" not in str(raised.value)
    assert [path.name for path in town.plan.folder.glob("snapshots/url/*")] in ([], [".lock"])
    site.files = {"pois.csv": CSV}
    town.fetch("pois")
    assert "hush" not in (town.snapshots[0] / "manifest.json").read_text()
    assert site.requests[-1].query == {"token": "hush"}
    assert base64.b64encode(b"me:hush").decode() in site.requests[-1].headers["Authorization"]


def test_waits_double_and_follow_retry_after(town, site, monkeypatch):
    monkeypatch.setattr(http.time, "sleep", (waits_s := []).append)
    site.files = {"pois.csv": CSV}
    site.faults = [Reply(status=503, headers={"Retry-After": s}) for s in ("", "", "30", "9999")]
    town(pois={"url": f"{site.url}/pois.csv"}, fetch={"retries": 4, "retry_wait_s": 2}).fetch(
        "pois"
    )
    assert waits_s == [2, 4, 30, 120]


def test_a_new_date_takes_a_fresh_copy_and_keeps_the_old(town, site):
    site.files = {"pois.csv": CSV}
    old = town(pois={"url": f"{site.url}/pois.csv"}).fetch("pois")
    site.files = {"pois.csv": CSV + b"bar,10.03,10.03\n"}
    assert len(town(pois={"url": f"{site.url}/pois.csv", "date": "May"}).read("pois").data) == 3
    assert Path(old["files"][0]).read_bytes() == CSV


def test_points_of_a_missing_year_are_not_taken_from_another(town, site):
    site.files = {"2021.csv": CSV}
    with pytest.raises(InputError, match=r"2022\.csv does not exist"):
        town(pois={"url": site.url + "/{year}.csv"}).fetch("pois")


def test_a_shapefile_brings_its_sidecars_and_a_join_its_table(town, site, tmp_path):
    SQUARE.to_crs(3857).to_file(tmp_path / "areas.shp")
    site.files = {file.name: file.read_bytes() for file in tmp_path.glob("areas.*")}
    site.files["spend.csv"] = b"id,spend\na,7\n"
    shapes = {"url": f"{site.url}/areas.shp"}
    layer = shapes | {"sum": "spend", "join": {"url": f"{site.url}/spend.csv", "id": "id"}}
    read = town(boundary=shapes, layers={"spend": layer}).read("layer-spend")
    assert read.data["spend"].tolist() == [7]
    assert read.area.boundary.area == pytest.approx(121e6, rel=0.01)


def test_an_extract_by_url_is_clipped_and_credited(town, site, shared_data):
    folder = shared_data / "las-palmas"
    site.files = {"city.osm.pbf": (folder / "las-palmas-2023.osm.pbf").read_bytes()}
    boundary = {"file": str(folder / "boundary.geojson")}
    read = town(boundary=boundary, pois={"url": f"{site.url}/city.osm.pbf"}).read("pois")
    assert read.data["is_target"].sum() == pytest.approx(301, abs=3)
    assert "OpenStreetMap" in read.records[0].credit


@pytest.mark.parametrize("login", ["", "me:abc@", "me:ab/cd@", "me:abc#d@", "me:a?b@c@", "token@"])
@pytest.mark.parametrize("host", ["host", "host:8080"])
def test_no_part_of_a_login_is_public(login, host):
    assert public(f"https://{login}{host}/x.csv?key=1") == f"https://{host}/x.csv"

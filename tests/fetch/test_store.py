import errno
import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from sitescout.errors import InputError
from sitescout.fetch.store import Download, Store
from sitescout.plan.requests import plan_request
from sitescout.sources.reading import read_request
from sitescout.tables import write_json
from tests.standins.server import Files

# As format 1 was first written. Every later release must open it: never edit this text.
VERSION_1 = """{
 "format": 1, "source": "SOURCE", "query": QUERY, "date": "2020-06-30",
 "fetched": "2020-06-30T08:00:00.000000+00:00", "licence": "a licence", "credit": "a credit",
 "files": ["pois.csv"],
 "sha256": {"pois.csv": "e344fe130d4071d26791aa064a8ed799a88fb85ba0be6656ea12329aa64a853a"},
 "checksum": "abc", "read_as": {"datum": "gcj02"}, "notes": ["A note."],
 "area": "POLYGON ((116 39, 117 39, 117 41, 116 41, 116 39))"
}"""
VERSION_1_FILE = b"id,name,typecode,lon,lat\nB1,x,050501,116.4,39.9\n"
VERSION_1_QUERIES = [
    ("amap", '{"adcodes": ["110101"]}', "boundary", {"adcodes": 110101}),
    ("nominatim", '{"place": "Beijing"}', "boundary", {"place": "Beijing"}),
    (
        "amap",
        '{"year": 2020, "classes": ["01", "02", "03", "04", "05", "06", "07", "08", "09", "10", '
        '"11", "12", "13", "14", "15", "16", "17", "18", "20", "22", "97", "99"]}',
        "pois",
        {"source": "amap"},
    ),
    ("overpass", '{"what": "pois", "year": 2020, "as_of": null}', "pois", {"source": "osm"}),
    ("overture", '{"year": 2020}', "pois", {"source": "overture"}),
    (
        "url",
        '{"url": "http://127.0.0.1/a.csv", '
        '"digest": "752f7c1536d3bdd276744e47a19639706afff55f4a0db3eb9c9e04f20f2b8761", '
        '"date": null, "year": null, "or_earlier": false}',
        "pois",
        {"url": "http://127.0.0.1/a.csv"},
    ),
    ("ghsl", '{"epoch": 2020}', "layer-x", {"source": "ghsl"}),
    (
        "worldpop",
        '{"year": 2020, "countries": ["CHN"]}',
        "layer-x",
        {"source": "worldpop", "country": "CHN"},
    ),
    ("night_lights", '{"year": 2020, "months": [9]}', "layer-x", {"source": "viirs"}),
    (
        "acs",
        '{"year": 2020, "variables": {"B01003_001E": "B01003_001E"}, "states": []}',
        "layer-x",
        {"source": "acs", "sum": "B01003_001E"},
    ),
]


def write_version_1(root, provider, query):
    folder = root / "snapshots" / provider / "2020-06-30-0123456789-1"
    folder.mkdir(parents=True)
    (folder / "pois.csv").write_bytes(VERSION_1_FILE)
    (folder / "manifest.json").write_text(VERSION_1.replace("QUERY", query))
    return folder


def town_with(project, name, source):
    given = {"layers": {"x": source}} if name == "layer-x" else {name: source}
    return project(**{"years": [2020], "boundary": {"bbox": [116.3, 39.8, 116.5, 40]}} | given)


@pytest.mark.parametrize(("provider", "query", "name", "source"), VERSION_1_QUERIES)
def test_a_version_1_store_opens(project, tmp_path, provider, query, name, source):
    folder = write_version_1(tmp_path, provider, query)
    if not name.startswith("layer") and source.keys() != {"source"}:
        manifest = folder / "manifest.json"
        manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"area": None}))
    assert town_with(project, name, source).fetch(name) == {
        "files": [str(folder / "pois.csv")],
        "read_as": {"datum": "gcj02"},
        "source": "SOURCE",
        "date": "2020-06-30",
        "licence": "a licence",
        "credit": "a credit",
        "checksum": "abc",
        "notes": ["A note."],
    }


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("pois.csv", "116.4", "116.5", "has changed since"),
        ("manifest.json", '"format": 1', '"format": 2', "later release"),
        ("manifest.json", '"notes"', "", "damaged"),
        ("manifest.json", '"query"', '"other"', "damaged"),
    ],
)
def test_a_harmed_snapshot_is_named_and_left_alone(project, tmp_path, file, old, new, message):
    provider, query, name, source = VERSION_1_QUERIES[3]
    path = write_version_1(tmp_path, provider, query) / file
    path.write_text(harmed := path.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        town_with(project, name, source).fetch(name)
    assert path.read_text() == harmed


def test_a_receipt_whose_snapshot_is_gone_says_what_to_do(project, tmp_path):
    write_json({"files": [str(tmp_path / "gone.csv")]}, tmp_path / "0.json")
    town = town_with(project, "pois", {"source": "osm"})
    request = plan_request(town.plan, "town", "pois", "2020")
    with pytest.raises(InputError, match=r"gone\.csv is gone; restore it, or delete .*0\.json"):
        read_request(request.params, [str(tmp_path / "0.json")], town.area)


def test_a_full_disk_leaves_nothing_that_looks_whole(tmp_path):
    def fill(folder):
        (folder / "a.csv").write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")

    store = Store(tmp_path / "store")
    with pytest.raises(InputError, match="No space left"), store.lock("url"):
        store.add("url", {}, None, fill)
    assert not list(store.root.rglob("*.csv"))


def test_a_snapshot_is_never_overwritten_and_the_first_stays_chosen(tmp_path):
    store = Store(tmp_path)
    for number in range(12):

        def write(folder, number=number):
            (folder / "a").write_text(str(number))
            return Download(["a"], "2027")

        store.add("url", {}, None, write)
    assert [int(one.files[0].read_text()) for one in store.find("url", {})] == list(range(12))


def test_jobs_that_want_one_thing_fetch_it_once(project, online):
    class Slow(Files):
        def answer(self, request):
            time.sleep(0.2)
            return super().answer(request)

    online(ghsl=(site := Slow({"a.csv": b"a"})))
    town = town_with(project, "pois", {"url": f"{site.url}/a.csv"})
    with ThreadPoolExecutor(3) as pool:
        receipts = list(pool.map(town.fetch, ["pois"] * 3))
    assert (len(site.requests), receipts) == (1, receipts[:1] * 3)

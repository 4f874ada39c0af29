import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import shapely
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sitescout.errors import InputError
from sitescout.fetch.amap_journal import open_journal
from sitescout.fetch.amap_tiles import LARGEST, MICRO, Sweep
from sitescout.fetch.amap_types import CLASSES, type_codes
from sitescout.sources.datums import project as to_metres
from tests.standins.amap import KEY, Amap, error, synthetic_places
from tests.standins.server import WEB_PAGE, Reply, as_json

BOX = [116.33, 39.85, 116.46, 39.95]


@pytest.fixture
def town(project, monkeypatch, set_today):
    monkeypatch.setenv("AMAP_KEY", KEY)
    set_today("2027-03-01")
    usual = {"years": [2027], "boundary": {"bbox": BOX}, "margin_m": 0}
    usual["pois"] = {"source": "amap", "classes": ["05"]}
    return lambda **changes: project(**usual | changes)


@pytest.fixture
def amap(online):
    online(amap=(service := Amap(synthetic_places(1500))))
    return service


def numbers(receipt):
    return pd.read_parquet(receipt["files"][0])["id"].str[1:].astype(int).tolist()


@pytest.mark.parametrize(
    "quirks",
    [
        {},
        {"cap": 900},
        {"cap": 60},
        {"cap": 100, "past_cap": "repeat"},
        {"cap": 100, "past_cap": "error"},
        {"cap": 100, "most_claimed": 100},
        {"most_claimed": 25},
    ],
    ids=str,
)
def test_every_place_comes_once_whatever_the_cap(town, online, quirks):
    online(amap=Amap(synthetic_places(1500), **quirks))
    assert numbers(town().fetch("pois")) == list(range(1500))


@settings(suppress_health_check=list(HealthCheck), max_examples=25)
@given(
    count=st.integers(0, 1200),
    cap=st.integers(25, 400),
    later_cap=st.integers(25, 400),
    stop_at=st.integers(1, 60),
    count_is_capped=st.booleans(),
    digits=st.sampled_from([3, 6]),
)
def test_a_sweep_loses_nothing_though_it_stops_and_the_cap_changes(
    count, cap, later_cap, stop_at, count_is_capped, digits
):
    places = synthetic_places(count + 1, seed=count).round(digits)
    service, asked = Amap(places, cap=cap, most_claimed=cap if count_is_capped else 900), []

    def ask(*search):
        if len(asked) == stop_at and service.cap == cap:
            raise InterruptedError
        asked.append(search)
        return service.search(*search)

    with open_journal(Path(":memory:")) as journal:
        try:
            (sweep := Sweep(ask, journal, shapely.box(116, 39, 117, 41))).run(["05"])
        except InterruptedError:
            service.cap, stop_at = later_cap, None
            service.most_claimed = later_cap if count_is_capped else 900
            (sweep := Sweep(ask, journal, shapely.box(116, 39, 117, 41))).run(["05"])
        pages = [page for search in sweep.finished for page in journal.pages(search.name)]
    assert len({row[0] for page in pages for row in page.rows}) == len(places)
    assert len(asked) == len(set(asked))


def test_a_count_that_paging_never_meets_loses_nothing_and_is_reported(town, amap):
    search = amap.search
    amap.search = lambda *asked: (int(search(*asked)[0] * 1.1), search(*asked)[1])
    receipt = town().fetch("pois")
    assert numbers(receipt) == list(range(1500))
    assert "places that it did not deliver" in receipt["notes"][0]


def test_places_on_tile_edges_and_of_two_classes_come_once(town, online):
    edge = 111 * LARGEST / MICRO
    places = synthetic_places(600, ["05", "06"])
    places.loc[:200, "lon"], places.loc[200:400, "lon"] = edge, edge - 1e-6
    places.loc[::7, "typecode"] = "050500|060100"
    online(amap=Amap(places))
    receipt = town(pois={"source": "amap", "classes": ["05", "06"]}).fetch("pois")
    assert numbers(receipt) == list(range(600))


def test_a_mall_past_the_cap_is_split_by_type_or_else_named(town, online):
    places = synthetic_places(700).assign(lon=116.4, lat=39.9)
    online(amap=Amap(places))
    receipt = town().fetch("pois")
    assert (numbers(receipt), receipt["notes"]) == (list(range(700)), [])
    online(amap=Amap(places.assign(typecode="050100")))
    receipt = town(fetch={"snapshots": "other"}).fetch("pois")
    assert "may be missing at 116.4000,39.9000" in receipt["notes"][0]


def test_places_are_read_in_true_coordinates_with_cafes_as_the_target(town, online):
    # Amap's own conversion of WGS84 116.481499, 39.990475.
    places = pd.DataFrame({"typecode": ["050501", "050100"], "lon": 116.487585, "lat": 39.991754})
    online(amap=Amap(places))
    read = town(boundary={"bbox": [116.481, 39.990, 116.482, 39.991]}).read("pois")
    truth = np.ravel(to_metres([116.481499], [39.990475], "wgs84", read.area.crs))
    assert read.data[["x_m", "y_m"]].to_numpy() == pytest.approx(np.array([truth] * 2), abs=0.5)
    assert read.data["is_target"].tolist() == [True, False]


def test_amaps_real_records_are_understood(town, amap, shared_data):
    pois = json.loads((shared_data / "amap" / "v3_pois.json").read_bytes())
    pois[0] |= {"name": [], "location": []}
    reply = {"status": "1", "infocode": "10000", "count": "20", "pois": pois}
    amap.answer = lambda request: as_json(reply)
    places = pd.read_parquet(town().fetch("pois")["files"][0]).set_index("id")
    assert len(places) == 20
    assert places["lon"].isna().to_dict() == {poi["id"]: poi is pois[0] for poi in pois}
    assert places.loc[pois[1]["id"], "lat"] == float(pois[1]["location"].split(",")[1])


def test_every_published_code_is_asked_for(shared_data):
    published = pd.read_csv(shared_data / "amap" / "poi_codes.csv", dtype=str)["NEW_TYPE"]
    assert set(published) <= {code for name in CLASSES for code in type_codes(name)}


def test_a_spent_quota_is_not_retried_and_no_page_is_paid_for_twice(town, amap):
    amap.quota = 40
    with pytest.raises(InputError, match=r"quota is spent.* roughly \d+ to go"):
        town().fetch("pois")
    assert (len(amap.requests), town().snapshots) == (41, [])
    amap.quota = 1000
    assert numbers(town().fetch("pois")) == list(range(1500))
    assert len(amap.answered) == len(set(amap.answered))


def test_the_estimate_of_requests_to_go_is_near_the_truth(town, amap):
    amap.quota = 45
    with pytest.raises(InputError) as raised:
        town().fetch("pois")
    amap.quota = 1000
    town().fetch("pois")
    estimate = int(re.search(r"roughly (\d+) to go", str(raised.value))[1])
    assert estimate == pytest.approx(len(amap.answered) - 45, rel=0.3)


def test_the_budget_holds_over_runs_and_projects(town, amap):
    for store in ("one", "one", "two"):
        with pytest.raises(InputError, match="budget of 30 Amap requests is spent"):
            town(fetch={"amap_requests_per_month": 30, "snapshots": store}).fetch("pois")
    assert len(amap.requests) == 30


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (error(10001, f"INVALID_USER_KEY {KEY}"), "refused the key"),
        (error(10009), "Web Service"),
        (error(10003), "quota"),
        (error(20000), "code 20000"),
        (error(77777), "code 77777"),
        (Reply(status=403), "HTTP 403"),
    ],
)
def test_a_lasting_error_is_asked_once_and_shows_no_key(town, amap, fault, message):
    amap.faults = [fault]
    with pytest.raises(InputError, match=message) as raised:
        town().fetch("pois")
    assert len(amap.requests) == 1
    assert KEY not in str(raised.value)


def test_passing_faults_are_retried_but_not_for_ever(town, amap):
    cut = Reply(b'{"status": "1", "infocode": "10000"}', cut_at=5)
    faults = [error(10004), error(10021), error(30001), Reply(WEB_PAGE), Reply(status=502), cut]
    amap.faults = [cut] * 3
    with pytest.raises(InputError, match="failed 3 times") as raised:
        town().fetch("pois")
    assert KEY not in str(raised.getrepr(style="native"))
    amap.faults = [step for fault in faults for step in (fault, None, None)]
    assert numbers(town().fetch("pois")) == list(range(1500))


def test_nothing_is_asked_without_a_key_or_for_a_past_year(town, amap, monkeypatch):
    with pytest.raises(InputError, match="can't stand for 2022"):
        town(years=[2022]).fetch("pois")
    monkeypatch.delenv("AMAP_KEY")
    with pytest.raises(InputError, match=r"AMAP_KEY.*terms"):
        town().fetch("pois")
    assert not amap.requests


def test_an_earlier_snapshot_serves_its_year_and_no_other(town, amap, set_today, monkeypatch):
    first, paid = town().fetch("pois"), len(amap.requests)
    set_today("2028-01-10")
    assert town(years=[2028]).fetch("pois")["date"] == "2028-01-10"
    assert len(amap.requests) == 2 * paid
    monkeypatch.delenv("AMAP_KEY")
    assert town().fetch("pois") == first
    wider = town(margin_m=3000).fetch("pois")
    assert wider["files"] == first["files"]
    assert "not all of the margin" in wider["notes"][0]
    with pytest.raises(InputError, match="no snapshot of this area"):
        town(boundary={"bbox": [116, 39, 117, 40]}).fetch("pois")


def test_a_fetch_over_the_new_year_resumes_and_its_span_is_flagged(town, amap, set_today):
    set_today("2027-12-01")
    amap.quota = 40
    with pytest.raises(InputError):
        town().fetch("pois")
    set_today("2028-01-02")
    amap.quota = 1000
    receipt = town(years=[2028]).fetch("pois")
    assert "Fetched over 32 days" in receipt["notes"][0]
    assert len(amap.answered) == len(set(amap.answered))


def test_another_area_or_fewer_classes_repeat_no_request(town, online):
    places = synthetic_places(1500, ["05", "06"])
    online(amap=(amap := Amap(places)))
    both = {"source": "amap", "classes": ["05", "06"]}
    town(pois=both, boundary={"bbox": [116.39, 39.89, 116.4, 39.9]}).fetch("pois")
    assert numbers(town(pois=both).fetch("pois")) == list(range(1500))
    assert len(amap.answered) == len(set(amap.answered))
    amap.quota = 0
    catering = np.flatnonzero(places["typecode"].str.startswith("05")).tolist()
    assert numbers(town().fetch("pois")) == numbers(town().fetch("pois")) == catering
    assert len(town().snapshots) == 3


def test_districts_are_joined_and_keep_their_holes(town, online):
    west = shapely.box(116.3, 39.9, 116.4, 40).difference(shapely.box(116.32, 39.92, 116.37, 39.97))
    east = shapely.box(116.4, 39.9, 116.5, 40) | shapely.box(116.6, 39.9, 116.7, 40)
    online(amap=Amap(synthetic_places(1), {"110101": west, "110102": east}))
    area = town(boundary={"adcodes": [110101, 110102]}).area
    truth = shapely.transform(
        west | east, lambda x, y: to_metres(x, y, "gcj02", area.crs), interleaved=False
    )
    assert area.boundary.symmetric_difference(truth).area < truth.area / 1000
    with pytest.raises(InputError, match="no outline for the adcode 110199"):
        town(boundary={"adcodes": 110199}).fetch("boundary")

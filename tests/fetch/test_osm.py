import osmium
import pytest
import shapely

from sitescout.errors import InputError
from sitescout.fetch import osm
from tests.standins import city
from tests.standins.osm import Element, Nominatim, Overpass, match
from tests.standins.server import WEB_PAGE, Reply

BOX = {"bbox": list(city.BOUNDARY.bounds)}


@pytest.fixture
def overpass(online):
    online(overpass=(service := Overpass(city.elements())))
    return service


def contents(receipt):
    return [(one.type_str(), one.id) for one in osmium.FileProcessor(receipt["files"][0])]


@pytest.mark.parametrize(
    ("year", "as_of", "day"), [(2022, None, "2022-12-31"), (2022, "05-31", "2022-05-31")]
)
def test_cafes_are_those_of_the_day_and_buildings_count_once(project, overpass, year, as_of, day):
    pois = {"source": "osm", "as_of": as_of}
    read = project(boundary=BOX, margin_m=6000, years=[year], pois=pois).read("pois")
    truth = city.cafes().fillna("9999").query("opened <= @day < closed")
    assert sorted(read.data.query("is_target")["name"]) == sorted(truth["name"])
    assert read.records[0].date == day


def test_this_year_is_fetched_once_and_not_again_tomorrow(project, overpass, set_today):
    town = project(boundary=BOX, years=[2027])
    set_today("2027-02-03")
    first = town.fetch("pois")
    set_today("2027-02-04")
    assert (town.fetch("pois"), first["date"], len(overpass.requests)) == (first, "2027-02-03", 1)
    assert "[date:" not in overpass.requests[0].query["data"]


@pytest.mark.parametrize("what", ["pois", "roads"])
def test_a_partial_answer_is_split_and_gives_what_a_whole_one_does(project, overpass, what):
    settings = {"boundary": BOX, "roads": {"source": "osm"}}
    whole = contents(project(**settings).fetch(what))
    overpass.most = int(len(whole) * 0.9)
    in_parts = contents(project(**settings, fetch={"snapshots": "other"}).fetch(what))
    assert in_parts == whole
    assert len(set(whole)) == len(whole) > 1000
    assert len(overpass.requests) == 1 + 5


def test_an_answer_that_stays_partial_is_an_error_and_is_not_stored(project, overpass):
    overpass.most = 0
    town = project(boundary=BOX)
    with pytest.raises(InputError, match=r"only part of an answer.*timed out"):
        town.fetch("pois")
    assert not town.snapshots
    assert len(overpass.requests) <= 1 + 4 + 16


@pytest.mark.parametrize(
    "fault",
    [
        Reply(status=429),
        Reply(WEB_PAGE, 504),
        Reply(WEB_PAGE),
        Reply(b'<osm version="0.6"><node id="1" lat="1" lon="1"/>'),
        Reply(b'<osm version="0.6"></osm>', cut_at=9),
    ],
)
def test_retries_are_bounded(project, overpass, fault):
    town, overpass.faults = project(boundary=BOX), [fault] * 5
    with pytest.raises(InputError, match="failed 3 times"):
        town.fetch("pois")
    assert (len(overpass.requests), town.snapshots) == (3, [])
    assert len(contents(town.fetch("pois"))) > 1000


def test_overpass_is_asked_for_all_that_an_extract_would_give(project, online):
    corners = [(-9.16, 38.74), (-9.159, 38.74), (-9.159, 38.741)]
    ring = [Element("node", n + 1, at=at) for n, at in enumerate(corners)]
    outer = Element("way", 1, parts=ring + ring[:1])
    tags = [{"amenity": "cafe"}, {"railway": "station"}, {"building": "apartments"}]
    tags += [{"building": "shed"}, {"highway": "crossing"}]
    nodes = [Element("node", 10 + n, one, (-9.15, 38.73)) for n, one in enumerate(tags)]
    mall = Element("relation", 1, {"type": "multipolygon", "shop": "mall"}, parts=[outer])
    online(overpass=Overpass([*nodes, mall]))
    read = project(boundary=BOX).read("pois")
    assert sorted(read.data["kind"]) == ["apartments", "cafe", "mall", "station"]
    assert read.records[0].rows_read == 4


def test_an_area_with_no_data_is_not_stored(project, overpass):
    town = project(boundary={"bbox": [10, 10, 10.1, 10.1]})
    with pytest.raises(InputError, match="nothing"):
        town.fetch("pois")
    assert not town.snapshots


def test_a_whole_country_is_refused_before_any_request(project, overpass):
    with pytest.raises(InputError, match=r"too large for Overpass.*geofabrik"):
        project(boundary={"bbox": [-9.5, 36, 3, 44]}).fetch("pois")
    assert not overpass.requests


def test_a_place_is_an_outline_and_never_a_namesake_building(project, online, monkeypatch):
    monkeypatch.setattr(osm, "NOMINATIM_INTERVAL_S", 0)
    hall, spot = shapely.box(0, 0, 1e-4, 1e-4), shapely.Point(1, 1)
    matches = [match("São João Hall", hall, "building"), match("São João", spot, "place")]
    matches += [match("São João, A&B", city.BOUNDARY), match("São João, C", spot.buffer(1))]
    online(nominatim=Nominatim([*matches, match("Hamlet", spot), match("Hamlet", hall, "shop")]))
    read = project(boundary={"place": "São João"}).read("boundary")
    assert read.area.boundary.area == pytest.approx(82.8e6, rel=0.01)
    assert "taken to be São João, A&B. It also matches: São João, C" in " ".join(
        read.records[0].notes
    )
    for place in ("Hamlet", "Atlantis"):
        with pytest.raises(InputError, match=f"outline for '{place}'"):
            project(boundary={"place": place}).fetch("boundary")

import subprocess
import sys

import pytest

from sitescout.plan.fetches import list_fetches
from tests.standins import city
from tests.standins.amap import KEY
from tests.standins.osm import Overpass

BOX = {"bbox": list(city.BOUNDARY.bounds)}


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        ({"pois": {"source": "amap"}, "years": [2027]}, "AMAP_KEY"),
        ({"pois": {"source": "amap"}}, "can't stand for 2022"),
        ({"pois": {"source": "overture"}}, "can't stand for 2022"),
        ({"pois": {"source": "amap", "classes": "0505"}, "years": [2027]}, "'0505' can't be"),
        ({"boundary": {"adcodes": "Haidian"}}, "six digits"),
        ({"years": [2011]}, "starts in 2012"),
        ({"years": [2028]}, "has not begun"),
        ({"pois": {"source": "osm", "as_of": "03-01"}, "years": [2012]}, "from 2012-09-12"),
        ({"pois": {"source": "osm", "as_of": "06-30"}, "years": [2027]}, "not 2027-06-30"),
        ({"pois": {"source": "osm", "as_of": "30-06"}}, "write it as 06-30"),
        ({"pois": {"url": "data/pois.csv"}}, "use `file`"),
        ({"layers": {"x": {"source": "landscan", "file": "{year}.tif"}}}, "landscan.ornl.gov"),
        ({"layers": {"x": {"source": "viirs", "file": "lights.tif"}}}, "eogdata.mines.edu"),
        ({"layers": {"x": {"source": "worldpop", "country": "PT"}}}, "three letters"),
        ({"layers": {"x": {"source": "acs", "sum": "B01003_001E"}}}, "CENSUS_API_KEY"),
    ],
)
def test_problems_are_known_before_any_request(project, set_today, settings, problem):
    set_today("2027-01-04")
    lines = list_fetches(project(**{"boundary": BOX} | settings).plan)
    (found,) = [line.problem for line in lines if line.problem]
    assert problem in found


def test_the_list_says_what_the_store_has_for_this_area(project, online):
    online(overpass=Overpass(city.elements()))
    town = project(boundary=BOX, years=[2020, 2022])
    elsewhere = project(boundary={"bbox": [1, 1, 2, 2]}).area
    town.fetch("pois", 2020)
    for areas, expected in [({}, None), ({"town": town.area}, True), ({"town": elsewhere}, False)]:
        lines = list_fetches(town.plan, areas)
        assert [(one.edition, one.stored) for one in lines] == [("2020", expected), ("2022", False)]


def test_amaps_cost_is_shown_against_a_budget_of_the_free_allowance(project, monkeypatch):
    monkeypatch.setenv("AMAP_KEY", KEY)
    (line,) = list_fetches(project(boundary=BOX, pois={"source": "amap"}).plan)
    assert "5,000 of this month's budget of 5,000 are left" in line.cost
    assert "terms" in line.note


def test_planning_loads_no_heavy_package():
    code = "import sys, sitescout.plan.fetches; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "pandas", "requests", "shapely"} & set(loaded)

from datetime import date
from pathlib import Path

import pytest

from sitescout.config.load import check_config
from sitescout.plan.catchments import description
from sitescout.plan.forecast import backtest_caveat
from sitescout.plan.inputs import Plan
from sitescout.plan.requests import plan_request

CITY = {"years": [2020, 2024], "boundary": "b.json", "pois": "p.csv", "target": {"category": "a"}}


def plan_of(**changes):
    return Plan(check_config({"cities": {"town": CITY | changes}}), Path())


def test_each_edition_of_a_layer_has_its_own_columns_and_joined_table():
    sources = [
        {"url": "http://127.0.0.1/a.csv", "years": y, "sum": f"pop{y}"} for y in (2020, 2024)
    ]
    joined = {"file": "tracts.zip", "join": {"file": "spend_{year}.csv", "id": "id"}, "sum": "x"}
    plan = plan_of(layers={"population": sources, "spend": joined})
    assert plan.layer("town", "population", "2020").sum == ["pop2020"]
    assert description(plan, "town")["layers"]["population"]["sum"] == ["pop2024"]
    request = plan_request(plan, "town", "layer-spend", plan.edition("town", "layer-spend", 2020))
    assert request.params["feeds"][0]["files"]["join"].endswith("spend_2020.csv")


@pytest.mark.parametrize(
    ("changes", "has_history", "caveat"),
    [
        ({}, False, "One snapshot"),
        ({"pois": "p_{year}.csv"}, True, ""),
        ({"pois": "p_{year}.csv", "target": "t.csv"}, False, "One snapshot"),
        ({"target": "t_{year}.csv"}, True, "One set of POIs"),
    ],
)
def test_one_file_for_all_years_is_no_history(changes, has_history, caveat):
    city = plan_of(**changes).cities["town"]
    assert city.has_history == has_history
    assert backtest_caveat(city).partition(" of the")[0].partition(" serves")[0] == caveat


def test_sales_are_of_a_year_that_has_ended():
    year = date.today().year
    assert description(plan_of(years=year), "town")["year"] == year - 1
    assert description(plan_of(revenue={"year": 2023}), "town")["year"] == 2023


def test_the_order_of_groups_is_in_the_caches_key():
    def key(groups):
        plan = plan_of(pois={"file": "p.csv", "categories": {"column": "c", "groups": groups}})
        return plan_request(plan, "town", "pois", "all").params

    assert key({"a": "x*", "b": "*"}) != key({"b": "*", "a": "x*"})

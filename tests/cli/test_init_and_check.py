import pandas as pd
import pytest
import yaml

from sitescout.cli.main import main
from sitescout.plan.inputs import open_plan
from tests import towns
from tests.running import write_config


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        code = main(list(arguments))
        return code, " ".join("".join(capsys.readouterr()).split())

    return run


def only_city():
    (city,) = open_plan("sitescout.yaml").cities.values()
    return city


@pytest.mark.parametrize(
    "place",
    ["Lisbon", "北京", "Saint-Étienne, France", "No", "a: b # c {d}", '../"x"', "?!", "123"],
)
def test_any_place_name_stays_text(command, place):
    assert command("init", place, "--target", "Coffee shop")[0] == 0
    city = only_city()
    assert (city.title, city.boundary[0].place, city.target[0].category) == (place, place, ["cafe"])


def test_options_and_the_store_list_reach_the_config(command):
    columns = {"Store": ["01"], "Opened": ["2020-03-01"], "Sales": [9], "lon": [2.1], "lat": [1.0]}
    pd.DataFrame(columns).to_excel("our stores.xlsx", index=False)
    command(
        "init", "X", "--target", "cafe", "--stores", "our stores.xlsx", "--walk", "--sites", "5"
    )
    city = only_city()
    assert city.stores[0].only("id", "opened", "revenue") == {
        "id": "Store",
        "opened": "Opened",
        "revenue": "Sales",
    }
    assert (city.revenue.catchment.mode, city.study.cell_m, city.forecast.sites) == ("walk", 250, 5)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["Lisbon"], "--target cafe"),
        (["Lisbon", "--target", "pharmcy"], "pharmacy"),
        (["Lisbon", "--target", "cafe", "--stores", "absent.csv"], "no file absent.csv"),
        (["Lisbon", "--target", "cafe", "--sites", "0"], "forecast.sites"),
        (["Beijing", "--target", "cafe", "--stores", "china.csv"], "--datum gcj02"),
    ],
)
def test_a_mistake_writes_no_config(command, tmp_path, arguments, message):
    (tmp_path / "china.csv").write_text("lon,lat\n116.39,39.92\n")
    code, output = command("init", *arguments)
    assert code and message in output
    assert not (tmp_path / "sitescout.yaml").exists()


def test_a_config_is_never_overwritten(command, tmp_path):
    assert "sitescout init" in command("check")[1]
    command("init", "--demo")
    assert "already here" in command("init", "Lisbon", "--target", "cafe")[1]
    assert only_city().generate
    assert command("check")[0] == 0


def test_check_lists_every_problem_at_once(command, tmp_path):
    (tmp_path / "stores.csv").write_text("store,address\n1,High Street\n")
    city = {"stores": "stores.csv", "zones": "absent.geojson", "target": {"category": "cafee"}}
    write_config(tmp_path, towns.write_town(tmp_path, {2020: towns.town()}, **city))
    code, output = command("check")
    assert code == 1
    for text in ("absent.geojson", "did you mean 'cafe'", "stores.csv", "Problems to fix: 3"):
        assert text in output
    assert "They need two or more `years`" in output
    assert not (tmp_path / "results").exists()


def test_check_says_what_is_fetched_and_reads_the_stores_before_the_boundary(command, tmp_path):
    (tmp_path / "stores.csv").write_text("store,opened,lon,lat\n1,2020-01-01,2.1,1.0\n")
    command("init", "Lisbon", "--target", "cafe", "--stores", "stores.csv")
    code, output = command("check")
    assert code == 0 and "Overpass); cost: free" in output
    (tmp_path / "stores.csv").write_text("store,opened,lon,lat\n1,03/04/2020,2.1,1.0\n")
    code, output = command("check")
    assert code == 1 and "day_first" in output


def test_a_year_that_no_source_serves_is_a_config_error(command, tmp_path):
    config = towns.write_town(tmp_path, {2020: towns.town()}, pois={"file": "a.csv", "years": 2019})
    (tmp_path / "sitescout.yaml").write_text(yaml.safe_dump(config))
    assert "no source of `pois` serves 2020" in command("check")[1]


def test_check_knows_a_scorecards_names(command, tmp_path):
    weights = {"weights": {"ofices": 1}}
    write_config(tmp_path, towns.write_town(tmp_path, {2020: towns.town()}, forecast=weights))
    assert "did you mean 'offices'" in command("check")[1]

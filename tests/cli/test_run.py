"""`sitescout run`, as a user meets it."""

import hashlib
import os
from datetime import date

import numpy as np
import pandas as pd
import pytest

from sitescout.tables import read_json
from tests import towns
from tests.running import sitescout, write_config
from tests.standins import city as synthville


def test_a_run_with_nothing_to_do_still_gives_the_answer(small_run):
    records = list(small_run.glob("results/runs/*.json"))
    output = sitescout(small_run, "run").output
    for text in ("SYNTHETIC", "S1", "simple rule", str(small_run / "results/demo/report.html")):
        assert text in output
    assert list(small_run.glob("results/runs/*.json")) == records


def test_options_reach_snakemake(small_run):
    output = sitescout(small_run, "run", "study", "-n", "--config", "study={seeds: 5}").output
    assert "rule unpruned" in output
    assert "rule score:" not in output and "Report:" not in output
    assert "--no-such" in sitescout(small_run, "run", "--no-such", check=False).output


def test_a_mistake_ends_with_its_message_alone_and_the_run_is_recorded(tmp_path):
    config = towns.write_town(tmp_path, {2020: towns.town()}, target={"category": "cafee"})
    config["fetch"] = {"services": {"overpass": "http://user:secret@127.0.0.1/api?token=secret"}}
    write_config(tmp_path, config)
    run = sitescout(tmp_path, "run", check=False)
    assert run.returncode
    (message,) = [line for line in run.output.splitlines() if line and " steps |" not in line]
    assert message.startswith("sitescout: error: town: ")
    assert message.endswith("did you mean 'cafe'?")

    (file,) = tmp_path.glob("results/runs/*.json")
    record, pois = read_json(file), tmp_path / "pois_2020.csv"
    assert record["inputs"][str(pois)] == f"sha256:{hashlib.sha256(pois.read_bytes()).hexdigest()}"
    assert record["config"]["cities"]["town"]["study"]["seeds"] == 2
    assert record["packages"]["numpy"] == np.__version__
    assert "secret" not in file.read_text()


@pytest.mark.parametrize(
    ("text", "message"),
    [("cities: [", "not valid YAML"), ("cities: {a: {yeers: 2020}}", "did you mean 'years'")],
)
def test_a_bad_config_is_named(tmp_path, text, message):
    (tmp_path / "sitescout.yaml").write_text(text)
    run = sitescout(tmp_path, "run", check=False)
    assert run.returncode
    assert run.output.startswith("sitescout: error: ") and message in run.output


@pytest.mark.full
def test_from_a_spreadsheet_and_a_name_to_five_sites_in_two_commands(tmp_path):
    rng = np.random.default_rng(0)
    places = synthville.degrees(rng.uniform(-3600, 3600, (3000, 2)))
    bustle = synthville.bustle(*places.T)
    chosen = rng.choice(len(places), 60, replace=False, p=bustle / bustle.sum())
    opened = pd.Timestamp(date.today().year - 1, 1, 1) - pd.to_timedelta(range(0, 3000, 50), "D")
    stores = {
        "Store": [f"{number:03d}" for number in range(60)],
        "Opened": opened,
        "Sales": (4e5 * bustle[chosen] ** 0.5 * rng.lognormal(0, 0.1, 60)).round(),
        "Longitude": places[chosen, 0],
        "Latitude": places[chosen, 1],
    }
    pd.DataFrame(stores).to_excel(tmp_path / "our stores.xlsx", index=False)
    options = ["--target", "cafe", "--stores", "our stores.xlsx", "--sites", "5", "--walk"]
    with synthville.keyless_city(tmp_path / "state") as variables:
        sitescout(tmp_path, "init", synthville.PLACE, *options)
        run = sitescout(tmp_path, "run", "--config=study={seeds: 5}", env=os.environ | variables)
    checked = sitescout(tmp_path, "check").output
    assert "60 of 60 rows kept" in checked and "cost:" not in checked
    city = tmp_path / "results" / "synthville"
    sites = pd.read_csv(city / "revenue" / "candidates.csv")
    assert sorted(sites.id) == ["S1", "S2", "S3", "S4", "S5"]
    assert ((sites.low < sites.predicted) & (sites.net <= sites.predicted)).all()
    assert all(site in run.output for site in sites.id)
    assert str(city / "report.html") in run.output

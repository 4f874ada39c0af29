"""Fetching as jobs of the real workflow."""

import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from sitescout.config.load import read_config
from sitescout.fetch.amap_types import CLASSES
from sitescout.fetch.services import today
from sitescout.tables import read_json
from tests.fetch.project import QUICK
from tests.running import ROOT, run_workflow, write_config
from tests.standins import city, rasters
from tests.standins.amap import KEY, Amap, beijing_districts, beijing_places, synthetic_places
from tests.standins.osm import Element, Overpass
from tests.standins.server import Files

YEAR = today().year
RECEIPT = f"results/town/fetched/{YEAR}/pois/0.json"
TOKEN = "t0ken-in-the-url"


@pytest.fixture(autouse=True)
def key(online, monkeypatch):
    monkeypatch.setenv("AMAP_KEY", KEY)


def amap_config(bbox, classes, **fetch):
    town = {"years": [YEAR], "boundary": {"bbox": bbox}, "target": {"category": "cafe"}}
    town["pois"] = {"source": "amap", "classes": classes}
    return {"cities": {"town": town}, "fetch": QUICK | fetch}


def test_separate_runs_share_one_rate_limit(tmp_path, online):
    online(amap=(amap := Amap(synthetic_places(300))))
    config = amap_config([116.3, 39.8, 116.5, 40], ["05"], amap_requests_per_second=20)
    search = amap.answer
    # Neither run gets going until both can, or one might be done before the other starts.
    folders = [tmp_path / name for name in "ab"]

    def answer(request):
        deadline = time.monotonic() + 60
        while time.monotonic() < deadline and not all(
            (folder / "snapshots/amap/.partial").exists() or (folder / RECEIPT).exists()
            for folder in folders
        ):
            time.sleep(0.01)
        return search(request)

    def run(folder):
        folder.mkdir()
        run_workflow(folder, RECEIPT, config=config, cores=1)

    amap.answer = answer
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(run, folders))
    times = np.array([request.time for request in amap.requests])
    assert len(times) > 60
    assert (times[21:] - times[:-21]).min() >= 1


@pytest.mark.full
def test_snapshots_outlast_every_rerun_and_no_secret_is_written(tmp_path, online):
    online(amap=(amap := Amap(synthetic_places(600))), ghsl=(site := Files({"a.csv": b"a"})))
    config = amap_config([116.3, 39.8, 116.5, 40], ["05"])
    config["cities"]["town"]["zones"] = {"url": f"{site.url}/a.csv?token={TOKEN}"}
    targets, said = [RECEIPT, "results/town/fetched/all/zones/0.json"], []

    def run(*arguments, check=True):
        done = run_workflow(tmp_path, *targets, *arguments, config=config, cores=1, check=check)
        written = [
            file for file in tmp_path.rglob("*") if file.is_file() and file.suffix != ".yaml"
        ]
        said.extend([done.output.encode(), *(file.read_bytes() for file in written)])
        return done

    def snapshots():
        return {file: file.read_bytes() for file in tmp_path.glob("snapshots/*/[!.]*/*")}

    amap.quota = 20
    failed = run("--keep-going", "--retries", "2", check=False)
    assert "quota is spent" in failed.output
    assert (len(amap.requests), (tmp_path / RECEIPT).exists()) == (21, False)
    amap.quota = 1000
    run()
    kept, receipt = snapshots(), (tmp_path / RECEIPT).read_bytes()
    asked = len(amap.requests), len(site.requests)
    config["fetch"]["amap_requests_per_month"] = 0
    assert not run().jobs
    run("--delete-all-output")
    assert not (tmp_path / RECEIPT).exists()
    run("--forceall")
    assert (snapshots(), (tmp_path / RECEIPT).read_bytes()) == (kept, receipt)
    assert (len(kept), len(amap.requests), len(site.requests)) == (4, *asked)
    assert not any(secret.encode() in text for secret in (KEY, TOKEN) for text in said)


@pytest.mark.full
def test_beijing_comes_back_exactly_once_through_kills_and_a_spent_quota(
    tmp_path, online, shared_data
):
    places = beijing_places(shared_data)
    online(amap=(amap := Amap(places)))
    corners = places[["lon", "lat"]].agg(["min", "max"]).to_numpy().ravel().tolist()
    config = amap_config(corners, CLASSES, amap_requests_per_month=50_000)
    command = [sys.executable, "-m", "snakemake", RECEIPT, "--snakefile", ROOT / "Snakefile"]
    command += ["--cores", "1", "--nolock", "--configfile", write_config(tmp_path, config)]
    kills = (3001, 9002)
    for requests in kills:
        run = subprocess.Popen(command, cwd=tmp_path, start_new_session=True)
        while len(amap.answered) < requests:
            assert run.poll() is None
            time.sleep(0.01)
        os.killpg(run.pid, signal.SIGKILL)
        run.wait()
    amap.quota = 15_000
    assert "quota is spent" in run_workflow(tmp_path, RECEIPT, config=config, check=False).output
    assert not list(tmp_path.glob("snapshots/amap/*/manifest.json"))
    amap.quota = 50_000
    run_workflow(tmp_path, RECEIPT, config=config)

    receipt = read_json(tmp_path / RECEIPT)
    found = pd.read_parquet(receipt["files"][0])
    assert found["id"].str[1:].astype(int).tolist() == list(range(498_534))
    np.testing.assert_allclose(found[["lon", "lat"]], places[["lon", "lat"]], rtol=0, atol=1e-6)
    assert receipt["notes"] == []
    # Only a request that was under way at a kill is made again.
    assert len(amap.answered) - len(set(amap.answered)) <= len(kills)
    requests = pd.Series([types[:2] for _, types, *_ in amap.answered]).value_counts()
    floor = places["typecode"].str[:2].value_counts() / 25
    assert (requests / floor)[floor.index[floor > 200]].max() < 2


@pytest.mark.full
def test_the_papers_config_runs_with_23_features(tmp_path, online, shared_data):
    """On a tenth of the shared POIs. Roads, rasters and three rare classes are synthetic."""
    cafes = pd.read_csv(shared_data / "beijing" / "restaurants.csv.gz").query(
        "category == '咖啡厅'"
    )
    rare = synthetic_places(60, ["22", "99"], spread=0.04)
    indoor = synthetic_places(9, ["97"], spread=0.04)
    places = [beijing_places(shared_data)[::10], cafes.assign(typecode="050500"), rare, indoor]
    places = pd.concat(places, ignore_index=True)[["typecode", "lon", "lat"]]
    bounds = (115.9, 39.6, 116.8, 40.3)

    def bustle(lon, lat):
        return np.exp(-np.hypot(lon - 116.4, lat - 39.9) / 0.1)

    ends = [((lon, 39.7), (lon, 40.2)) for lon in np.arange(116.1, 116.65, 0.02)]
    roads = [
        Element(
            "way",
            n,
            {"highway": "primary"},
            parts=[Element("node", 2 * n + e, at=pair[e]) for e in (0, 1)],
        )
        for n, pair in enumerate(ends, 1)
    ]
    lights = city.raster_services(bustle, bounds, "none")["night_lights"]
    amap = Amap(places, beijing_districts(shared_data))
    online(amap=amap, overpass=Overpass(roads), night_lights=lights)
    data = tmp_path / "data" / "beijing"
    data.mkdir(parents=True)
    for year in (2020, 2022):
        places.sample(frac=0.9, random_state=year).to_csv(data / f"amap_{year}.csv", index=False)
    people, grid = rasters.sampled(bustle, bounds, 4326, 1 / 120)
    landscan = rasters.geotiff((people * 20_000).astype("int32"), grid)
    (data / "landscan-global-2020.tif").write_bytes(landscan)
    shutil.copy(shared_data / "beijing" / "house_prices.csv", data)
    shutil.copy(shared_data / "beijing" / "business_areas.geojson", data / "zones.geojson")

    config = read_config(ROOT / "config" / "beijing.yaml") | {"study": {"seeds": 1, "trees": 10}}
    beijing = config["cities"]["beijing"]
    beijing["years"][-1] = beijing["pois"][-1]["years"][-1] = YEAR
    config["fetch"] |= QUICK
    (tmp_path / "config").mkdir()
    file = write_config(tmp_path / "config", config)
    run_workflow(tmp_path, "--dry-run", config=file)
    run_workflow(tmp_path, summary := f"results/beijing/{YEAR}/study.json", config=file, cores=1)
    study = read_json(tmp_path / summary)
    assert study["features"] == 23
    assert study["cells"] == pytest.approx(5508, rel=0.01)  # the paper's count

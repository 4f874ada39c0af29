"""Places that the paper's defaults don't fit get a sound result or a message with the cause."""

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely

from sitescout.sources.datums import from_wgs84
from sitescout.tables import read_json
from tests import towns
from tests.outputs import assert_sound_study
from tests.running import run_workflow


def test_one_store_an_empty_category_a_constant_layer_and_no_cell_near_a_road(tmp_path):
    points = towns.town() | {"cafe": np.array([[6000.0, 6000]]), "away": np.array([[-900.0, 0]])}
    towns.write_shapes([shapely.LineString([(0, 0), (300, 0)])], tmp_path / "roads.geojson")
    towns.write_shapes([towns.BOX.buffer(900)], tmp_path / "flat_2019.geojson", tax=[0.2])
    layers = {"flat": {"file": "flat_{year}.geojson", "mean": "tax"}}
    config = towns.write_town(tmp_path, {2020: points}, roads="roads.geojson", layers=layers)
    run_workflow(tmp_path, "study", "forecast", config=config)
    city = tmp_path / "results" / "town"
    assert_sound_study(city, [2020], ["all"])
    notes = " ".join(read_json(city / "2020" / "study.json")["notes"])
    for cause in ("away", "flat_tax", "With 1 of", "no road-buffer model", "main", "of 2019"):
        assert cause in notes
    assert read_json(city / "verdict.json")["verdict"] == "too few"


@pytest.mark.full
def test_one_snapshot_is_not_tested_against_the_stores_that_it_holds(tmp_path):
    points = towns.town()
    towns.write_sites(points["cafe"][:90], tmp_path / "ours.csv", opened="2022-06-01")
    stores = {"file": "ours.csv", "opened": "opened"}
    config = towns.write_town(
        tmp_path, {2024: points}, years=[2020, 2024], pois="pois_2024.csv", stores=stores
    )
    run_workflow(tmp_path, "results/town/verdict.json", config=config)
    verdict = read_json(tmp_path / "results/town/verdict.json")
    assert (verdict["verdict"], verdict["own"]) == ("too few", None)
    assert "One snapshot" in verdict["text"]


def test_a_target_that_is_not_there_is_named(tmp_path):
    config = towns.write_town(tmp_path, {2020: towns.town() | {"cafe": np.array([[-900.0, 0]])}})
    run = run_workflow(tmp_path, "study", config=config, check=False)
    assert run.returncode
    assert "none of the target's 1 stores is inside the boundary" in run.output
    assert "Traceback" not in run.output


@pytest.mark.full
def test_constraints_a_scorecard_and_a_shifted_datum(tmp_path, monkeypatch):
    # The same town, moved to where Amap's datum applies.
    monkeypatch.setattr(towns, "AREA", towns.Area(towns.pyproj.CRS(32650), towns.BOX, towns.BOX))
    monkeypatch.setattr(towns, "ORIGIN_M", np.array([440_000, 4_400_000]))
    shapes = {
        "roads": shapely.LineString([(5000, 0), (5000, 12_000)]),
        "inside": shapely.box(0, 0, 12_000, 9000),
        "outside": shapely.box(0, 2000, 12_000, 4000),
    }
    for name, shape in shapes.items():
        towns.write_shapes([shape], tmp_path / f"{name}.geojson")
    lon, lat = from_wgs84(*towns.in_degrees([[5250, 5250], [30_000, 0]]), "gcj02")
    pd.DataFrame({"id": ["01", "02"], "lon": lon, "lat": lat}).to_csv(tmp_path / "offers.csv")
    config = towns.write_town(
        tmp_path,
        {2020: towns.town(), 2022: towns.town(cafes=1200)},
        **{name: {"file": f"{name}.geojson", "datum": "wgs84"} for name in shapes},
        candidates={"file": "offers.csv", "datum": "GCJ-02"},
        pois={"file": "pois_{year}.csv", "datum": "wgs84"},
        forecast={"near_road_m": 800, "weights": {"shops": 1}, "rank_by": "scorecard", "sites": 99},
    )
    run_workflow(tmp_path, "forecast", config=config)
    city = tmp_path / "results" / "town"
    picks = gpd.read_file(city / "shortlist.gpkg", layer="shortlist")
    x_m, y_m = (picks.to_crs(32650).get_coordinates() - towns.ORIGIN_M).to_numpy().T
    assert (np.abs(x_m - 5000) <= 801).all()
    assert ((y_m < 2000) | ((y_m > 4000) & (y_m < 9000))).all()
    assert "shops" in picks.reason_1[0]
    assert f"Only {len(picks)} of the 99" in read_json(city / "forecast/shortlist.json")["notes"][0]
    shifted = gpd.read_file(city / "shortlist.gpkg", layer="shortlist_gcj02")
    assert (shifted.geometry.x - picks.geometry.x).between(0.004, 0.008).all()
    offers = pd.read_csv(city / "candidate_scores.csv", dtype={"id": str})
    np.testing.assert_allclose(offers[["lon_gcj02", "lat_gcj02"]].T, [lon, lat], atol=2e-6)
    assert offers.id.tolist() == ["01", "02"]
    assert "outside" in offers.note[1]
    assert "scorecard" in set(pd.read_csv(city / "backtest.csv").ranking)

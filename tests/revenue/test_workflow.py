"""The revenue target, run by the real workflow."""

import shutil

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest

from sitescout.config.load import check_config, read_config
from sitescout.config.revenue import Revenue
from sitescout.errors import InputError
from sitescout.revenue.analysis import analyse
from sitescout.tables import read_json
from tests import towns
from tests.revenue.planted import planted_stores
from tests.running import run_workflow

QUICK = {"folds": 3, "repeats": 2, "boruta_rounds": 10}


def read(folder, name):
    return pd.read_csv(folder / f"{name}.csv", dtype={"id": str, "store_id": str})


@pytest.fixture
def demo(small_run):
    return small_run / "results" / "demo"


def test_kriging_recovers_the_planted_effect(demo):
    stores = read(demo, "revenue/stores").merge(read(demo, "synthetic/truth"))
    stages = read(demo, "revenue/stages").set_index("stage")
    found = stores.kriged.corr(stores.spatial_effect)
    print(f"correlation {found:.2f}", stages.r2.round(3).to_dict())
    assert found > 0.5  # the features take up a part of the effect too
    assert stages.kept["kriging"]
    assert stages.r2["kriging"] > stages.r2[:"tuning"].max() + 0.05


@pytest.mark.full
@pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")
def test_shuffled_revenue_is_not_explained(demo):
    stores = pd.read_parquet(demo / "revenue" / "store_features.parquet")
    shuffled = stores.assign(revenue=np.random.default_rng(0).permutation(stores.revenue))
    summary = analyse(shuffled, Revenue(), year=2024).summary
    print(f"R² {summary['r2']:.3f}")
    assert -0.15 < summary["r2"] < 0.03
    assert not summary["location_explains"]


def test_one_table_has_all_about_the_candidates(demo):
    table, given = read(demo, "revenue/candidates"), read(demo, "candidate_scores")
    assert table["rank"].tolist() == list(range(1, 41))
    assert table.net.is_monotonic_decreasing
    assert table.predicted.between(table.low, table.high).all()
    assert table.recent_coverage.between(0.5, 1).all()
    np.testing.assert_allclose(table.net, table.predicted - table.transfer)
    table, given = table.set_index("id").sort_index(), given.set_index("id").sort_index()
    pd.testing.assert_frame_equal(table[["score", "rent"]], given[["score", "rent"]])
    transfers = read(demo, "revenue/transfers")
    np.testing.assert_allclose(transfers.groupby("id").transfer.sum(), table.transfer)
    shap = pd.read_parquet(demo / "revenue" / "candidate_shap.parquet")
    np.testing.assert_allclose(shap.groupby("id").amount.sum(), table.predicted)
    assert set(read(demo, "revenue/portfolio").id) == set(table.index[table.chosen])
    catchments = gpd.read_parquet(demo / "revenue" / "candidate_catchments.parquet")
    assert catchments.is_valid.sum() == 3 * 40


@pytest.mark.full
def test_the_shortlist_stands_in_for_candidates(small_run, tmp_path):
    folder = shutil.copytree(small_run, tmp_path / "demo")
    config = read_config(folder / "sitescout.yaml")
    del config["cities"]["demo"]["candidates"]
    run = run_workflow(folder, "revenue", config=config)
    assert "train_revenue" not in dict(run.jobs)
    table, picks = (read(folder / "results/demo", n) for n in ("revenue/candidates", "shortlist"))
    assert table.set_index("id").score.to_dict() == picks.set_index("id").score.to_dict()
    assert table["flags"].str.contains("no value for floor_m2").all()


@pytest.mark.full
def test_a_store_table_is_enough_and_new_candidates_retrain_nothing(tmp_path):
    stores = planted_stores(70).rename(columns={"f_floor_m2": "m2"})
    stores["lon"], stores["lat"] = towns.in_degrees(stores[["x_m", "y_m"]])
    stores[["id", "lon", "lat", "chain", "m2", "revenue"]].to_csv(tmp_path / "s.csv", index=False)
    city = {"years": 2024, "stores": {"file": "s.csv", "revenue": "revenue"}}
    city["stores"]["attributes"] = ["chain", "m2"]
    config = {"cities": {"town": city}, "revenue": QUICK}
    run_workflow(tmp_path, "revenue", config=config)
    folder = tmp_path / "results" / "town" / "revenue"
    assert read_json(folder / "summary.json")["location_explains"]

    lon, lat = towns.in_degrees([[5000, 5000], [5000, 5000], [28_000, 5000], [90_000, 0]])
    offers = pd.DataFrame({"id": ["=a", "007", "remote", "away"], "lon": lon, "lat": lat})
    offers = offers.assign(chain=["large", "Large", "Kiosk", ""], m2=[100, 100, None, 50], rent=9)
    offers.to_csv(tmp_path / "offers.csv", index=False)
    city["candidates"] = "offers.csv"
    assert "train_revenue" not in dict(run_workflow(tmp_path, "revenue", config=config).jobs)
    table = read(folder, "candidates").set_index("id")
    assert table.transfer["remote"] == 0 < table.transfer["007"]
    assert table.chosen[["'=a", "007"]].sum() == 1
    assert "no store is of the chain 'Kiosk'" in table["flags"]["remote"]
    assert np.isnan(table["rank"]["away"])

    offers[:1].to_csv(tmp_path / "offers.csv", index=False)
    run = run_workflow(tmp_path, "revenue", config=config)
    assert set(dict(run.jobs)) == {"read_input", "judge_candidates"}
    assert read(folder, "candidates").net[0] == pytest.approx(table.net["'=a"])


@pytest.mark.parametrize(
    ("revenue", "message"),
    [
        ({"portfolio": {"size": "m3"}}, "no attribute is called 'm3'; did you mean 'm2'"),
        ({"portfolio": {"demand": "people"}}, "no layer is called 'people'"),
        ({"portfolio": {"budget": 5}}, "`budget` needs `cost`"),
        ({"catchment": {"mode": "walk", "radius_m": 300}}, "`radius_m` has no effect"),
    ],
)
def test_settings_that_cannot_work_are_refused(revenue, message):
    stores = {"file": "stores.csv", "revenue": "sales", "attributes": "m2"}
    with pytest.raises(InputError, match=message):
        check_config({"cities": {"town": {"years": 2024, "stores": stores}}, "revenue": revenue})

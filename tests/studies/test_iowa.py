"""Real sales: Iowa's spirits retailers in 2021. With `-s`, prints the figures in the docs."""

import numpy as np
import pandas as pd
import pytest

from sitescout.config.revenue import Revenue
from sitescout.revenue.analysis import analyse
from sitescout.revenue.encoding import Encoding
from sitescout.revenue.scores import held_out_scores
from sitescout.revenue.training import Effort
from sitescout.revenue.validation import hold_out
from sitescout.tables import read_json
from tests.running import STUDIES

pytestmark = pytest.mark.full
SHOWN = ["stores", "r2", "chain_mean_r2", "within_chain_r2", "error_cut", "median_error"]
SHOWN += ["chain_mean_median_error", "coverage", "bias", "interval_ratio"]


def show(label, scores):
    print(
        f"\n{label}:", {name: round(scores[name], 3) for name in SHOWN}, scores.get("verdict", "")
    )


@pytest.fixture(scope="module")
def iowa(shared_data, finished_run):
    return finished_run("iowa", "revenue", config=STUDIES / "iowa.yaml") / "results/iowa/revenue"


@pytest.fixture(scope="module")
def features(iowa):
    return pd.read_parquet(iowa / "store_features.parquet")


def test_the_model_beats_the_chain_mean(iowa, features):
    summary, stores = read_json(iowa / "summary.json"), pd.read_csv(iowa / "stores.csv")
    show("10-fold", summary)
    actual, predicted = np.log(stores.revenue), np.log(stores["median"])
    assert (len(stores), summary["folds"], summary["location_explains"]) == (1244, 10, True)
    assert min(summary["r2"], 1 - np.mean((actual - predicted) ** 2) / actual.var(ddof=0)) >= 0.69
    assert summary["chain_mean_r2"] == pytest.approx(0.59, abs=0.01)
    assert summary["within_chain_r2"] > 0.2
    assert not features.columns.str.contains("f_.*(?:sales|revenue|months)").any()
    assert stores["flags"].str.contains("far from any road").sum() == 222


def test_intervals_and_totals_hold_in_each_large_chain(iowa):
    stores = pd.read_csv(iowa / "stores.csv")
    stores["covered"] = stores.revenue.between(stores.low, stores.high)
    assert 0.76 <= stores.covered.mean() <= 0.84
    assert stores.predicted.sum() == pytest.approx(stores.revenue.sum(), rel=0.05)
    large = stores[stores.groupby("chain").id.transform("size") >= 80].groupby("chain")
    bias = large.predicted.sum() / large.revenue.sum() - 1
    print(pd.DataFrame({"coverage": large.covered.mean(), "bias": bias}).round(3))
    assert large.covered.mean().between(0.7, 0.9).sum() == 6
    assert bias.abs().max() <= 0.1


def test_stores_that_did_not_sell_in_2019(shared_data, features):
    sales = pd.read_csv(shared_data / "iowa" / "stores.csv", dtype={"store": str})
    is_new = features.id.isin(sales.store[sales.months_2019 == 0])
    stores, rows = (
        Encoding.of(features).encode(features),
        (np.flatnonzero(~is_new), np.flatnonzero(is_new)),
    )
    held_out = hold_out(stores, rows, Effort.of(len(rows[0]), Revenue()), Revenue())
    scores = held_out_scores(stores, held_out, rows[1])
    show("new stores", scores)
    assert scores["stores"] == 126
    assert scores["error_cut"] > 0
    assert scores["coverage"] > 0.6


@pytest.mark.parametrize("chain", ["Casey's", "Hy-Vee"])
def test_sixty_stores_of_one_chain(features, chain):
    stores = features[features.chain == chain]
    sample = stores.sample(60, random_state=0)
    summary = analyse(sample, Revenue(), year=2021).summary
    show(chain, summary)
    assert summary["simple_model"]
    assert summary["coverage"] >= 0.7
    assert summary["location_explains"] == (chain == "Hy-Vee")


def test_the_new_stores_of_2021_are_weighed_as_candidates(iowa):
    table = pd.read_csv(iowa / "candidates.csv")
    assert table.transfer.between(0, table.predicted).sum() == len(table) == 149
    assert pd.read_csv(iowa / "transfers.csv").share_of_store.max() <= 1 + 1e-9
    assert read_json(iowa / "portfolio.json")["proven_best"]

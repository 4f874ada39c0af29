"""The model as a whole, on synthetic stores whose revenue follows a known rule."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from sitescout.config.revenue import Revenue
from sitescout.errors import InputError
from sitescout.revenue.analysis import analyse
from sitescout.revenue.eligibility import split_stores
from sitescout.revenue.encoding import Encoding
from sitescout.revenue.projection import project
from sitescout.revenue.training import Effort
from sitescout.revenue.validation import hold_out
from tests.revenue.planted import QUICK, YEAR, planted_stores


@pytest.fixture(scope="module")
def town():
    """Stores to train on, and as many new sites whose revenue is known too."""
    sites = planted_stores(1000, spatial=0.25)
    return sites[:400], sites[400:].reset_index(drop=True)


@pytest.fixture(scope="module")
def analysis(town):
    return analyse(town[0], QUICK, year=YEAR)


def predict(analysis, sites):
    return project(analysis.stored, sites.drop(columns="revenue"), similar_stores=3)


def test_kriging_and_the_planted_features_are_found(town, analysis):
    stages = analysis.tables["stages"].set_index("stage")
    assert analysis.summary["location_explains"]
    assert stages.r2["kriging"] > stages.r2["linear"] + 0.03 > stages.r2["chain_mean"] + 0.1
    assert stages.note[~stages.kept].str.startswith("left out").all()
    assert np.corrcoef(analysis.tables["stores"].kriged, town[0].spatial_effect)[0, 1] > 0.8
    selection = analysis.tables["selection"].set_index("feature")
    assert set(selection.index[selection.stability]) == {"floor_m2", "people"}
    assert selection.lasso[["floor_m2", "people"]].all()
    assert set(selection.index[selection.boruta == "confirmed"]) == {"floor_m2", "people"}


def test_new_sites_are_covered_chain_by_chain():
    """Over several towns, as one town's coverage varies by 4 points."""
    effort = Effort(trees=False, kriging=True, inner_folds=5, trials=0, repeats=1)
    rows, covered = (np.arange(400), np.arange(400, 1000)), []
    for seed in range(6):
        sites = planted_stores(1000, seed, spatial=0.25)
        found = hold_out(Encoding.of(sites).encode(sites), rows, effort, QUICK).estimates
        covered.append(
            sites.revenue[400:].between(found.low, found.high).groupby(sites.chain).mean()
        )
    # Calibration sees four fifths of the stores, so intervals err on the wide side.
    assert pd.DataFrame(covered).mean().between(0.78, 0.88).all()


def test_candidates_sum_to_their_total_and_a_noisy_chain_gets_wider_intervals(town, analysis):
    sites = town[1].join(predict(analysis, town[1]).predictions.drop(columns="id"))
    chains = sites.assign(width=np.log(sites.high / sites.low)).groupby("chain")
    assert chains.width.mean()["Large"] > 1.5 * chains.width.mean()["Small"]
    assert chains.predicted.sum().tolist() == pytest.approx(chains.truth.sum().tolist(), rel=0.06)


def test_predicted_is_the_mean_and_not_the_median():
    stores = planted_stores(700, noise=(0.9, 0.9), idle=0)
    table = analyse(stores, QUICK, year=YEAR).tables["stores"]
    assert table.predicted.sum() == pytest.approx(stores.truth.sum(), rel=0.1)
    assert table["median"].sum() < 0.75 * stores.truth.sum()


def test_shap_adds_up_for_stores_and_candidates(town, analysis):
    projection = predict(analysis, town[1][:20])
    pairs = (analysis.shap, analysis.tables["stores"]), (projection.shap, projection.predictions)
    for shap, table in pairs:
        sums = shap.groupby("id")[["shap", "amount"]].sum().loc[table.id]
        np.testing.assert_allclose(sums.amount, table.predicted)
        np.testing.assert_allclose(np.exp(sums.shap), table.predicted)
        # What the terms leave over is one factor a chain, so they miss no part of the model.
        assert shap.query("kind == 'mean_correction'").shap.abs().max() < 0.12
        assert shap.query("kind == 'kriged'").shap.std() > 0.1


def test_an_empty_shortlist_gives_empty_tables(town, analysis):
    projection = predict(analysis, town[1][:0])
    assert [len(table) for table in vars(projection).values()] == [0, 0, 0]


def test_odd_candidates_are_flagged_and_less_certain(town, analysis):
    twin = town[0].query("chain == 'Small'").iloc[[0]]
    changes = [{}, {"chain": " SMALL"}, {"chain": "New"}, {"f_people": None}]
    changes += [{"f_floor_m2": 9000}, {"x_m": 90_000}]
    projection = predict(analysis, pd.concat([twin.assign(**change) for change in changes]))
    found = projection.predictions
    assert found.predicted[1] == found.predicted[0]
    assert found["flags"][0] == ""
    for row, text in {
        2: "chain 'New'",
        3: "no value for people",
        4: "floor_m2 is",
        5: "km",
    }.items():
        assert text in found["flags"][row]
    assert found.unlike_any_store.tolist() == [False] * 4 + [True] * 2
    width = found.high / found.low
    assert (width[[2, 3, 5]] > 1.15 * width[0]).all()
    assert projection.similar_stores.loc[0, ["store_id", "distance"]].tolist() == [
        twin.id.iloc[0],
        0,
    ]


@pytest.mark.parametrize("selector", ["lasso", "stability", "boruta"])
def test_held_out_revenue_reaches_no_step_of_training(selector):
    table = split_stores(planted_stores(110, spatial=0.3), year=YEAR, min_months=12)[0]
    stores, rows = Encoding.of(table).encode(table), (np.arange(90), np.arange(90, 110))
    spoilt = replace(stores, log_revenue=np.where(np.arange(110) < 90, stores.log_revenue, np.nan))
    settings = Revenue(selector=selector, boruta_rounds=10)
    effort = Effort(trees=True, kriging=True, inner_folds=2, trials=2, repeats=1)
    first, second = (hold_out(sites, rows, effort, settings) for sites in (stores, spoilt))
    assert {"selection", "tuning", "kriging"} < set(first.by_stage)
    assert first.by_stage.equals(second.by_stage)
    assert first.estimates.equals(second.estimates)


def test_revenue_shuffled_within_chains_is_not_explained(town):
    stores = town[0][:150]
    shuffled = stores.groupby("chain").revenue.transform(np.random.default_rng(0).permutation)
    analysis = analyse(stores.assign(revenue=shuffled), QUICK, year=YEAR)
    assert analysis.summary["verdict"].startswith("Location doesn't explain these sales")
    assert analysis.summary["within_chain_r2"] < 0.03
    assert predict(analysis, town[1][:30]).predictions.predicted.nunique() == 2


def test_thirty_stores_get_a_simple_model_and_intervals_that_hold(town):
    small = analyse(town[0][:30], QUICK, year=YEAR)
    assert small.summary["simple_model"]
    assert "forest" not in set(small.tables["stages"].stage)
    found = predict(small, town[1]).predictions
    assert town[1].revenue.between(found.low, found.high).mean() > 0.8


def test_order_and_threads_change_nothing(town):
    stores = town[0][:85]
    first = analyse(stores, QUICK, year=YEAR)
    second = analyse(stores[::-1], QUICK, year=YEAR, threads=2)
    pd.testing.assert_frame_equal(first.tables["stores"], second.tables["stores"], check_exact=True)


def test_awkward_rows_are_named(town):
    stores = town[0][:60].assign(months=np.nan, opened=pd.Timestamp("2015"))
    stores.loc[:2, "revenue"] = [0, -5, np.nan]
    stores.loc[3, "months"], stores.loc[4, "opened"] = 6, pd.Timestamp(YEAR, 10, 1)
    stores.loc[5, "revenue"] *= 100
    stores.loc[6, "revenue"] /= 10
    analysis = analyse(stores, QUICK, year=YEAR)
    reasons = [f"{kind} revenue" for kind in ("zero", "negative", "no", "part-year", "part-year")]
    assert analysis.tables["left_out"].reason.tolist() == reasons
    outliers = analysis.tables["outliers"].set_index("id").performance
    assert outliers[["00005", "00006"]].tolist() == ["far above", "far below"]
    assert "(00005)" in " ".join(analysis.summary["notes"])
    scaled = split_stores(stores, year=YEAR, min_months=6)[0].iloc[0]
    assert (scaled.revenue, scaled["flags"]) == (
        2 * stores.revenue[3],
        "revenue scaled from 6 months",
    )


def test_stores_at_one_address_cannot_vouch_for_each_other():
    stores = planted_stores(45).assign(revenue=np.random.default_rng(0).lognormal(10, 1, 45))
    twice = pd.concat([stores, stores.assign(id=stores.id + "b", x_m=stores.x_m + 3)])
    assert analyse(twice, QUICK, year=YEAR).summary["r2"] < 0.1


def test_too_few_stores_or_one_revenue_is_refused(town):
    with pytest.raises(InputError, match=r"at 20 addresses, and `stores` has it at 19"):
        analyse(town[0][:19], QUICK, year=YEAR)
    with pytest.raises(InputError, match="every store has the same revenue"):
        analyse(town[0].assign(revenue=5), QUICK, year=YEAR)


@pytest.mark.parametrize("chain", [None, "One", list(map(str, range(90)))])
@pytest.mark.parametrize("features", [[], ["f_flat", "f_blank", "f_kind"]])
def test_bare_tables_give_finite_answers(town, chain, features):
    stores = town[0][:90].assign(chain=chain, f_flat=1.0, f_blank=np.nan, f_kind=["a", "B"] * 45)
    stores = stores[["id", "x_m", "y_m", "chain", "revenue", *features]]
    found = predict(analyse(stores, QUICK, year=YEAR), stores[:3]).predictions
    assert ((found.low > 0) & (found.low < found["median"]) & (found["median"] < found.high)).all()

"""Transfers, the decay and the portfolio, against the Huff formula written out in full."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist, pdist

from sitescout.config.catchments import Catchment, Portfolio
from sitescout.errors import InputError
from sitescout.features.catchments import plan_travel
from sitescout.revenue import portfolio
from sitescout.revenue.cannibalisation import fit_huff, huff_summary
from sitescout.revenue.eligibility import OUTSIDE
from sitescout.revenue.huff import trips_to
from sitescout.revenue.offers import weigh_offers, with_own_columns
from sitescout.revenue.portfolio import Limits, choose
from sitescout.revenue.transfer import Outlets, draw_customers

HORIZON_M = 2000
TRAVEL = plan_travel(Catchment(radius_m=HORIZON_M), None)
NOBODY = np.empty((0, 2))


def sites_at(xy_m, prefix, **columns):
    table = pd.DataFrame(np.array(xy_m, float), columns=["x_m", "y_m"])
    ids = [f"{prefix}{number:03d}" for number in range(len(table))]
    return table.assign(**{"id": ids, "name": ids, "chain": None} | columns)


def huff_of(xy_m, revenue=1e6, rivals_m=NOBODY, demand=None, settings=None, **columns):
    dates = {"opened": pd.Timestamp("2010"), "closed": pd.NaT, "months": np.nan}
    stores = sites_at(xy_m, "S", revenue=revenue, **dates | columns)
    return fit_huff(
        stores,
        np.array(rivals_m),
        TRAVEL,
        demand,
        settings or Portfolio(),
        year=2024,
        min_months=12,
    )


def offers_of(huff, xy_m, predicted=1000.0, *, explains=True, flags="", rent=None, **settings):
    sites = sites_at(xy_m, "C", Rent=rent)
    predictions = pd.DataFrame(index=sites.index).assign(
        **dict.fromkeys(["predicted", "median", "low", "high"], predicted),
        flags=flags,
        unlike_any_store=False,
        similar_stores="",
    )
    verdict = {"location_explains": explains, "recent_openings": {"coverage": 0.7, "bias": 0.1}}
    return weigh_offers(sites, predictions, verdict, huff, TRAVEL, None, Portfolio(**settings))


def pulls(homes_m, outlets_m, decay):
    time = cdist(homes_m, outlets_m) / HORIZON_M
    return (time < 1) * ((time + 0.05) / 1.05) ** -decay


def lattice_m(low, high, step):
    return np.stack(np.meshgrid(*[np.arange(low, high, step)] * 2), -1).reshape(-1, 2)


def test_transfers_are_each_stores_fall_in_huff_sales():
    stores_m, rivals_m, site_m = [[0, 0], [900, 700], [-2500, 0]], [[300, -500]], [[400, 100]]
    homes_m = lattice_m(-5000, 5000, 25.0)
    offers = offers_of(huff_of(stores_m, rivals_m=rivals_m)[0], site_m)
    for column, decay in {"net_half_decay": 1, "net_double_decay": 4, "net": 2}.items():
        pull = pulls(homes_m, stores_m + rivals_m + site_m, decay)
        before, after = ((p / (1 + p.sum(1, keepdims=True))).sum(0) for p in (pull[:, :-1], pull))
        taken = 1000 * (before - after[:-1])[:3] / after[-1]
        assert offers.candidates[column][0] == pytest.approx(1000 - taken.sum(), abs=8)
    listed = offers.transfers.set_index("store_id").sort_index()
    assert listed["transfer"].tolist() == pytest.approx(taken, abs=5)
    assert listed["share_of_store"].tolist() == pytest.approx(listed["transfer"] / 1e6)
    row = offers.candidates.iloc[0]
    assert (row.predicted, row.recent_coverage) == (1000, 0.7)
    assert row.transfer == pytest.approx(listed["transfer"].sum())
    assert row.net == pytest.approx(row.predicted - row.transfer)


def test_transfer_falls_with_distance_to_none_and_competitors_lessen_it():
    sites_m = [[0, 0], [1000, 0], [3000, 0], [50_000, 0]]
    alone = offers_of(huff_of([[0, 0]])[0], sites_m)
    assert alone.candidates["transfer"].diff().max() < 0
    assert alone.candidates.loc[3, ["transfer", "net"]].tolist() == [0, 1000]
    assert "C003" not in set(alone.transfers["id"])
    crowded = offers_of(huff_of([[0, 0]], rivals_m=[[5, 5]] * 9)[0], sites_m)
    assert crowded.candidates["transfer"][0] < alone.candidates["transfer"][0] / 5


def test_no_store_loses_more_than_it_sells():
    offers = offers_of(huff_of([[0, 0], [500, 0]], revenue=[40, np.nan])[0], [[10, 0]])
    listed = offers.transfers.set_index("store_id")
    assert listed.loc["S000", ["transfer", "share_of_store"]].tolist() == pytest.approx([40, 1])
    assert listed.loc["S001", "transfer"] > 200
    assert offers.portfolio["net"][0] == pytest.approx(offers.candidates["net"][0])


def test_a_store_opened_since_the_year_loses_sales_and_a_closed_one_does_not():
    opened = pd.to_datetime(["2010-01-01", "2010-01-01", "2010-01-01", "2025-03-01"])
    closed = pd.to_datetime(["2199-12-31", "2020-01-01", "2025-02-01", None])
    huff, _ = huff_of([[0, 0], [0, 200], [200, 0], [200, 200]], opened=opened, closed=closed)
    assert set(offers_of(huff, [[100, 100]]).transfers["store_id"]) == {"S000", "S003"}


def test_a_larger_store_gives_more():
    huff, _ = huff_of([[-500, 0], [500, 0]], settings=Portfolio(size="m2"), m2=[100.0, 300.0])
    assert huff.attraction(pd.DataFrame({"m2": [400, None, 0]})).tolist() == [2, 1, 1]
    assert huff.stores.attraction.tolist() == [0.5, 1.5]
    with pytest.raises(InputError, match="'m2' holds no positive numbers"):
        huff_of([[0, 0]], settings=Portfolio(size="m2"), m2="large")


def test_two_picks_at_one_address_do_not_earn_double():
    huff, _ = huff_of([[9000, 0]])
    sites_m = [[0, 0], [0, 0], [-9000, 0]]
    assert offers_of(huff, sites_m, [1000, 1000, 5]).portfolio["id"].tolist() == ["C000", "C002"]
    both = offers_of(huff, sites_m[:2], spacing_m=0)
    assert both.summary["sum_of_nets_alone"] == pytest.approx(2000)
    assert 1000 < both.summary["net"] < 1250
    assert both.portfolio["cumulative"].iloc[-1] == pytest.approx(both.portfolio["net"].sum())


@pytest.fixture(scope="module")
def small_market():
    rng = np.random.default_rng(0)
    return huff_of(rng.uniform(0, 4000, (4, 2)), rivals_m=rng.uniform(0, 4000, (3, 2)))[0]


def random_draw(huff, rng, count):
    xy_m = rng.uniform(0, 4000, (count, 2))
    trips = trips_to(TRAVEL, xy_m, huff.market.square_m)
    outlets = Outlets(rng.lognormal(0, 1, count), rng.lognormal(7, 0.5, count))
    people = rng.exponential(size=len(np.unique(trips.square)))
    return xy_m, draw_customers(huff.market, huff.stores, outlets, trips, people, 2)[0]


@given(
    st.integers(0, 10**6), st.integers(1, 5), st.sampled_from([np.inf, 0.1, 1, 2]), st.booleans()
)
def test_the_portfolio_agrees_with_exhaustive_search(small_market, seed, sites, budget, spaced):
    rng = np.random.default_rng(seed)
    xy_m, draw = random_draw(small_market, rng, 8)
    cost, eligible = rng.uniform(-0.1, 1, 8).clip(0), rng.random(8) < 0.9
    allowed = {
        rows: draw.together(list(rows))[1].sum()
        for count in range(sites + 1)
        for rows in combinations(np.flatnonzero(eligible).tolist(), count)
        if cost[list(rows)].sum() <= budget and (pdist(xy_m[list(rows)]) >= 900 * spaced).all()
    }
    choice = choose(draw, Limits(sites, xy_m, 900 * spaced, cost, budget), eligible)
    assert choice.is_proven
    assert allowed[tuple(sorted(choice.chosen))] == pytest.approx(max(allowed.values()))


def test_a_search_that_runs_out_of_work_says_so(small_market, monkeypatch):
    monkeypatch.setattr(portfolio, "_MOST_WORK", 500_000)
    xy_m, draw = random_draw(small_market, np.random.default_rng(0), 60)
    choice = choose(draw, Limits(8, xy_m, 0, np.zeros(60)), np.ones(60, bool))
    assert (len(set(choice.chosen)), choice.is_proven) == (8, False)


def test_a_budget_and_what_cannot_be_chosen(small_market):
    sites_m = [[x, 90_000] for x in range(0, 50_000, 10_000)]
    keys = {"flags": ["", "", "", "", OUTSIDE], "rent": [6, 5, 5, None, 1], "cost": "rent"}
    offers = offers_of(small_market, sites_m, [70, 50, 49, 99, 99], budget=10, **keys)
    assert offers.portfolio["id"].tolist() == ["C001", "C002"]
    assert offers.summary["cost"] == 10
    assert offers.candidates["rank"].tolist() == [2, 3, 4, 1, pd.NA]
    assert all(text in " ".join(offers.summary["notes"]) for text in ("C003", "C004", "Only 2"))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"cost": "rents"}, "no 'rents'; did you mean 'Rent'"),
        ({"cost": "rent", "rent": "ask"}, "C000: `rent` is 'ask'"),
        ({"cost": "rent", "rent": -5}, "C000: `rent` is -5"),
    ],
)
def test_a_bad_cost_is_named(small_market, keys, message):
    with pytest.raises(InputError, match=message):
        offers_of(small_market, [[0, 0]], **keys)


def test_an_empty_shortlist_gives_empty_tables(small_market):
    offers = offers_of(small_market, NOBODY)
    assert (len(offers.candidates), len(offers.transfers), offers.summary["net"]) == (0, 0, 0)


def test_nothing_is_ranked_where_location_explains_nothing(small_market):
    offers = offers_of(small_market, [[0, 0], [9000, 0]], explains=False)
    table = with_own_columns(offers.candidates, sites_at([[0, 0], [9000, 0]], "C", net=[1, 2]))
    assert table["rank"].isna().all()
    assert table["net (yours)"].tolist() == [1, 2]
    assert offers.portfolio.empty
    assert "location doesn't explain" in offers.summary["notes"][0]


@pytest.mark.parametrize("planted", [1.0, 3.0, None])
def test_a_planted_decay_is_recovered_and_noise_gives_the_default(planted):
    rng = np.random.default_rng(1)
    outlets_m, homes_m = rng.uniform(0, 9000, (160, 2)), lattice_m(-2000, 11_000, 80.0)

    def people(xy_m):
        return np.exp(1.5 * np.sin(xy_m[:, 0] / 400) * np.cos(xy_m[:, 1] / 500))

    def demand(areas):
        return people(shapely.get_coordinates(shapely.centroid(areas)))

    pull = pulls(homes_m, outlets_m, planted or 2)
    won = people(homes_m) @ (pull / (1 + pull.sum(1, keepdims=True)))
    revenue = (won[:100] if planted else 1) * rng.lognormal(0, 0.05, 100)
    huff, fit = huff_of(outlets_m[:100], revenue, outlets_m[100:], demand)
    summary = huff_summary(huff, fit, Portfolio(), "2000m")
    assert summary["decay"] == pytest.approx(planted or 2, rel=0.26)
    assert summary["decay_source"] == ("fitted" if planted else "default")

import numpy as np
import pandas as pd
import pytest
import shapely

from sitescout.config.catchments import Catchment
from sitescout.errors import InputError
from sitescout.features.catchments import plan_travel
from sitescout.revenue.describe import Surroundings
from sitescout.revenue.eligibility import split_stores
from sitescout.revenue.geography import Geography
from sitescout.revenue.sites import like_stores

CATCHMENT = Catchment(radius_m=[300, 1000])


def points(xy_m, **columns):
    return pd.DataFrame(np.array(xy_m, float), columns=["x_m", "y_m"]).assign(**columns)


def stores_at(xy_m, chain):
    ids = [f"{number:03d}" for number in range(len(xy_m))]
    blank = {"revenue": 1.0, "months": np.nan, "opened": pd.NaT}
    return points(xy_m, id=ids, name="Ours", chain=chain, m2=np.arange(len(ids)) + 50.0, **blank)


def describe(stores, candidates=None, layers=None, **around):
    surroundings = Surroundings(stores, shapely.box(-5e3, -5e3, 5e3, 5e3), layers or {}, **around)
    geography = Geography(32631, CATCHMENT, plan_travel(CATCHMENT, None), surroundings, ["m2"])
    table = stores if candidates is None else like_stores(candidates, stores, ["m2"])
    return geography.describe(geography.draw(table, are_stores=candidates is None))


def as_pois(stores, others_m):
    own = stores[["name", "x_m", "y_m"]].assign(category="cafe", is_target=True)
    others = points(others_m, name="", category="shop", is_target=False)
    return pd.concat([own, others], ignore_index=True).assign(is_competitor=False)


def test_a_store_is_described_as_the_candidate_that_it_once_was():
    rng = np.random.default_rng(0)
    stores = stores_at(rng.uniform(-1500, 1500, (60, 2)), ["A", "B"] * 30)
    rivals, shops_m = points(rng.uniform(-1500, 1500, (40, 2))), rng.uniform(-1500, 1500, (99, 2))
    as_store = describe(stores, rivals=rivals, pois=as_pois(stores, shops_m)).filter(like="f_")
    for row in (0, 1):
        others, site = stores.drop(row).reset_index(drop=True), stores[row:][:1].reset_index()
        as_site = describe(others, site, rivals=rivals, pois=as_pois(others, shops_m))
        assert as_site.filter(like="f_").iloc[0].to_dict() == pytest.approx(
            as_store.iloc[row].to_dict()
        )
    assert {"f_nearest_A_store_m", "f_same_chain_stores_300m", "f_poi_shop_1000m"} < set(as_store)


def test_counts_distances_and_flags_by_hand():
    stores = stores_at([[0, 0], [0, 500], [3, 500], [4900, 0], [9000, 0]], [*"ABAAA"])
    roads = pd.DataFrame({"road_class": ["primary"], "is_main": True})
    found = describe(
        stores,
        rivals=points([[200, 0], [0, -900]]),
        roads=roads.assign(geometry=shapely.LineString([(-4000, -600), (4000, -600)])),
        layers={"people": lambda areas: pd.DataFrame({"people": np.full(len(areas), 100.0)})},
        demand=lambda areas: np.full(len(areas), 100.0),
    )
    expected = {
        "f_m2": 50,
        "f_nearest_own_store_m": 500,
        "f_nearest_competitor_m": 200,
        "f_nearest_main_road_m": 600,
        "f_competitors_300m": 1,
        "f_own_stores_1000m": 2,
        "f_same_chain_stores_1000m": 1,
        "f_customers_per_outlet_1000m": 20,
        "f_road_primary_km_1000m": 1.6,
    }
    assert found.loc[0, list(expected)].to_dict() == pytest.approx(expected, rel=0.01)
    assert [text[:9] for text in found["flags"]] == [
        "",
        *["shares an"] * 2,
        "catchment",
        "outside t",
    ]
    assert np.isnan(found.f_competitors_300m[4])


def test_an_empty_shortlist_has_the_same_columns():
    stores, rivals = stores_at([[0, 0], [0, 500]], [*"AB"]), points([[9, 9]])
    around = {"rivals": rivals, "pois": as_pois(stores, [[5, 5]])}
    none, one = (describe(stores, stores[:count], **around) for count in (0, 1))
    assert (len(none), list(none)) == (0, list(one))


def test_revenue_enters_no_feature():
    stores = stores_at([[0, 0], [0, 500], [100, 0]], [*"ABA"])
    changed = stores.assign(revenue=[5, np.nan, -1])
    assert describe(stores).filter(like="f_").equals(describe(changed).filter(like="f_"))


def test_candidates_take_the_stores_spelling_and_types():
    stores = stores_at([[0, 0], [0, 500]], ["Kiosk", "Lounge"])
    given = points([[0, 0]] * 2, id=["a", "b"], Chain=["KIOSK ", "Van"], M2=["40", ""])
    alike = like_stores(given, stores, ["m2"])
    assert alike.chain.tolist() == ["Kiosk", "Van"]
    assert alike.m2.tolist() == pytest.approx([40, np.nan], nan_ok=True)
    with pytest.raises(InputError, match="candidate b: `m2` is 'large'"):
        like_stores(given.assign(M2=["40", "large"]), stores, ["m2"])


def test_a_candidate_sees_todays_stores_and_no_zeros_beyond_the_pois():
    stores = stores_at([[0, 0], [0, 500]], "A")
    today = stores_at([[0, 0], [900, 0]], "A")
    offers = points([[900, 0], [4000, 0]], id=["1", "2"], name="")
    found = describe(stores, offers, todays_stores=today, pois=as_pois(stores, [[800, 0]]))
    assert found.f_nearest_own_store_m.tolist() == [0, 3100]
    assert "shares an address" in found["flags"][0]
    assert found.f_pois_300m[0] == 1 and np.isnan(found.f_pois_300m[1])
    assert "no POI data" in found["flags"][1]


def test_a_bare_opening_year_and_a_store_with_no_data_teach_nothing():
    stores = stores_at([[0, 0], [0, 500], [9000, 0]], "A")
    stores["opened"] = pd.to_datetime(["2023", "2024", "2023"])
    usable, left_out = split_stores(describe(stores), year=2024, min_months=6)
    assert usable.id.tolist() == ["000"]
    assert left_out.reason.tolist() == ["part-year revenue", "no data round them"]

import numpy as np
import pandas as pd
import pyproj
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitescout.errors import InputError
from sitescout.sources.datums import from_wgs84, in_mainland_china, to_wgs84

CHINA = st.tuples(st.floats(74, 135), st.floats(18, 53))


def apart_m(one, other):
    return np.asarray(pyproj.Geod(ellps="WGS84").inv(*map(np.array, (*one, *other)))[2])


def test_amaps_published_conversion():
    true, shifted = (116.481499, 39.990475), (116.487585177952, 39.991754014757)
    assert apart_m(from_wgs84(*true, "gcj02"), shifted) < 0.5
    assert apart_m(to_wgs84(*shifted, "gcj02"), true) < 0.5


def test_both_coordinate_pairs_of_beijings_restaurants(shared_data):
    table = pd.read_csv(shared_data / "beijing" / "restaurants.csv.gz")
    shifted, true = (table["lon"], table["lat"]), (table["lon_wgs84"], table["lat_wgs84"])
    assert apart_m(to_wgs84(*shifted, "gcj02"), true).max() < 0.5
    assert apart_m(from_wgs84(*true, "gcj02"), shifted).max() < 0.5


@given(CHINA, st.sampled_from(["gcj02", "bd09", "EPSG:3857"]))
def test_there_and_back(point, datum):
    assert apart_m(to_wgs84(*from_wgs84(*point, datum), datum), point) < 0.01


@given(CHINA)
def test_baidu_adds_most_of_a_kilometre_to_the_north_east(point):
    amap, baidu = from_wgs84(*point, "gcj02"), from_wgs84(*point, "bd09")
    assert apart_m(point, amap) < 800
    np.testing.assert_allclose(np.subtract(baidu, amap), [0.0065, 0.006], atol=0.0005)


@given(st.floats(-180, 70), st.floats(-85, 85))
def test_gcj02_shifts_nothing_abroad(lon, lat):
    assert to_wgs84(lon, lat, "gcj02") == (lon, lat)


def test_a_points_result_does_not_depend_on_the_others():
    lon, lat = np.random.default_rng(0).uniform([100, 25], [120, 40], (40_000, 2)).T
    whole, part = to_wgs84(lon, lat, "bd09"), to_wgs84(lon[::777], lat[::777], "bd09")
    np.testing.assert_array_equal(np.array(whole)[:, ::777], part)


def test_the_mainland_ends_at_its_neighbours():
    inside = {"Shenzhen": (114.06, 22.54), "Sanya": (109.5, 18.25), "Kashgar": (75.99, 39.47)}
    inside |= {"Harbin": (126.6, 45.8), "Xiamen": (118.09, 24.48), "Zhuhai": (113.57, 22.27)}
    outside = {"Hong Kong": (114.17, 22.3), "Macau": (113.55, 22.19), "Taipei": (121.56, 25.03)}
    outside |= {"Seoul": (126.98, 37.57), "Hanoi": (105.85, 21.03), "Almaty": (76.9, 43.24)}
    assert {name for name, at in (inside | outside).items() if in_mainland_china(*at)} == {*inside}


def test_an_unknown_datum_is_named():
    with pytest.raises(InputError, match="'mars' is no known datum"):
        to_wgs84(1, 2, "mars")

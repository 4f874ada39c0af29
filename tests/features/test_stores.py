import numpy as np
import pandas as pd
import pyproj
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from sitescout.errors import InputError
from sitescout.features.categories import file_stem, sort_points
from sitescout.features.matching import choose_pairs, near_pairs
from sitescout.features.stores import open_in, openings_and_closures, rivals_in_file, rivals_of
from sitescout.standard import Area

BOX = shapely.box(0, 0, 5000, 5000)
AREA = Area(pyproj.CRS(32650), BOX, BOX.buffer(2000))


def stores(*rows):
    return pd.DataFrame(rows, columns=["name", "x_m", "y_m"])


def pois(*rows):
    table = pd.DataFrame(rows, columns=["category", "name", "x_m", "y_m"])
    return table.assign(kind=table.category, feed=0, is_target=False)


def counts(points):
    return {name: len(category.xy_m) for name, category in points.categories.items()}


@given(st.integers(0, 9999), st.integers(0, 5), st.integers(0, 5))
def test_matching_equals_striking_off_the_nearest_pair_each_time(seed, count_a, count_b):
    rng = np.random.default_rng(seed)
    a, b = rng.uniform(0, 250, (count_a, 2)), rng.uniform(0, 250, (count_b, 2))
    apart, expected = np.linalg.norm(a[:, None] - b, axis=2), set()
    while apart.size and apart.min() <= 100:
        i, j = np.unravel_index(apart.argmin(), apart.shape)
        expected.add((i, j))
        apart[i], apart[:, j] = np.inf, np.inf
    assert set(zip(*choose_pairs(*near_pairs(a, b, 100)), strict=True)) == expected


def test_an_opening_does_not_cancel_a_closure_down_the_street():
    street = [("", x_m, 0) for x_m in range(80, 800, 80)]
    earlier, later = stores(("", 0, 0), *street), stores(*street, ("", 800, 0))
    opened, closed = openings_and_closures(earlier, later, 100)
    assert (opened.x_m.tolist(), closed.x_m.tolist()) == ([800], [0])


def test_in_one_building_the_new_name_is_the_opening():
    earlier, later = stores(("Old", 0, 0)), stores(("New", 0, 0), ("OLD", 3, 0))
    assert openings_and_closures(earlier, later, 100)[0].name.tolist() == ["New"]


def test_a_second_store_beside_an_old_one_is_an_opening():
    earlier = stores(("old", 0, 0), ("gone", 900, 0))
    later = stores(("new", 60, 0), ("old", 0, 0))
    opened, closed = openings_and_closures(earlier, later, 100)
    assert (opened.name.tolist(), closed.name.tolist()) == (["new"], ["gone"])


def test_a_year_holds_the_stores_trading_at_its_end():
    opened = pd.to_datetime([None, "2020-12-31", "2021-01-01", "2010-01-01", "2010-01-01"])
    closed = pd.to_datetime([None, None, None, "2020-06-01", "2021-06-01"])
    table = pd.DataFrame({"opened": opened, "closed": closed})
    assert open_in(table, 2020).index.tolist() == [0, 1, 4]


def test_pois_named_as_the_target_are_in_no_feature():
    target = stores(*[(f"Café Azul {place}", 1000 * n, 1000) for n, place in enumerate("ABCD", 1)])
    listed = pois(
        ("cafe", "CAFE AZUL", 1070, 1000),
        ("cafe", "Cafe Azul - B", 2010, 1000),
        ("cafe", "Café Azul", 3000, 1020),
        ("cafe", "Café Verde", 4000, 1001),
        ("cafe", "Café Azul", 4000, 3000),
        ("bank", "Banco", 1000, 1000),
    )
    assert counts(sort_points(listed, target, AREA)) == {"bank": 1, "cafe": 2}


def test_nameless_twins_are_removed_from_their_one_category():
    target = stores(*[("", 1000 * n, 1000) for n in (1, 2, 3)])
    twins = [("cafe", "", 1000 * n, 1000) for n in (1, 1, 2, 3)]
    listed = pois(*twins, ("bank", "", 1000, 1000))
    assert counts(sort_points(listed, target, AREA)) == {"bank": 1, "cafe": 1}


def test_nameless_neighbours_go_only_where_the_config_says_they_are_the_stores():
    target, listed = stores(("", 1000, 1000)), pois(("cafe", "", 1030, 1000), ("cafe", "", 50, 50))
    assert counts(sort_points(listed, target, AREA)) == {"cafe": 2}
    assert counts(sort_points(listed, target, AREA, listed_as=["cafe"])) == {"cafe": 1}
    with pytest.raises(InputError, match="did you mean 'cafe'"):
        sort_points(listed, target, AREA, listed_as=["cafes"])


def test_rivals_are_the_list_less_one_for_each_own_store():
    everyone = stores(("", 0, 0), ("", 10, 0), ("", 900, 0))
    assert rivals_of(stores(("", 1, 0)), everyone).x_m.tolist() == [10, 900]
    assert len(rivals_of(stores(), everyone)) == 3
    assert rivals_of(everyone, stores()).empty


def test_small_categories_merge_and_empty_ones_are_named():
    rows = [(f"c{size}", "", 100 * size, 100) for size in range(1, 6) for _ in range(size)]
    listed = pois(*rows, ("beyond", "", -500, 0), ("cafe", "", 5, 5))
    points = sort_points(
        listed.assign(is_target=listed.category == "cafe"), None, AREA, max_categories=3
    )
    assert counts(points) == {"c4": 4, "c5": 5, "other": 6}
    assert "beyond" in points.notes[0]


def test_a_target_outside_the_boundary_is_named():
    with pytest.raises(InputError, match="none of the target's 1 stores"):
        sort_points(pois(("bank", "", 5, 5)), stores(("", -900, 0)), AREA)


@given(st.lists(st.text(max_size=80), min_size=2, max_size=6, unique=True))
def test_any_categories_get_distinct_harmless_file_names(names):
    stems = [file_stem(name) for name in [*names, "../x", "Bar", "bar"]]
    assert len({stem.casefold() for stem in stems}) == len({*names, "../x", "Bar", "bar"})
    assert not any(set(stem) & set("/\\.: ") for stem in stems)


def test_a_file_of_competitors_loses_own_stores_but_no_neighbour():
    own = stores(*[(f"Bean Co {n}", 1000 * n, 0) for n in range(5)])
    next_door = own.assign(name="Rival Roasters", y_m=30)
    assert len(rivals_in_file(own, next_door)) == 5
    assert len(rivals_in_file(own.assign(name=""), next_door[:2].assign(name=""))) == 2
    for name in ("Bean Co", ""):
        everyone = pd.concat([next_door, own.assign(name=name, y_m=10)], ignore_index=True)
        assert rivals_in_file(own, everyone).y_m.tolist() == [30] * 5

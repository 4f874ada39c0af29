"""The pieces that need no finished run."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pyproj
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from sitescout.config.load import check_config
from sitescout.errors import InputError
from sitescout.features.grid import make_grid
from sitescout.plan.report import left_out
from sitescout.report import mapdata, theme, words
from sitescout.report.figures.canvas import Drawn, row_chart, save, style
from sitescout.report.surfaces import ranked, two_sided
from sitescout.tables import read_csv, write_csv

CITY = {"years": 2020, "stores": {"file": "stores.csv", "revenue": "sales"}}


@pytest.mark.parametrize(
    ("value", "currency", "text"),
    [
        (999_600, "", "1M"),
        (1_254_000, "€", "€1.25M"),
        (-84_321, "USD", "−84.3k USD"),
        (0.4, "$", "$0.4"),
        (2.5e9, "元", "2.5bn 元"),
    ],
)
def test_money_keeps_three_digits(value, currency, text):
    assert words.money(value, currency) == text


def test_cells_show_no_signed_zero_and_no_nan():
    assert [words.show(v, "+.0%") for v in (-0.001, 0.02, -0.02, np.nan)] == [
        "0%",
        "+2%",
        "−2%",
        "–",
    ]
    assert words.feature("poi_fast_food_2.5min") == "fast food places within 2.5 min"
    assert words.feature("population_population_500m") == "population within 500 m"


@given(st.lists(st.text('=+-@\t,"<>/a1咖 ', min_size=1), min_size=1, max_size=5))
def test_names_come_back_from_csv_as_they_went_in(tmp_path_factory, names):
    path, names = tmp_path_factory.mktemp("csv") / "t.csv", [*names, "NA", "null", "007"]
    table = pd.DataFrame({"name": names, "=code": "01234", "gap": -1.5e-7, "kept": False})
    write_csv(table, path)
    assert read_csv(path, ["name"]).to_dict("list") == table.to_dict("list")


def test_the_top_class_holds_the_top_percent_and_ties_stay_pale():
    score = np.random.default_rng(0).permutation(1000).astype(float)
    classes = ranked("", "", {"varied": score, "flat": score * 0}).classes
    assert np.bincount(classes["varied"]).tolist() == [500, 250, 150, 50, 30, 10, 10]
    assert set(score[classes["varied"] == 6]) == set(range(990, 1000))
    assert not classes["flat"].any()


@given(st.lists(st.floats(-1e4, 1e4), min_size=1, max_size=30))
def test_the_colour_of_a_gap_never_has_the_wrong_sign(values):
    surface = two_sided("gap", "", "", {"2020": np.array(values)})
    assert ((surface.classes["2020"] - 3) * np.sign(values) >= 0).all()
    assert len(set(surface.labels)) == len(surface.colours)


# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
SIGHT = {
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}


@pytest.mark.parametrize("sight", SIGHT)
def test_scales_keep_their_order_under_colour_blindness(sight):
    def seen(colours):
        linear = (np.array([list(bytes.fromhex(c[1:])) for c in colours]) / 255) ** 2.2
        return np.clip(linear @ np.transpose(SIGHT[sight]), 0, 1)

    for ramp in (theme.RISING, theme.TWO_SIDED[3:], theme.TWO_SIDED[3::-1]):
        lightness = (seen(ramp) @ [0.2126, 0.7152, 0.0722]) ** (1 / 3)
        assert (np.diff(lightness) < -0.025).all()
    sides = seen(theme.TWO_SIDED) ** (1 / 2.2)
    assert (np.linalg.norm(sides[:3] - sides[:3:-1], axis=1) > 0.12).all()


@pytest.mark.parametrize(
    ("epsg", "corner_m", "side_m"),
    [
        (32650, (420_000, 4_390_000), 60_000),  # Beijing
        (32633, (300_000, 7_500_000), 400_000),  # Lapland, where Mercator bends most
        (32760, (800_000, 8_100_000), 40_000),  # Fiji, across the date line
    ],
)
def test_the_map_finds_each_point_in_its_own_cell(epsg, corner_m, side_m):
    grid = make_grid(shapely.box(*corner_m, *np.add(corner_m, side_m)), side_m / 200)
    packer = mapdata.Packer(pyproj.CRS(epsg), shapely.Point(corner_m))
    data, (lon, lat) = mapdata.grid_data(grid, packer), packer.degrees(grid.centres_m)
    true_lon, true_lat = pyproj.Transformer.from_crs(epsg, 4326, True).transform(*grid.centres_m.T)
    np.testing.assert_allclose([lon % 360, lat], [true_lon % 360, true_lat])
    mercator_m = 6378137 * np.column_stack([np.radians(lon), np.arcsinh(np.tan(np.radians(lat)))])
    u, v = ((mercator_m - data["centre"]) / data["span"]).T
    for axis in ("column", "row"):
        found = np.polynomial.polynomial.polyval2d(u, v, np.reshape(data[axis], (4, 4)))
        np.testing.assert_allclose(found, getattr(grid, axis) + 0.5, atol=0.02)


def test_lines_keep_their_place_and_the_longest_survive_the_budget(monkeypatch):
    starts_m = np.random.default_rng(0).uniform(0, 9000, (100, 2)) + np.array([400_000, 100_000])
    ends_m = starts_m + 10 * np.arange(1, 101)[:, None]
    monkeypatch.setattr(mapdata, "MAX_VERTICES", 60)
    packer = mapdata.Packer(pyproj.CRS(32631), shapely.Point(starts_m[0]))
    packed = packer.lines(shapely.linestrings(np.stack([starts_m, ends_m], 1)))
    lat, lon = (np.reshape(packed, (-1, 2, 2)).sum(axis=1) / mapdata.PER_DEGREE).T
    found_m = np.column_stack(pyproj.Transformer.from_crs(4326, 32631, True).transform(lon, lat))
    np.testing.assert_allclose(found_m, ends_m[-30:], atol=1, rtol=0)


@pytest.mark.filterwarnings("error")
def test_figures_draw_any_name_without_a_missing_glyph(tmp_path):
    names = ["国贸 双井 龘", "渋谷ヒカリエ", "강남역", "$1 \\frac{ to $2", "</svg><b>--\x07"]
    with style():
        save(Drawn("names", "", "Names", "", row_chart(names)[0]), tmp_path, synthetic=True)
    svg = (tmp_path / "names.svg").read_text("utf-8")
    assert "NotoSansCJKsc" in svg and "LastResort" not in svg and "SYNTHETIC" in svg
    assert svg.count("</svg>") == 1 and "\x07" not in svg


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"tiles": "javascript:alert(1)//{z}/{x}/{y}", "tiles_credit": "x"}, "must look like"),
        ({"tiles": "https://example.org/{z}/{x}/{y}?k={key}", "tiles_credit": "x"}, "must look"),
        ({"tiles": "https://example.org/{z}/{x}/{y}.png"}, "needs `tiles_credit`"),
    ],
)
def test_tiles_that_could_not_be_shown_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        check_config({"cities": {"town": CITY}, "report": settings})


def test_what_is_left_out_names_the_keys_that_it_needs():
    city = check_config({"cities": {"town": CITY | {"boundary": "a.shp"}}}).cities["town"]
    assert dict(left_out(city)) == {
        "Shortlist, backtest and density study": "They need `pois` and `target`.",
        "Revenue at new sites": "It needs `candidates`, or a shortlist.",
    }


def test_the_headline_loads_no_heavy_package():
    code = "import sys, sitescout.report.headline; assert 'numpy' not in sys.modules"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0

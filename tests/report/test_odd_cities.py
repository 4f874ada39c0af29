"""Cities that lack parts, with names that try to be more than text, through the whole workflow."""

import base64
import io
import re
from xml.etree import ElementTree

import geopandas as gpd
import numpy as np
import openpyxl
import pytest
import shapely
from fontTools.ttLib import TTFont
from playwright.sync_api import expect

from sitescout.report.headline import headline
from tests import towns
from tests.report.pages import download, try_everything
from tests.running import run_workflow

pytestmark = pytest.mark.full
MARKUP = '</script><img src=x onerror="document.title=1">{{7*7}}'
NAMES = [MARKUP, "=1+1", "{=SUM(A1)}", "../国贸/$a$", "@x\x1b[2J", "http://example.org/a"]


def names(count):
    return [f"{NAMES[n % len(NAMES)]}{'' if n < len(NAMES) else n}" for n in range(count)]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder, rng, points = tmp_path_factory.mktemp("odd"), np.random.default_rng(0), towns.town()
    points = {"cafe": points["cafe"], MARKUP: points["offices"], "../=购物": points["shops"]}
    config = towns.write_town(folder, {2022: points})
    own_m, floor_m2 = rng.uniform(500, 11_500, (36, 2)), rng.uniform(40, 400, 36)
    towns.write_sites(
        own_m,
        folder / "stores.csv",
        id=names(36),
        name=names(36),
        sales=(3000 * floor_m2 * rng.lognormal(0, 0.1, 36)).round(),
        noise=rng.lognormal(12, 0.3, 36).round(),
        **{"=floor": floor_m2},
    )
    # Columns of the user's own that share a name with ours, or with the GeoPackage's.
    own = {"score": "high", "net": 1, "Name ": "x", "FID": "a", "geom": 2, "flags": 3, MARKUP: 4}
    towns.write_sites(own_m[:6] + 300, folder / "offers.csv", id=names(6), name=names(6), **own)
    strips = [shapely.box(2000 * n, 0, 2000 * n + 2000, 12_000) for n in range(6)]
    towns.write_shapes(strips, folder / "zones.geojson", name=NAMES)
    stores = {"file": "stores.csv", "revenue": "sales", "attributes": "=floor", "credit": MARKUP}
    town, alone = config["cities"]["town"], {"years": 2022, "title": MARKUP}
    config["cities"] = {
        "priced": town | alone | {"zones": "zones.geojson", "stores": stores},
        "offers": town
        | {"candidates": "offers.csv", "forecast": {"spacing_m": 50_000}, "stores": "stores.csv"},
        "noise": alone
        | {"stores": {"file": "stores.csv", "revenue": "noise"}, "candidates": "offers.csv"},
        "北京": alone | {"stores": stores},
    }
    config |= {
        "revenue": {"repeats": 2, "folds": 3, "boruta_rounds": 10},
        "report": {"currency": "<i>"},
    }
    run_workflow(folder, config=config)
    return folder / "results"


CITIES = {
    "priced": ("Of the shortlist, site S", "They need two or more years"),
    "offers": ("No site meets the shortlist's constraints", "They need stores with a revenue"),
    "noise": ("no site is ranked by revenue", "They need boundary and pois and target"),
    "北京": ("no candidates were given", "It needs candidates"),
}


@pytest.mark.parametrize("city", CITIES)
def test_the_page_says_what_it_can_and_what_it_left_out(visit, results, city):
    page = visit(results / city / "report.html")
    expect(page.locator(".lead")).to_contain_text(CITIES[city][0])
    expect(page.locator("#left-out")).to_contain_text(CITIES[city][1])
    try_everything(page)
    page.pdf()
    expect(page.locator("img[src=x]")).to_have_count(0)
    assert page.title().endswith(": site report")
    shown = page.locator("#table-stores .link").all_text_contents()
    assert {MARKUP, "=1+1", "../国贸/$a$"} <= set(shown)
    # The page's own font has the Chinese letters, whatever fonts the reader has.
    assert page.evaluate("document.fonts.load('15px Bundled', '国').then(found => found.length)")
    packed = re.search(r"font/woff;base64,([^)]+)", page.content())[1]
    assert {*map(ord, "国贸")} <= set(TTFont(io.BytesIO(base64.b64decode(packed))).getBestCmap())
    ids = {row["Store"] for row in download(page, "stores")[1]}
    assert {MARKUP, "'=1+1"} <= ids and not [one for one in ids if one[0] in "=@"]


@pytest.mark.parametrize("city", CITIES)
def test_names_stay_text_in_every_file(results, city):
    book = openpyxl.load_workbook(results / city / "tables.xlsx")
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert not [cell.value for cell in cells if cell.data_type == "f"]
    assert not [cell for cell in cells if cell.hyperlink and cell.hyperlink.target]
    assert {MARKUP, "=1+1", "{=SUM(A1)}"} <= {cell.value for cell in cells}
    assert {MARKUP, "=1+1"} <= set(gpd.read_file(results / city / "layers.gpkg", layer="stores").id)
    for svg in (results / city / "figures").glob("*.svg"):
        assert ElementTree.parse(svg).find(".//{*}img") is None
    assert "\x1b" not in headline(results / city)


def test_the_users_columns_are_never_taken_for_ours(results):
    for city in ("offers", "noise"):
        sites = gpd.read_file(results / city / "layers.gpkg", layer="candidates")
        assert set(sites.your_score) == {"high"} and set(sites.your_net) == {1}
    assert sites.net.min() > 1000 and "score" not in sites.dropna(axis=1)


def test_the_index_lists_every_city(visit, results):
    page = visit(results / "index.html")
    assert page.locator("h2").all_text_contents() == [MARKUP, "offers", MARKUP, MARKUP]
    page.locator("h2 a").last.click()
    expect(page.locator(".lead")).to_contain_text("no candidates were given")

"""The demo's figures, workbook and GeoPackage, against the results that they show."""

import json
import shutil
import sqlite3
from xml.etree import ElementTree

import geopandas as gpd
import numpy as np
import openpyxl
import pandas as pd
import pyogrio
import pytest
from PIL import Image

from sitescout.report.answer import answer, forecast_verdict
from sitescout.report.figures.study import pooled_gain
from sitescout.report.headline import headline
from sitescout.report.sheets import sheets
from sitescout.report.sites import site_lists
from sitescout.report.workbook import HEADER_ROW
from sitescout.tables import read_json, write_json
from tests.running import run_workflow

PAPER = "density_rings_2024 ring_curve importances road_buffer_map zones_map gap_map change_map"
ARTICLE = "correlation lasso_path stability boruta predicted_actual variogram shap_summary"
OTHERS = "zone_ranking revenue_importances candidates_map shortlist_map gain_curves"


def test_every_figure_is_drawn_in_both_formats_and_called_synthetic(demo):
    listed = {figure["name"] for figure in read_json(demo / "figures" / "figures.json")}
    assert listed >= set(f"{PAPER} {ARTICLE} {OTHERS}".split())
    for name in listed:
        svg = demo / "figures" / f"{name}.svg"
        assert "SYNTHETIC" in ElementTree.parse(svg).find("{*}title").text
        pixels = np.asarray(Image.open(svg.with_suffix(".png")).convert("RGB"), int)
        corner = pixels[:40, -200:]
        assert (corner[..., 0] - corner[..., 2] > 120).sum() > 100, f"{name} lacks the red mark"
        assert (pixels[60:].min(axis=2) < 200).mean() > 0.005, f"{name} is blank"


def test_the_gain_curve_passes_through_the_verdicts_figures(results):
    verdict, (gain, openings) = results.summary("verdict")["target"], pooled_gain(results, "")
    assert openings == verdict["openings"]
    assert gain.at[5, "forecast"] == pytest.approx(verdict["top_5"])
    assert gain.at[5, verdict["best_rule"]] == pytest.approx(verdict["best_rule_top_5"])


def test_a_sheets_terms_add_up_to_its_estimate(results, demo):
    table = pd.read_csv(demo / "revenue" / "candidates.csv", index_col="id")
    found = sheets(results, "candidates", site_lists(results)["candidates"])
    assert [sheet["id"] for sheet in found] == table.index.tolist()
    sums = [sum(amount for _, _, amount, _ in sheet["shap"]) for sheet in found]
    np.testing.assert_allclose(sums, table.predicted, rtol=1e-3)


def test_the_workbook_holds_the_results_as_numbers_and_is_called_synthetic(demo):
    book = openpyxl.load_workbook(demo / "tables.xlsx", read_only=True)
    assert all("SYNTHETIC" in sheet["A1"].value for sheet in book)
    for sheet, file, column in [
        ("shortlist", "shortlist.csv", "score"),
        ("candidates", "revenue/candidates.csv", "net"),
        ("verification", "verification.csv", "success_rate"),
        ("revenue_stages", "revenue/stages.csv", "r2"),
    ]:
        found = pd.read_excel(demo / "tables.xlsx", sheet, header=HEADER_ROW, engine="openpyxl")
        np.testing.assert_allclose(found[column], pd.read_csv(demo / file)[column])


def test_the_geopackage_is_sound_and_puts_sites_where_the_tables_do(demo):
    path = demo / "layers.gpkg"
    names = set(gpd.list_layers(path).name)
    assert names >= {"shortlist", "candidates", "stores", "store_catchments", "zones", "cells_2022"}
    for name in names:
        info = pyogrio.read_info(path, layer=name)
        assert "synthetic" in info["fields"] and info["crs"].startswith("EPSG:326")
        assert info["geometry_type"] != "Unknown", "QGIS would split it into several layers"
    with sqlite3.connect(path) as database:
        assert database.execute("pragma integrity_check").fetchone() == ("ok",)
    sites, table = gpd.read_file(path, layer="shortlist"), pd.read_csv(demo / "shortlist.csv")
    np.testing.assert_allclose(sites.to_crs(4326).get_coordinates(), table[["lon", "lat"]])
    under = sites[["geometry"]].sjoin(gpd.read_file(path, layer="cells_2024")).sort_index()
    np.testing.assert_allclose(under.score, table.score)


def test_the_headline_gives_the_top_sites_and_both_verdicts(demo):
    text = " ".join(headline(demo).split())
    best = pd.read_csv(demo / "shortlist.csv").iloc[0]
    assert f"({best.lat:.5f}, {best.lon:.5f})" in text and "SYNTHETIC" in text
    assert "tend to open, not by what they earn" in text
    assert read_json(demo / "verdict.json")["text"] in text
    assert "Revenue: " in text and max(map(len, headline(demo).splitlines())) <= 110


@pytest.mark.parametrize(
    ("verdict", "level", "title"),
    [
        ({"verdict": "beats"}, "good", "Beat"),
        ({"verdict": "no better", "difference_high": 0.1}, "weak", "No better"),
        ({"verdict": "no better", "difference_high": -0.1}, "weak", "Worse"),
        ({"verdict": "too few"}, "unknown", "Too few"),
        ({"verdict": "too few", "too_small": True}, "unknown", "too small to judge"),
    ],
)
def test_the_verdicts_title_can_come_out_against_us(results, tmp_path, verdict, level, title):
    write_json(verdict | {"text": ""}, tmp_path / "verdict.json")
    results.files["verdict"] = str(tmp_path / "verdict.json")
    found = forecast_verdict(results)
    assert found.level == level and title in found.title
    lead = answer(results, site_lists(results), 5)["lead"][0]
    assert ("untested" in lead) == (level == "unknown")


def test_a_model_that_explains_nothing_ranks_nothing_by_revenue(results, tmp_path):
    write_json(results.summary("revenue_summary") | {"location_explains": False}, tmp_path / "s")
    results.files["revenue_summary"] = tmp_path / "s"
    lists = site_lists(results)
    assert lists["candidates"].score.dropna().is_monotonic_decreasing
    text = json.dumps(answer(results, lists, 5))
    assert "no site is ranked by revenue" in text and " net" not in text


@pytest.mark.full
def test_a_setting_of_the_page_reruns_only_the_page(small_run, tmp_path):
    shutil.copytree(small_run, tmp_path, dirs_exist_ok=True)
    config = tmp_path / "sitescout.yaml"
    config.write_text(config.read_text("utf-8") + "report: {top_sites: 3}\n", "utf-8")
    jobs = run_workflow(tmp_path, "--dry-run", config=config).jobs
    assert {rule for rule, _ in jobs} == {"report_page", "report_index"}

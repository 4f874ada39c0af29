"""The paper's study on Beijing's cafés, against the plain script that does the same work."""

import geopandas as gpd
import pandas as pd
import pytest

from sitescout.tables import read_json
from tests.outputs import assert_sound_study

pytestmark = pytest.mark.full

# What ../shared/baseline/plain_study.py prints; `make bench ONLY=study` runs it afresh.
PLAIN_F1 = 0.8709
PLAIN_R2 = {
    ("rf", "all"): 0.8958,
    ("gd", "all"): 0.8152,
    ("ols", "all"): 0.8199,
    ("rf", "road_buffer"): 0.8641,
    ("gd", "road_buffer"): 0.7778,
    ("ols", "road_buffer"): 0.7844,
}


@pytest.fixture
def city(study_run):
    return study_run("beijing-cafes")


def test_cells_cafes_and_rings(city):
    assert_sound_study(city, [2018], ["all", "road_buffer"])
    summary = read_json(city / "2018" / "study.json")
    assert len(gpd.read_parquet(city / "2018" / "cells.parquet")) == pytest.approx(5506, abs=5)
    assert summary["stores"] == pytest.approx(3260, abs=5)
    assert summary["features"] == summary["features_kept"] == 19
    rings = pd.read_csv(city / "2018" / "rings.csv", index_col="to_m")
    assert rings.cumulative_share[12_000] == pytest.approx(0.85, abs=0.01)


def test_scores_match_the_plain_script_and_fall_on_blocks(city):
    r2 = pd.read_csv(city / "2018" / "metrics.csv", index_col=["split", "model", "scope"]).r2
    assert r2["random"].to_dict() == pytest.approx(PLAIN_R2, abs=0.015)
    assert (r2["block"] < r2["random"]).all()
    presence = pd.read_csv(city / "2018" / "presence.csv", index_col="set")
    assert presence.f1["test"] == pytest.approx(PLAIN_F1, abs=0.015)


def test_the_roads_shortcomings_show(city):
    assert "all count as main roads" in " ".join(read_json(city / "2018" / "study.json")["notes"])
    quality = pd.read_csv(city / "quality.csv").set_index("input")
    assert quality.coverage["roads"] == pytest.approx(1 / 3, abs=0.05)
    assert (quality.rows_read == quality.rows_kept + quality.rows_dropped).all()

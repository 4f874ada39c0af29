"""Melbourne, Las Palmas and Sydney, with the defaults."""

import pandas as pd
import pytest

from sitescout.tables import read_json
from tests.outputs import assert_sound_study

pytestmark = pytest.mark.full

SCOPES = ["all", "road_buffer"]
FEWER_SEEDS = ("--config", "study={seeds: 5}")


def test_in_melbourne_the_forecast_is_no_worse_than_the_best_trivial_rule(study_run):
    city = study_run("melbourne", *FEWER_SEEDS)
    assert_sound_study(city, [2018, 2021], SCOPES)
    stores = [read_json(city / str(year) / "study.json")["stores"] for year in (2018, 2021)]
    assert stores == pytest.approx([1773, 1659], abs=5)
    assert read_json(city / "verdict.json")["difference_high"] >= 0
    assert not pd.read_csv(city / "verification.csv").skill.any()


def test_las_palmas_comes_from_one_extract(study_run):
    city = study_run("las-palmas", *FEWER_SEEDS)
    assert_sound_study(city, [2023], SCOPES)
    assert read_json(city / "2023" / "study.json")["stores"] == pytest.approx(301, abs=5)
    assert len(pd.read_csv(city / "shortlist.csv")) == 10


def test_sydney_gets_no_claim_of_success(study_run):
    city = study_run("sydney", *FEWER_SEEDS)
    assert_sound_study(city, [2020, 2023], SCOPES)
    assert read_json(city / "verdict.json")["verdict"] == "too few"
    assert "too small" in (city / "report.html").read_text(encoding="utf-8")
    assert not pd.read_csv(city / "verification.csv").skill.any()

"""Snakemake's cache between projects."""

import os

import pytest

from tests import towns
from tests.outputs import assert_same_results, contents
from tests.running import run_workflow

pytestmark = pytest.mark.full


def test_a_second_project_computes_no_density_and_gets_the_right_one(tmp_path):
    (tmp_path / "cache").mkdir()
    env = os.environ | {"SNAKEMAKE_OUTPUT_CACHE": str(tmp_path / "cache")}
    years = {2020: towns.town(cafes=700), 2022: towns.town()}

    def run(name, points, *options, city="town"):
        (tmp_path / name).mkdir(exist_ok=True)
        config = towns.write_town(tmp_path / name, points)
        config["cities"] = {city: config["cities"]["town"]}
        return run_workflow(tmp_path / name, "study", *options, config=config, env=env)

    def stored(run):
        return [line for line in run.output.splitlines() if line.startswith("Moving output file")]

    assert any("density" in line for line in stored(run("first", years, "--cache")))
    assert not stored(run("second", years, "--cache", city="renamed"))
    run("uncached", years, city="renamed")
    assert_same_results(tmp_path / "second", tmp_path / "uncached")

    first = contents(tmp_path / "first/results/town/2022/density")
    again = stored(run("second", years | {2022: towns.town(cafes=800)}, "--cache", city="renamed"))
    assert again and all("2022" in line for line in again)
    assert contents(tmp_path / "second/results/renamed/2022/density") != first
    assert contents(tmp_path / "first/results/town/2022/density") == first

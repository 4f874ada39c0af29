"""Each edit reruns exactly what docs/cluster.md says, and leaves nothing stale."""

import os
import shutil

import numpy as np
import pandas as pd
import pytest

from tests import towns
from tests.outputs import assert_same_results, contents
from tests.running import ROOT, run_workflow

pytestmark = pytest.mark.full

REPORT = {"report_figures", "report_page", "report_exports", "report_index"}
ADVICE = {"shortlist", "score_candidates"}
COMPARISONS = {"compare_years", "backtest"}
REVENUE = {"describe_stores", "train_revenue", "fit_huff", "judge_candidates"}
FITS = ["presence", "unpruned", "regress", "predict_blocks", "study_tables", "score"]


def of(years, *rules):
    return {f"{rule} {year}" for rule in rules for year in years}


class Project:
    """A town, and a copy of the workflow and the library that may be edited."""

    def __init__(self, folder):
        self.folder, self.root = folder / "project", folder / "copy"
        self.folder.mkdir()
        for part in ("src", "rules", "scripts", "profiles"):
            shutil.copytree(ROOT / part, self.root / part)
        shutil.copy(ROOT / "Snakefile", self.root)
        self.config = towns.write_full_town(self.folder)
        self.config["study"]["seeds_per_job"] = 2
        self.town = self.config["cities"]["town"]

    def run(self, folder=None, cores=2):
        """Each job that ran, as its rule and its year or input."""
        env = os.environ | {"PYTHONPATH": str(self.root / "src")}
        folder = folder or self.folder
        self.jobs = run_workflow(
            folder, config=self.config, cores=cores, root=self.root, env=env
        ).jobs
        return {
            " ".join([rule, *(w[key] for key in ("name", "layer", "year") if key in w)])
            for rule, w in self.jobs
        }

    def append(self, file, text):
        with (self.root / "src" / "sitescout" / file).open("a") as stream:
            stream.write(text)

    def edit_table(self, file, change):
        """The new file keeps the old one's date, as one from an archive would."""
        path = self.folder / file
        before = path.stat()
        change(pd.read_csv(path)).to_csv(path, index=False)
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_the_table_of_edits(tmp_path):
    project, years = Project(tmp_path), [2020, 2022]
    project.run()
    for file in project.folder.glob("*.csv"):
        file.touch()
    project.town["layers"] = dict(reversed(project.town["layers"].items()))
    assert project.run() == set(), "nothing but dates and order"

    earlier = contents(project.folder / "results/town/2020")
    project.edit_table("pois_2022.csv", lambda table: table.iloc[40:])
    year = {"read_input pois", "read_quality", *of([2022], "density", "own_and_rivals", *FITS)}
    assert project.run() == year | COMPARISONS | ADVICE | REVENUE | REPORT, "one year's stores"
    assert contents(project.folder / "results/town/2020") == earlier

    project.edit_table("income.csv", lambda table: table.assign(value=np.sqrt(table.value)))
    layer = {"read_input layer-income", "read_quality", "cell_layer income", *of(years, *FITS)}
    assert project.run() == layer | COMPARISONS | ADVICE | REVENUE | REPORT, "one layer"

    project.config["study"]["seeds"] = 4
    assert project.run() == of(years, *FITS[:-1]) | COMPARISONS | REPORT, "more seeds"
    assert {w["batch"] for rule, w in project.jobs if rule in FITS[:2]} == {"2-3"}

    project.config["study"]["road_buffer_m"] = 300
    assert project.run() == of(years, *FITS[2:-1]) | {"compare_years"} | REPORT, "the buffer"
    assert {w["scope"] for _, w in project.jobs if "scope" in w} == {"road_buffer"}

    project.edit_table("offers.csv", lambda table: table.iloc[1:])
    offers = {"read_input candidates", "read_quality", "score_candidates", "judge_candidates"}
    assert project.run() == offers | REPORT, "the candidates"

    project.append("report/assets/report.html.j2", "<!-- edited -->\n")
    assert project.run() == {"report_page", "report_index"}, "the template"

    project.append("study/verification.py", "# edited\n")
    assert project.run() == {"compare_years"} | REPORT, "a library module"

    towns.write_points(towns.town(cafes=1000), project.folder / "pois_2024.csv")
    project.town["years"].append(2024)
    year = {"read_input pois", "read_quality", *of([2024], "density", "own_and_rivals", *FITS)}
    assert project.run() == year | COMPARISONS | ADVICE | REVENUE | REPORT, "a new year"

    keys = ("boundary", "pois", "target")
    project.config["cities"]["twin"] = {"years": [2020]} | {k: project.town[k] for k in keys}
    project.run()
    assert {w.get("city") for _, w in project.jobs} == {"twin", None}, "a new city"

    fresh = tmp_path / "fresh"
    shutil.copytree(project.folder, fresh, ignore=shutil.ignore_patterns("results", ".snakemake"))
    project.run(fresh, cores=1)
    assert_same_results(project.folder, fresh)

"""The Beijing study, cold, against the plain script that does the same work."""

import json
import os
import sys
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.measure import ROOT, SHARED, measure_command, print_table

SETTINGS = {
    "sitescout": "{seeds: 50}",
    "sitescout, the script's forests": "{trees: 100, split_feature_share: 1, coarse_splits: false}",
}


def main() -> None:
    plain = measure_command([sys.executable, SHARED / "baseline" / "plain_study.py"])
    theirs = json.loads(plain.stdout)
    runs = {"plain script": (plain, theirs)}
    for name, study in SETTINGS.items():
        with tempfile.TemporaryDirectory() as folder:
            command = [sys.executable, "-m", "snakemake", "study", "--directory", folder]
            command += ["--cores", str(os.cpu_count()), "--config", f"study={study}"]
            command += ["--configfile", str(ROOT / "tests" / "studies" / "beijing-cafes.yaml")]
            runs[name] = measure_command(command, cwd=ROOT), _scores(Path(folder))
    print_table(
        [
            {
                "run": name,
                "seconds": run.seconds,
                "share of the script's time": run.seconds / plain.seconds,
                "largest process, MB": run.peak_process_mb,
                "largest difference in R² or F1": max(
                    abs(scores[key] - theirs[key]) for key in scores if key[:2] in ("r2", "f1")
                ),
            }
            for name, (run, scores) in runs.items()
        ]
    )


def _scores(folder: Path) -> dict[str, float]:
    """Our figures, under the script's names."""
    year = folder / "results" / "beijing-cafes" / "2018"
    metrics = pd.read_csv(year / "metrics.csv").query("split == 'random'")
    scores = {f"r2_{row.model}_{row.scope}": row.r2 for row in metrics.itertuples()}
    return scores | {"f1": pd.read_csv(year / "presence.csv", index_col="set").f1["test"]}

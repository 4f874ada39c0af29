"""The demo from cold, a run with nothing to do, and the plan for 50 cities of 5 years."""

import sys
import tempfile
from pathlib import Path

import yaml

from benchmarks.big_city import write_city
from benchmarks.measure import ROOT, measure_command, print_table

SNAKEMAKE = [sys.executable, "-m", "snakemake", "--snakefile", ROOT / "Snakefile", "--cores=all"]
SITESCOUT = Path(sys.executable).with_name("sitescout")


def main() -> None:
    with tempfile.TemporaryDirectory() as demo, tempfile.TemporaryDirectory() as many:
        measure_command([SITESCOUT, "init", "--demo"], cwd=demo)
        _write_cities(Path(many))
        commands = {
            "the demo, cold": ([SITESCOUT, "run"], demo),
            "nothing to do, `sitescout run`": ([SITESCOUT, "run"], demo),
            "nothing to do, `snakemake`": (SNAKEMAKE, demo),
            "planning 50 cities × 5 years": ([SITESCOUT, "run", "--dry-run", "--quiet"], many),
        }
        runs = {
            name: measure_command(line, cwd=folder) for name, (line, folder) in commands.items()
        }
    print_table(
        [{"": name, "s": run.seconds, "peak MB": run.peak_total_mb} for name, run in runs.items()]
    )


def _write_cities(folder: Path) -> None:
    city = write_city(folder, 0.02) | {"years": list(range(2020, 2025))}
    for year in (2020, 2021, 2023):
        (folder / f"pois_{year}.csv").write_bytes((folder / "pois_2022.csv").read_bytes())
    cities = {f"city-{number}": city for number in range(50)}
    (folder / "sitescout.yaml").write_text(yaml.safe_dump({"cities": cities}))

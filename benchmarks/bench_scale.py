"""Every rule at Beijing's size and ten times it, and what each asks of a cluster."""

import re
import sys
import tempfile
from pathlib import Path

import yaml

from benchmarks.big_city import write_city
from benchmarks.measure import ROOT, Measured, measure_command, print_table

SIZES, SEEDS = (1, 10), 10
COMMAND = Path(sys.executable).with_name("sitescout")


def main() -> None:
    runs, wholes = {}, {}
    for size in SIZES:
        with tempfile.TemporaryDirectory() as name:
            wholes[size] = measure_city(Path(name), size)
            runs[size] = wholes[size]["`sitescout run`, cold"]
    print_table(
        [
            {"": way}
            | {f"{size}×, s": wholes[size][way].seconds for size in SIZES}
            | {f"{size}×, peak MB": wholes[size][way].peak_total_mb for size in SIZES}
            for way in wholes[SIZES[0]]
        ]
    )
    print_table([rule_row(rule, runs) for rule in runs[SIZES[0]].jobs])


def measure_city(folder: Path, size: float) -> dict[str, Measured]:
    config = {"cities": {"big": write_city(folder, size)}, "study": {"seeds": SEEDS}}
    (folder / "sitescout.yaml").write_text(yaml.safe_dump(config))
    manual = (ROOT / "docs" / "library.md").read_text(encoding="utf-8")
    commands = {
        "`sitescout check`": [COMMAND, "check"],
        "`sitescout run`, cold": [COMMAND, "run", "--verbose"],
        "`sitescout run`, nothing to do": [COMMAND, "run"],
        "the notebook example": [
            sys.executable,
            "-c",
            manual.split("```python")[1].split("```")[0],
        ],
    }
    return {way: measure_command(command, cwd=folder) for way, command in commands.items()}


def rule_row(rule: str, runs: dict[int, Measured]) -> dict[str, object]:
    """A rule's longest and largest job, beside the most that it asked for."""
    row: dict[str, object] = {"rule": rule}
    for size, run in runs.items():
        asked = re.findall(rf"rule {rule}:\n(?:    .*\n)*?    resources: (.*)", run.stderr)
        jobs = run.jobs.get(rule, [])
        used = max((j.seconds for j in jobs), default=0), max((j.peak_mb for j in jobs), default=0)
        minutes, mb = (
            max(map(int, re.findall(rf"{key}=(\d+)", " ".join(asked))), default=0)
            for key in ("runtime", "mem_mb")
        )
        row[f"{size}×, s (asked)"] = f"{used[0]:,.0f} ({60 * minutes:,})"
        row[f"{size}×, MB (asked)"] = f"{used[1]:,.0f} ({mb:,})"
    return row

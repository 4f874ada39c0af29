"""Time a call or a command, and print the results as a table."""

import re
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import psutil

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"
T = TypeVar("T")


def timed(call: Callable[[], T], repeats: int = 1) -> tuple[float, T]:
    """The best wall time in seconds, and the result."""
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        result = call()
        seconds.append(time.perf_counter() - started)
    return min(seconds), result


@dataclass
class Job:
    seconds: float = 0
    peak_mb: float = 0


@dataclass(frozen=True)
class Measured:
    seconds: float
    peak_process_mb: float
    peak_total_mb: float
    stdout: str
    stderr: str
    jobs: dict[str, list["Job"]]
    """Of a workflow: the jobs of each rule."""


def measure_command(command: Sequence[object], **options: Any) -> Measured:
    """Run a command, sampling the memory of its largest process and of all together."""
    peak_process = peak_total = 0
    jobs: dict[str, dict[int, Job]] = defaultdict(lambda: defaultdict(Job))
    with tempfile.TemporaryFile("w+") as stdout, tempfile.TemporaryFile("w+") as stderr:
        started = time.perf_counter()
        process = psutil.Popen(list(map(str, command)), stdout=stdout, stderr=stderr, **options)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                sizes = [member.memory_info().rss for member in family]
                for member, size in zip(family, sizes, strict=True):
                    if script := re.search(
                        r"scripts/tmp\w+\.(\w+)\.py$", " ".join(member.cmdline())
                    ):
                        job = jobs[script[1]][member.pid]
                        job.seconds = time.time() - member.create_time()
                        job.peak_mb = max(job.peak_mb, size / 1e6)
                peak_process, peak_total = max(peak_process, *sizes), max(peak_total, sum(sizes))
            time.sleep(0.1)
        seconds = time.perf_counter() - started
        stdout.seek(0)
        stderr.seek(0)
        if process.returncode:
            raise subprocess.SubprocessError(stderr.read()[-4000:])
        by_rule = {rule: list(by_id.values()) for rule, by_id in jobs.items()}
        peaks_mb = peak_process / 1e6, peak_total / 1e6
        return Measured(seconds, *peaks_mb, stdout.read(), stderr.read(), by_rule)


def print_table(rows: Sequence[dict[str, object]]) -> None:
    """Print rows as a Markdown table, ready for the docs."""
    headers = list(dict.fromkeys(key for row in rows for key in row))
    lines = [headers, ["---"] * len(headers)]
    lines += [[_cell(row.get(header, "")) for header in headers] for row in rows]
    print("\n".join(f"| {' | '.join(line)} |" for line in lines), end="\n\n", flush=True)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return str(value)

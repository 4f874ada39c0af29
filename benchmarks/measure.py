"""Time a call or a command, and print the results as a table."""

import subprocess
import tempfile
import time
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


@dataclass(frozen=True)
class Measured:
    seconds: float
    peak_process_mb: float
    peak_total_mb: float
    stdout: str


def measure_command(command: Sequence[object], **options: Any) -> Measured:
    """Run a command, sampling the memory of its largest process and of all together."""
    peak_process = peak_total = 0
    with tempfile.TemporaryFile("w+") as stdout, tempfile.TemporaryFile("w+") as stderr:
        started = time.perf_counter()
        process = psutil.Popen(list(map(str, command)), stdout=stdout, stderr=stderr, **options)
        while process.poll() is None:
            with suppress(psutil.Error):
                sizes = [p.memory_info().rss for p in [process, *process.children(recursive=True)]]
                peak_process, peak_total = max(peak_process, *sizes), max(peak_total, sum(sizes))
            time.sleep(0.1)
        seconds = time.perf_counter() - started
        stdout.seek(0)
        stderr.seek(0)
        if process.returncode:
            raise subprocess.SubprocessError(stderr.read()[-4000:])
        return Measured(seconds, peak_process / 1e6, peak_total / 1e6, stdout.read())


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

"""What a job asks of a cluster, from the size of its inputs.

`make bench ONLY=scale` sets these beside what the jobs use.
"""

import json
import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

MOST_THREADS = 8
# A first try never asks for more; retries may.
MOST_MB, MOST_MINUTES = 32_000, 24 * 60
# What a byte on disk comes to, against a byte of CSV.
_WEIGHTS = dict.fromkeys([".gz", ".bz2", ".xz", ".zip", ".xlsx", ".ods", ".pbf"], 5.0)
# Of these only the city's part is held, however large the file.
_CLIPPED, _MOST_CLIPPED_MB = (".tif", ".tiff", ".pbf"), 200


@dataclass(frozen=True)
class Need:
    """A fixed amount, and so much more for each MB of input. Each retry doubles it."""

    mb: float
    mb_per_input_mb: float
    minutes: float
    minutes_per_input_mb: float

    def memory_mb(self, files: Iterable[str], attempt: int = 1) -> int:
        wanted = min(self.mb + self.mb_per_input_mb * size_mb(files), MOST_MB)
        return math.ceil(wanted / 100) * 100 * 2 ** (attempt - 1)

    def runtime_min(self, files: Iterable[str], attempt: int = 1) -> int:
        wanted = min(self.minutes + self.minutes_per_input_mb * size_mb(files), MOST_MINUTES)
        return math.ceil(wanted) * 2 ** (attempt - 1)


NEEDS = {
    "read": Need(800, 12, 5, 0.1),
    "density": Need(700, 15, 5, 0.05),
    "layer": Need(900, 30, 5, 0.2),
    "forests": Need(600, 25, 5, 1.5),
    "score": Need(700, 25, 5, 0.3),
    "tables": Need(700, 15, 5, 0.05),
    "catchments": Need(1200, 70, 10, 0.2),
    "candidates": Need(1000, 6, 10, 0.05),
    "revenue": Need(1500, 500, 20, 10),
    "report": Need(1000, 8, 5, 0.05),
}


def threads_for(files: Iterable[str], mb_per_thread: float) -> int:
    return min(max(math.ceil(size_mb(files) / mb_per_thread), 1), MOST_THREADS)


def size_mb(files: Iterable[str | Path]) -> float:
    """Folders count in full, and a receipt as its snapshot. What isn't made yet counts nothing."""
    total_mb = 0.0
    for path in map(Path, files):
        if path.is_dir():
            total_mb += size_mb(path.iterdir())
        elif path.is_file() and path.parts[2:3] == ("fetched",) and path.parts[0] == "results":
            total_mb += size_mb(_snapshot_files(path))
        elif path.is_file():
            suffix = path.suffix.lower()
            file_mb = path.stat().st_size / 1e6 * _WEIGHTS.get(suffix, 1)
            total_mb += min(file_mb, _MOST_CLIPPED_MB) if suffix in _CLIPPED else file_mb
    return total_mb


def _snapshot_files(receipt: Path) -> list[str]:
    try:
        return json.loads(receipt.read_bytes())["files"]
    except ValueError:  # cut short, and about to be written again
        return []

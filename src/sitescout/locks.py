"""One run at a time in a folder. The system frees these locks, so a killed run leaves none."""

import fcntl
import os
import sys
from pathlib import Path

from sitescout.errors import NOTE_PREFIX, InputError

_FOLDER = Path(".snakemake")


def hold_as_run() -> None:
    """Hold the folder until this process ends."""
    try:
        fcntl.flock(_open("run"), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise InputError(f"another run is at work in {Path.cwd()}; wait for it to end") from None
    # Jobs outlive a run that is killed, and would write over this one's files.
    jobs = _open("jobs")
    try:
        fcntl.flock(jobs, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        print(f"{NOTE_PREFIX}waiting for the jobs of an earlier run to end", file=sys.stderr)
        fcntl.flock(jobs, fcntl.LOCK_EX)
    os.close(jobs)


def hold_as_job() -> None:
    """Keep a later run from starting until this process ends."""
    if _FOLDER.is_dir():
        fcntl.flock(_open("jobs"), fcntl.LOCK_SH)


def _open(name: str) -> int:
    return os.open(_FOLDER / f"{name}.lock", os.O_CREAT | os.O_RDWR, 0o666)

"""Rate limits and the Amap budget, shared by all of a user's jobs and projects through files."""

import hashlib
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta, timezone
from pathlib import Path

from filelock import FileLock

YUAN_PER_REQUEST = 30 / 10_000
# As measured on Beijing. Pages of 25 make the floor 40.
REQUESTS_PER_1000_PLACES = 55
_CHINA_TIME = timezone(timedelta(hours=8))


def _state_file(kind: str, subject: str) -> Path:
    home = os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state"
    return Path(home, "sitescout", f"{kind}-{hashlib.sha256(subject.encode()).hexdigest()[:16]}")


class Pace:
    """Lets requests to one address through singly, and `interval_s` apart."""

    def __init__(self, address: str, interval_s: float) -> None:
        self._interval_s = interval_s
        self._last = _state_file("pace", address)
        self._last.parent.mkdir(parents=True, exist_ok=True)
        self._last.open("a").close()
        self._lock = FileLock(self._last.with_suffix(".lock"))

    @contextmanager
    def turn(self) -> Iterator[None]:
        with self._lock:
            waited_s = max(time.time() - self._last.stat().st_mtime, 0)
            time.sleep(max(self._interval_s - waited_s, 0))
            os.utime(self._last, ns=(time.time_ns(),) * 2)
            yield


class Ledger:
    """The requests made with one Amap key this month: one byte each, so no write can tear."""

    def __init__(self, key: str) -> None:
        self._stem = _state_file("amap", key)

    def _file(self) -> Path:
        return Path(f"{self._stem}-{datetime.now(_CHINA_TIME):%Y-%m}")

    def spent(self) -> int:
        file = self._file()
        return file.stat().st_size if file.exists() else 0

    def record(self) -> None:
        self._stem.parent.mkdir(parents=True, exist_ok=True)
        with self._file().open("ab") as stream:
            stream.write(b".")

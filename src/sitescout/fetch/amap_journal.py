"""Every page that Amap has sent in one year, so that none is paid for twice."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from sitescout.errors import InputError

# Exclusive locking lets the write-ahead log work on a network file system.
_SET_UP = """
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS pages (
    search TEXT, number INTEGER, count INTEGER, day TEXT, rows TEXT, PRIMARY KEY (search, number)
);
CREATE TABLE IF NOT EXISTS verdicts (search TEXT PRIMARY KEY, is_whole INTEGER);
"""


@dataclass(frozen=True)
class Page:
    count: int
    day: str
    rows: list[list[str]]


class Journal:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._run = database.execute

    def page(self, search: str, number: int) -> Page | None:
        sql = "SELECT count, day, rows FROM pages WHERE search = ? AND number = ?"
        found = self._run(sql, (search, number)).fetchone()
        return Page(found[0], found[1], json.loads(found[2])) if found else None

    def pages(self, search: str) -> list[Page]:
        sql = "SELECT count, day, rows FROM pages WHERE search = ? ORDER BY number"
        return [Page(count, day, json.loads(rows)) for count, day, rows in self._run(sql, [search])]

    def add_page(self, search: str, number: int, page: Page) -> None:
        values = (search, number, page.count, page.day, json.dumps(page.rows, ensure_ascii=False))
        self._run("INSERT INTO pages VALUES (?, ?, ?, ?, ?)", values)

    def last_day(self) -> str | None:
        return self._run("SELECT max(day) FROM pages").fetchone()[0]

    def is_whole(self, search: str) -> bool | None:
        """Whether the search's pages hold all its places; None until that is settled."""
        found = self._run("SELECT is_whole FROM verdicts WHERE search = ?", [search]).fetchone()
        return bool(found[0]) if found else None

    def settle(self, search: str, is_whole: bool) -> None:
        self._run("INSERT INTO verdicts VALUES (?, ?)", (search, is_whole))


@contextmanager
def open_journal(file: Path) -> Iterator[Journal]:
    try:
        with closing(sqlite3.connect(file, isolation_level=None)) as database:
            database.executescript(_SET_UP)
            yield Journal(database)
    except sqlite3.DatabaseError as error:
        raise InputError(f"can't keep Amap's pages in {file}: {error}. Check the disk") from None

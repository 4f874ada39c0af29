"""Collect every place in an area from a search that hands over only its first so many rows.

No figure for that cap is assumed. Searches are taken largest first, and the first is paged to its
end, which shows how many rows one search can deliver. From then on a search that claims as many
is split without being paged, and one is taken as whole only if it delivers fewer than that and
all that it claimed.
"""

import heapq
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import shapely

from sitescout.fetch import services
from sitescout.fetch.amap_api import PAGE_SIZE
from sitescout.fetch.amap_journal import Journal, Page
from sitescout.fetch.amap_types import type_codes
from sitescout.fetch.limits import REQUESTS_PER_1000_PLACES

# Tiles are in whole millionths of a degree, on one grid for the world, so that two areas share
# their pages. The largest is about 100 km wide and the smallest 1 m.
MICRO = 1_000_000
LARGEST, SMALLEST = 2**20, 2**3

Ask = Callable[[str, str, int], tuple[int, list[list[str]]]]


@dataclass(frozen=True, order=True)
class Search:
    west: int
    south: int
    size: int
    first_level: str
    only: tuple[str, ...] = ()
    """Some of the class's codes, where a tile is too small to split. Default: all."""

    @property
    def name(self) -> str:
        return f"{self.west},{self.south},{self.size},{'|'.join(self.only) or self.first_level}"

    @property
    def codes(self) -> tuple[str, ...]:
        return self.only or type_codes(self.first_level)

    @property
    def bounds(self) -> tuple[float, ...]:
        """One step beyond the tile, so that a place on its edge is inside."""
        edges = (self.west - 1, self.south - 1, self.west + self.size, self.south + self.size)
        return tuple(edge / MICRO for edge in edges)

    @property
    def rectangle(self) -> str:
        west, south, east, north = self.bounds
        return f"{west:.6f},{north:.6f}|{east:.6f},{south:.6f}"

    def parts(self) -> list["Search"]:
        if self.size > SMALLEST:
            half = self.size // 2
            return [
                Search(self.west + east, self.south + north, half, self.first_level)
                for east in (0, half)
                for north in (0, half)
            ]
        halves = (self.codes[: len(self.codes) // 2], self.codes[len(self.codes) // 2 :])
        return [replace(self, only=half) for half in halves] if all(halves) else []


class Sweep:
    """One run over an area in GCJ-02. It carries on from whatever the journal holds."""

    def __init__(self, ask: Ask, journal: Journal, area: shapely.Geometry) -> None:
        self._ask, self._journal, self._area = ask, journal, area
        shapely.prepare(area)
        self._waiting: list[tuple[int, Search]] = []
        self._deliverable: int | None = None
        self._fresh: set[tuple[Search, int]] = set()
        self.finished: list[Search] = []
        self.crowded: list[Search] = []
        """Those of `finished` that may be cut off, yet are one spot and one code."""
        self.undelivered = 0
        """Places that finished searches claimed, but did not hand over."""

    @property
    def requests(self) -> int:
        return len(self._fresh)

    def run(self, classes: Iterable[str]) -> None:
        west, south, east, north = (int(edge * MICRO // LARGEST) for edge in self._area.bounds)
        self._queue(
            Search(column * LARGEST, row * LARGEST, LARGEST, first_level)
            for first_level in classes
            for column in range(west, east + 1)
            for row in range(south, north + 1)
        )
        while self._waiting:
            search = self._waiting[0][1]
            is_whole = self._journal.is_whole(search.name)
            if is_whole is None:
                is_whole = self._page_through(search)
                self._journal.settle(search.name, is_whole)
            parts = [] if is_whole else search.parts()
            for part in self._inside(parts):  # while the search still counts in the estimate
                self._page(part, 1)
            heapq.heappop(self._waiting)
            self._queue(parts)
            if not parts:
                self.finished.append(search)
                self.crowded += [] if is_whole else [search]
                pages = self._journal.pages(search.name)
                ids = {row[0] for page in pages for row in page.rows}
                self.undelivered += max(pages[0].count - len(ids), 0)

    def requests_left(self) -> int:
        """An estimate, from the counts that Amap claims for the unfinished tiles."""
        requests = 0.0
        for minus_count, search in self._waiting:
            if -minus_count < (self._deliverable or 0):
                requests += -minus_count // PAGE_SIZE  # the first page is in
            else:
                tile = shapely.box(*search.bounds)
                share = shapely.clip_by_rect(self._area, *search.bounds).area / tile.area
                requests += -minus_count * share / 1000 * REQUESTS_PER_1000_PLACES
        return math.ceil(requests)

    def _inside(self, searches: Iterable[Search]) -> list[Search]:
        return [one for one in searches if self._area.intersects(shapely.box(*one.bounds))]

    def _queue(self, searches: Iterable[Search]) -> None:
        for search in self._inside(searches):
            heapq.heappush(self._waiting, (-self._page(search, 1).count, search))

    def _page(self, search: Search, number: int) -> Page:
        page = self._journal.page(search.name, number)
        if page is None:
            count, rows = self._ask(search.rectangle, "|".join(search.codes), number)
            page = Page(count, services.today().isoformat(), rows)
            self._journal.add_page(search.name, number, page)
            self._fresh.add((search, number))
        return page

    def _page_through(self, search: Search) -> bool:
        """Page a search unless it is sure to be cut off, and say whether it came whole."""
        page = self._page(search, 1)
        claimed, ids = page.count, {row[0] for row in page.rows}
        if len(page.rows) < PAGE_SIZE and len(ids) >= claimed:
            return True
        if self._deliverable and claimed >= self._deliverable and search.parts():
            return False
        last = 1
        while len(page.rows) == PAGE_SIZE or len(ids) < claimed:
            page = self._page(search, last + 1)
            new = {row[0] for row in page.rows} - ids
            if not new:  # past the end, a page is empty or repeats another
                break
            ids |= new
            last += 1
        if len(ids) < PAGE_SIZE:  # too few for any cap, so a small excess is Amap's miscount
            return claimed < 2 * PAGE_SIZE
        # The cap may have changed since an earlier run, so only this run's pages tell of it.
        if (search, last) not in self._fresh:
            return False
        self._deliverable = self._deliverable or len(ids)
        return claimed <= len(ids) < self._deliverable

"""A snapshot of Amap's places: a table of id, name, typecode, lon and lat, in GCJ-02."""

import time
from collections.abc import Callable
from datetime import date
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import shapely

from sitescout.config.fetch import Fetch
from sitescout.errors import InputError
from sitescout.fetch import services
from sitescout.fetch.amap_api import Amap, OutOfRequests
from sitescout.fetch.amap_journal import Journal, open_journal
from sitescout.fetch.amap_tiles import MICRO, Ask, Search, Sweep
from sitescout.fetch.limits import YUAN_PER_REQUEST
from sitescout.fetch.store import Download, Snapshot, Store
from sitescout.sources.datums import from_wgs84

FILE = "pois.parquet"
READ_AS = {"datum": "gcj02"}
MAX_SPAN_DAYS = 30
PROGRESS_EVERY_S = 10
CARRY_OVER_DAYS = 62
_SEARCHES_PER_BATCH = 1000


def journal_of(year: int, store: Store) -> Path:
    """The year's pages. A fetch that the New Year cut short carries on as the new year's."""
    file, earlier = (store.root / "amap" / f"pages-{one}.sqlite" for one in (year, year - 1))
    if not file.exists() and earlier.exists():
        is_unfinished = not store.find("amap", {"year": year - 1, "classes": []})
        with open_journal(earlier) as journal:
            last_day = date.fromisoformat(journal.last_day() or date.min.isoformat())
        if is_unfinished and (services.today() - last_day).days <= CARRY_OVER_DAYS:
            earlier.rename(file)
    return file


def fetch_pois(
    settings: Fetch,
    classes: list[str],
    area: shapely.Geometry,
    journal_file: Path,
    folder: Path,
    say: Callable[[str], None],
    ask: Ask | None = None,
) -> Download:
    """Every place in an area given in WGS84. `ask` takes the place of Amap's search."""
    search = ask or Amap(settings).search
    shifted = shapely.transform(area, lambda x, y: from_wgs84(x, y, "gcj02"), interleaved=False)
    last_said = time.monotonic()

    def ask_aloud(rectangle: str, types: str, page: int) -> tuple[int, list[list[str]]]:
        nonlocal last_said
        if time.monotonic() - last_said > PROGRESS_EVERY_S:
            say(f"Amap: {_progress(sweep, settings)}")
            last_said = time.monotonic()
        return search(rectangle, types, page)

    with open_journal(journal_file) as journal:
        sweep = Sweep(ask_aloud, journal, shifted)
        try:
            sweep.run(classes)
        except OutOfRequests as error:
            raise InputError(
                f"{error}. {_progress(sweep, settings)}. Every finished page is kept, and "
                "nothing is modelled until all are in"
            ) from None
        places, days = _collect(journal, sweep.finished)
        notes = _crowding_notes(sweep.crowded)
    if sweep.undelivered:
        notes.append(f"Amap counted {sweep.undelivered:,} places that it did not deliver.")
    if not len(places):
        raise InputError("Amap has no places in this area. Outside China, use `source: osm`")
    pq.write_table(places, folder / FILE, compression="zstd")
    say(f"Amap: {len(places):,} places, after {sweep.requests:,} requests in this run")
    span_days = (date.fromisoformat(max(days)) - date.fromisoformat(min(days))).days
    if span_days > MAX_SPAN_DAYS:
        notes.append(
            f"Fetched over {span_days} days, from {min(days)} to {max(days)}: the parts of the "
            "city are not of one date."
        )
    return Download([FILE], max(days), READ_AS, notes)


def keep_classes(snapshot: Snapshot, classes: list[str], folder: Path) -> Download:
    """Some of a snapshot's first-level classes, at no cost in requests."""
    places = pq.read_table(snapshot.files[0])
    wanted = pc.match_substring_regex(places["typecode"], rf"(^|\|)({'|'.join(classes)})")
    pq.write_table(places.filter(wanted), folder / FILE, compression="zstd")
    return Download([FILE], snapshot.manifest["date"], READ_AS, snapshot.manifest["notes"])


def _progress(sweep: Sweep, settings: Fetch) -> str:
    left = sweep.requests_left()
    return (
        f"{sweep.requests:,} requests made in this run, roughly {left:,} to go "
        f"({left / settings.amap_requests_per_second / 60:,.0f} minutes; "
        f"{left * YUAN_PER_REQUEST:,.0f} yuan if none is free)"
    )


def _collect(journal: Journal, searches: list[Search]) -> tuple[pa.Table, set[str]]:
    """Each place once, in the order of its id, and the days on which the pages came."""
    batches = []
    days: set[str] = set()
    remaining = iter(sorted(searches))
    while batch := list(islice(remaining, _SEARCHES_PER_BATCH)):
        pages = [page for search in batch for page in journal.pages(search.name)]
        days.update(page.day for page in pages)
        rows = [row for page in pages for row in page.rows]
        columns = [pa.array([row[i] for row in rows], pa.string()) for i in range(4)]
        place = pc.extract_regex(columns.pop(), r"^(?P<lon>-?\d+\.?\d*),(?P<lat>-?\d+\.?\d*)$")
        columns += [axis.cast(pa.float64()) for axis in place.flatten()]
        batches.append(pa.table(columns, names=["id", "name", "typecode", "lon", "lat"]))
    places = pa.concat_tables(batches).sort_by("id")
    if not len(places):
        return places, days
    is_new = pc.not_equal(places["id"][1:], places["id"][:-1])
    return places.filter(pa.chunked_array([[True], *is_new.chunks])), days


def _crowding_notes(crowded: list[Search]) -> list[str]:
    spots = {f"{search.west / MICRO:.4f},{search.south / MICRO:.4f}" for search in crowded}
    if not spots:
        return []
    return [
        f"Some places may be missing at {'; '.join(sorted(spots))} (GCJ-02), where more of one "
        "type share a spot than an Amap search is known to deliver."
    ]

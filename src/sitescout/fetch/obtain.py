"""Meet an order from the store, or else from its service."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from sitescout.config.fetch import Fetch
from sitescout.errors import InputError
from sitescout.fetch.areas import Extent
from sitescout.fetch.orders import Order
from sitescout.fetch.store import Download, Snapshot, Store


def obtain(
    order: Order,
    store: Store,
    settings: Fetch,
    extent: Extent | None = None,
    urls: Mapping[str, str] | None = None,
    say: Callable[[str], None] = print,
) -> dict[str, Any]:
    """The receipt that tells a reader which files to read, and how.

    `extent` is for an order that is `clipped`. `urls` has whole addresses, by their digest.
    """
    snapshot = stored(order, store, extent)
    if snapshot is None or snapshot.manifest["query"] != order.query:
        with store.lock(order.provider):
            # Another job may have fetched it while this one waited.
            snapshot = stored(order, store, extent)
            if snapshot is None:
                if obstacle := order.obstacle():
                    raise InputError(obstacle)
                say(f"Fetching from {order.title}" + f" for {order.year}" * bool(order.year))
                area = extent.padded if extent else None
                fetch = partial(_download, order, store, settings, area, urls or {}, say)
                snapshot = store.add(order.provider, order.query, area, fetch)
                for note in snapshot.manifest["notes"]:
                    say(note)
            elif snapshot.manifest["query"] != order.query:
                from sitescout.fetch.amap_pois import keep_classes

                snapshot.verify()
                narrow = partial(keep_classes, snapshot, order.query["classes"])
                snapshot = store.add(order.provider, order.query, snapshot.area, narrow)
    snapshot.verify()
    return _receipt(order, snapshot, extent)


def stored(order: Order, store: Store, extent: Extent | None) -> Snapshot | None:
    found = store.covering(order.provider, order.query, extent.reach if extent else None)
    if found is None and extent and order.is_gone():
        # A wider margin must not cost the user a year that can't be fetched again.
        return store.covering(order.provider, order.query, extent.boundary)
    return found


def _receipt(order: Order, snapshot: Snapshot, extent: Extent | None) -> dict[str, Any]:
    manifest = snapshot.manifest
    notes = [*filter(None, [order.note]), *manifest["notes"]]
    if extent and not snapshot.covers(extent.reach):
        notes.append("The snapshot covers the boundary, but not all of the margin round it.")
    if order.year and int(manifest["date"][:4]) < order.year:
        notes.append(f"The data of {manifest['date']} stands for {order.year}.")
    kept = ("read_as", "source", "date", "licence", "credit", "checksum")
    files = [str(file.resolve()) for file in snapshot.files]
    return {"files": files, **{key: manifest[key] for key in kept}, "notes": notes}


def _download(
    order: Order,
    store: Store,
    settings: Fetch,
    area: Any,
    urls: Mapping[str, str],
    say: Callable[[str], None],
    folder: Path,
) -> Download:
    """Each client is imported where it is used, as a job needs only one."""
    query = order.query
    match order.provider:
        case "nominatim":
            from sitescout.fetch.osm import fetch_place

            return fetch_place(settings, query["place"], folder)
        case "overpass":
            from sitescout.fetch.osm import fetch_elements

            return fetch_elements(settings, query["what"], order.osm_day(), area, folder)
        case "amap" if "adcodes" in query:
            from sitescout.fetch.amap_api import fetch_districts

            return fetch_districts(settings, query["adcodes"], folder)
        case "amap":
            from sitescout.fetch.amap_pois import fetch_pois, journal_of

            journal = journal_of(query["year"], store)
            return fetch_pois(settings, query["classes"], area, journal, folder, say)
        case "overture":
            from sitescout.fetch.overture import fetch_places

            return fetch_places(settings, query["year"], area, folder)
        case "worldpop":
            from sitescout.fetch.population import fetch_worldpop

            return fetch_worldpop(settings, query["countries"], query["year"], area, folder)
        case "ghsl":
            from sitescout.fetch.population import fetch_ghsl

            return fetch_ghsl(settings, query["epoch"], area, folder)
        case "night_lights":
            from sitescout.fetch.night_lights import fetch_night_lights

            return fetch_night_lights(settings, query["year"], query["months"], area, folder)
        case "acs":
            from sitescout.fetch.acs import fetch_tracts

            return fetch_tracts(settings, area=area, folder=folder, **query)
        case _:
            from sitescout.fetch.download import fetch_url

            url = urls[query["digest"]]
            return fetch_url(settings, url, query["year"], query["or_earlier"], area, folder)

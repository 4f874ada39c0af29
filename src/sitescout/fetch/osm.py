"""OpenStreetMap: a boundary from Nominatim, and places or roads from Overpass."""

import html
import itertools
import math
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

import osmium
import requests
import shapely
from shapely.geometry import shape

from sitescout.config.fetch import Fetch
from sitescout.errors import InputError
from sitescout.fetch import services
from sitescout.fetch.areas import write_outline
from sitescout.fetch.http import Busy, Client, is_web_page
from sitescout.fetch.limits import Pace
from sitescout.fetch.store import Download
from sitescout.sources.osm_tags import BROAD_KEYS, GROUP_OF, POI_KEYS

# Most objects with these keys are no place, so only the values that are get fetched.
NOMINATIM_INTERVAL_S = 1.1
TILE_DEGREES = 0.25
# About 250 km square. More would be past Overpass's fair use.
MAX_TILES = 120
# How often a tile is quartered when Overpass runs out of time or memory on it.
MAX_SPLITS = 2
_USE_AN_EXTRACT = "give an extract from https://download.geofabrik.de as `url`"

Box = tuple[float, float, float, float]


class PartialAnswer(InputError):
    """Overpass gave up part of the way through."""


def fetch_place(settings: Fetch, place: str, folder: Path) -> Download:
    address = services.address("nominatim", settings)
    client = Client(settings, Pace(address, NOMINATIM_INTERVAL_S))
    found = client.json(f"{address}/search", q=place, format="jsonv2", polygon_geojson=1, limit=10)
    if not isinstance(found, list):
        raise InputError(f"Nominatim could not look up '{place}'; try again later")
    areas = [one for one in found if one.get("geojson", {}).get("type", "").endswith("Polygon")]
    # A town that is mapped as a point must not give way to a building of the same name.
    areas = [one for one in areas if one.get("category") in ("boundary", "place")]
    if not areas:
        raise InputError(
            f"OpenStreetMap has no city or district with an outline for '{place}'. Check the "
            "spelling and add the country, or give the boundary as a `bbox` or a `file`"
        )
    taken, *others = (one["display_name"] for one in areas)
    notes = [f"'{place}' was taken to be {taken}."]
    notes += [f"It also matches: {'; '.join(others[:3])}."] if others else []
    name = write_outline(shape(areas[0]["geojson"]), folder)
    return Download([name], services.today().isoformat(), {"datum": "wgs84"}, notes)


def fetch_elements(
    settings: Fetch, what: str, day: str, area: shapely.Geometry, folder: Path
) -> Download:
    """`pois` or `roads` as they stood at the end of a day, with all their nodes, each once."""
    address = services.address("overpass", settings)
    client = Client(settings, Pace(address, 0))
    head = f"[out:xml][timeout:{settings.timeout_s}]"
    if day < services.today().isoformat():
        head += f'[date:"{day}T23:59:59Z"]'
    west, south, east, north = area.bounds
    across, up = (math.ceil(side / TILE_DEGREES) for side in (east - west, north - south))
    tiles = [(tile, 0) for tile in _tiles(area.bounds, across, up, area)]
    if len(tiles) > MAX_TILES:
        raise InputError(
            f"the area is too large for Overpass ({len(tiles):,} tiles of {TILE_DEGREES}°, past "
            f"the limit of {MAX_TILES}); {_USE_AN_EXTRACT}"
        )
    merged, size = osmium.MergeInputReader(), 0
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        answer = Path(scratch, "answer.osm")
        while tiles:
            tile, splits = tiles.pop()
            try:
                query = {"data": _query(head, _selectors(what), tile)}
                client.request(f"{address}/interpreter", lambda r: _save(r, answer), data=query)
            except PartialAnswer:
                if splits == MAX_SPLITS:
                    raise
                tiles += [(part, splits + 1) for part in _tiles(tile, 2, 2, area)]
            else:
                size += merged.add_file(str(answer))
    if not size:
        raise InputError(
            f"OpenStreetMap has nothing for `{what}` here on {day}; check the boundary"
        )
    file = folder / f"{what}.osm.pbf"
    with osmium.SimpleWriter(file) as writer:
        merged.apply(writer, simplify=True)
    return Download([file.name], day, {"datum": "wgs84"})


def _selectors(what: str) -> list[str]:
    """Whatever the reader would take from an extract."""
    if what == "roads":
        return ['way["highway"]']
    tests = []
    for key in POI_KEYS:
        values = "|".join(value for tagged, value in GROUP_OF if tagged == key)
        tests.append(f'["{key}"~"^({values})$"]' if key in BROAD_KEYS else f'["{key}"]')
    return [kind + test for test in tests for kind in ("nw", 'relation["type"="multipolygon"]')]


def _tiles(box: Box, across: int, up: int, area: shapely.Geometry) -> Iterator[Box]:
    west, south, east, north = box
    width, height = (east - west) / across, (north - south) / up
    for column, row in itertools.product(range(across), range(up)):
        left, bottom = west + column * width, south + row * height
        tile = (left, bottom, left + width, bottom + height)
        if area.intersects(shapely.box(*tile)):
            yield tile


def _query(head: str, selectors: list[str], tile: Box) -> str:
    west, south, east, north = tile
    box = f"({south:.7f},{west:.7f},{north:.7f},{east:.7f})"
    return f"{head};({''.join(f'{selector}{box};' for selector in selectors)});(._;>;);out body;"


def _save(response: requests.Response, file: Path) -> None:
    """Write an answer that is whole. Overpass reports a failure at the end of an HTTP 200."""
    with file.open("w+b") as stream:
        for chunk in response.iter_content(1 << 20):
            stream.write(chunk)
        stream.seek(max(stream.tell() - 4096, 0))
        end = stream.read()
    if is_web_page(end) or not end.rstrip().endswith(b"</osm>"):
        raise Busy("an answer that is cut off, or is not OpenStreetMap data")
    if remark := re.search(rb"<remark>\s*(runtime error.*?)\s*</remark>", end, re.DOTALL):
        raise PartialAnswer(
            f"Overpass gave only part of an answer ({html.unescape(remark[1].decode())}), so "
            f"nothing is stored. Run again later, raise `fetch.timeout_s`, or {_USE_AN_EXTRACT}"
        )

"""A synthetic town behind every keyless service. It lies where Lisbon does, and answers to that."""

import itertools
from contextlib import contextmanager
from functools import cache

import numpy as np
import pandas as pd
import shapely

from sitescout.fetch.services import today
from tests.standins import rasters
from tests.standins.osm import Element, Nominatim, Overpass, match
from tests.standins.server import Files, serve_all

PLACE = "Synthville"
CENTRE = np.array([-9.16, 38.74])
M_PER_DEGREE = np.array([86_800, 111_000])
HALF_WIDTH_M = 7500
BOUNDS = (*(CENTRE - 0.4), *(CENTRE + 0.4))
_TAGS = {
    "amenity=cafe": 900,
    "amenity=restaurant": 1000,
    "shop=clothes": 900,
    "office=company": 800,
    "amenity=bank": 250,
    "tourism=hotel": 200,
    "amenity=school": 150,
    "highway=bus_stop": 300,
    "amenity=bench": 100,
}
_HUBS_M = np.random.default_rng(1).uniform(-4500, 4500, (14, 2))
_HUB_WIDTH_M = 450


def degrees(xy_m):
    return CENTRE + np.asarray(xy_m) / M_PER_DEGREE


BOUNDARY = shapely.transform(shapely.Point(0, 0).buffer(5200, quad_segs=4), degrees)


def bustle(lon, lat):
    x_m, y_m = (lon - CENTRE[0]) * M_PER_DEGREE[0], (lat - CENTRE[1]) * M_PER_DEGREE[1]
    return 0.05 + sum(np.exp(-((x_m - x) ** 2 + (y_m - y) ** 2) / 2e6) for x, y in _HUBS_M)


@cache
def elements():
    """Half the places open in the last ten years, and one café in ten is mapped as a building."""
    rng, ids, found = np.random.default_rng(2), itertools.count(1), []
    pull = rng.lognormal(0, 0.6, len(_HUBS_M))
    for tag, count in _TAGS.items():
        weights = pull * rng.lognormal(0, 0.25, len(pull))
        xy_m = rng.normal(rng.choice(_HUBS_M, count, p=weights / weights.sum()), _HUB_WIDTH_M)
        xy_m[::4] = rng.uniform(-HALF_WIDTH_M, HALF_WIDTH_M, xy_m[::4].shape)
        for number, at_m in enumerate(xy_m):
            tags = dict([tag.split("=")], name=f"Synthetic {tag.partition('=')[2]} {number}")
            place = Element("node", next(ids), tags, tuple(degrees(at_m)))
            if tag == "amenity=cafe" and number % 10 == 0:
                corners = degrees(at_m + 5 * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]))
                ring = [Element("node", next(ids), at=tuple(corner)) for corner in corners]
                place = Element("way", place.id, tags | {"building": "yes"}, parts=ring + ring[:1])
            if rng.random() < 0.5:
                place.since = f"{today().year - rng.integers(1, 11)}-06-01"
            elif rng.random() < 0.15:
                place.until = f"{today().year - rng.integers(1, 11)}-06-01"
            found.append(place)
    axis_m = np.arange(-HALF_WIDTH_M, HALF_WIDTH_M + 1, 375)
    rows = [
        [Element("node", next(ids), at=tuple(degrees(rng.normal((x, y), 25)))) for x in axis_m]
        for y in axis_m
    ]
    for number, nodes in enumerate([*rows, *map(list, zip(*rows, strict=True))]):
        kind = "residential" if number % 3 else "secondary"
        found.append(Element("way", next(ids), {"highway": kind}, parts=nodes))
    return found


def cafes():
    """Every café that there has been, with `opened` and `closed`; some may serve as own stores."""
    rows = [
        (one.tags["name"], *np.mean(one.positions()[:4], axis=0), one.since, one.until)
        for one in elements()
        if one.tags.get("amenity") == "cafe"
    ]
    table = pd.DataFrame(rows, columns=["name", "lon", "lat", "opened", "closed"])
    return table.replace({"opened": {"2012": "2012-01-01"}, "closed": {"9999": None}})


def raster_services(surface, bounds, ghsl_tile):
    """GHS-POP, and Light Every Night up to September 2024, for one surface of about 0 to 1."""
    people, grid = rasters.sampled(surface, bounds, "ESRI:54009", 100)
    light, sky = rasters.sampled(surface, bounds, 4326, 15 / 3600)
    ghsl, night_lights = Files(), Files()
    for epoch in range(2010, 2031, 5):
        ghsl.files |= rasters.ghsl_tile(epoch, ghsl_tile, 80 * people, grid)
    for year in range(2012, 2025):
        nights = np.full(light.shape, 9)
        night_lights.files |= rasters.night_lights_month(year, 9, 40 * light**0.5, nights, sky)
    return {"ghsl": ghsl, "night_lights": night_lights}


def keyless_services():
    names = [f"{PLACE}, Synthetic Land", "Lisbon, Portugal (synthetic)"]
    return {
        "nominatim": Nominatim([match(name, BOUNDARY) for name in names]),
        "overpass": Overpass(elements()),
        **raster_services(bustle, BOUNDS, "R5_C18"),
    }


@contextmanager
def keyless_city(state_folder):
    """Yields the environment variables that point the product at the town `PLACE`."""
    with serve_all(state_folder, **keyless_services()) as variables:
        yield variables

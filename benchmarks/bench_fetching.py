"""Fetching, from stand-ins on loopback: requests, bytes and time, against the usual recipes."""

import json
import os
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import shapely
from rasterio import Affine

from benchmarks.measure import ROOT, SHARED, measure_command, print_table, timed
from sitescout.config.fetch import Fetch
from sitescout.fetch.amap_pois import fetch_pois
from sitescout.fetch.amap_tiles import LARGEST, MICRO, Search
from sitescout.fetch.amap_types import CLASSES
from sitescout.fetch.services import today
from tests.fetch.project import QUICK, Project, plan_for
from tests.standins import amap, overture, rasters
from tests.standins.osm import Element, Overpass
from tests.standins.server import Files, Reply, Service, as_json, serve_all

# Past this many places, the stand-in is called directly: HTTP would take a quarter of an hour.
MOST_OVER_HTTP = 10_000
DENSE_PLACES = 5000


def main() -> None:
    names = ["10000", *["beijing"] * (SHARED / "data").is_dir(), "5000000"]
    command = [sys.executable, "-m", "benchmarks.bench_fetching"]
    runs = [measure_command([*command, name], cwd=ROOT) for name in names]
    print_table([json.loads(r.stdout) | {"MB, with the stand-in": r.peak_process_mb} for r in runs])
    print_table([overpass(10_000), overpass(100_000)])
    print_table([overture_box(1_000_000), raster_window(8000)])


@contextmanager
def online(**services: Service) -> Iterator[Path]:
    with (
        tempfile.TemporaryDirectory() as folder,
        serve_all(folder, **services) as variables,
        mock.patch.dict(os.environ, variables | {"AMAP_KEY": amap.KEY}),
    ):
        yield Path(folder)


def amap_sweep(name: str) -> dict[str, object]:
    if name == "beijing":
        places = amap.beijing_places(SHARED / "data")
    else:
        classes = CLASSES[4:7] if int(name) <= MOST_OVER_HTTP else CLASSES
        places = amap.synthetic_places(int(name), classes, seed=7, spread=int(name) ** 0.5 / 10_000)
    service, requests = amap.Amap(places), Counter()
    search = service.search

    def count(rectangle: str, types: str, page: int) -> tuple[int, list]:
        requests[types[:2]] += 1
        return search(rectangle, types, page)

    service.search = count
    area = shapely.box(*places[["lon", "lat"]].agg(["min", "max"]).to_numpy().ravel()).buffer(0.01)
    sizes = places["typecode"].str[:2].value_counts()
    ask = None if len(places) <= MOST_OVER_HTTP else count
    with online(amap=service) as folder:
        journal = folder / "pages.sqlite"
        arguments = (Fetch(**QUICK), sorted(sizes.index), area, journal, folder, lambda _: None)
        seconds, _ = timed(lambda: fetch_pois(*arguments, ask))
        found = pd.read_parquet(folder / "pois.parquet", columns=["id"])["id"]
    assert len(found) == found.nunique() == len(places)
    dense = sizes[sizes >= min(DENSE_PLACES, sizes.max())]
    return {
        "Amap": f"{len(places):,} places, {'Beijing' if name == 'beijing' else 'synthetic'}",
        "requests": f"{requests.total():,}",
        "per 1,000 (floor: 40)": requests.total() / len(places) * 1000,
        "worst dense class": max(requests[code] / size * 1000 for code, size in dense.items()),
        "paging before splitting": _paging_first(service, area, sizes.index) / len(places) * 1000,
        "seconds": seconds,
    }


def _paging_first(service: amap.Amap, area: shapely.Geometry, classes: pd.Index) -> int:
    """The requests of the usual recipe, told the cap: page a tile, and quarter it if it is full."""
    west, south, east, north = (int(edge * MICRO // LARGEST) for edge in area.bounds)
    waiting = [
        Search(column * LARGEST, row * LARGEST, LARGEST, name)
        for name in classes
        for column in range(west, east + 1)
        for row in range(south, north + 1)
    ]
    requests = 0
    while waiting:
        search = waiting.pop()
        if area.intersects(shapely.box(*search.bounds)):
            count = len(service.matches(search.rectangle, "|".join(search.codes)))
            requests += min(count // 25 + 1, service.cap // 25)
            waiting += search.parts() if count >= service.cap else []
    return requests


class _Canned(Service):
    """One ready answer in each format, so that only the client's time counts."""

    def __init__(self, xml: Reply, as_elements: Reply) -> None:
        super().__init__()
        self._replies = {False: xml, True: as_elements}

    def answer(self, request: object) -> Reply:
        return self._replies["[out:json]" in request.query["data"]]


def overpass(count: int) -> dict[str, object]:
    """Places, one in five mapped as a building, from the request to points in metres."""
    import osmnx

    box, elements, records = (10.0, 50.0, 10.2, 50.2), [], []
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * 1e-4
    for n, at in enumerate(
        np.random.default_rng(0).uniform((10.01, 50.01), (10.19, 50.19), (count, 2))
    ):
        tags = {"amenity": ("cafe", "bank", "bar")[n % 3], "name": f"Synthetic {n}"}
        ring = [Element("node", 5 * n + 2 + k, at=tuple(at + corners[k])) for k in range(4)]
        node = Element("node", 5 * n + 1, tags, tuple(at))
        elements.append(node if n % 5 else Element("way", n + 1, tags, parts=ring + ring[:1]))
        for one in {id(one): one for one in elements[-1].family()}.values():
            place = dict(zip(("lon", "lat"), one.at, strict=False))
            place = place or {"nodes": [part.id for part in one.parts]}
            records.append(
                {"type": one.kind, "id": one.id, **place} | ({"tags": one.tags} if one.tags else {})
            )
    query = {"data": '[out:xml];nw["amenity"](50,10,51,11);>;'}
    asked = mock.Mock(path="/interpreter", query=query, headers={"User-Agent": "benchmark"})
    service = _Canned(Overpass(elements).answer(asked), as_json({"elements": records}))

    def with_osmnx() -> object:
        places = osmnx.features_from_bbox(box, {"amenity": True})
        return places.to_crs(32632).representative_point()

    with online(overpass=service) as folder:
        town = Project(plan_for(folder, boundary={"bbox": box}, margin_m=0))
        ours_s, ours = timed(lambda: town.read("pois").data)
        osmnx.settings.overpass_url, osmnx.settings.doh_url_template = service.url, None
        osmnx.settings.use_cache = osmnx.settings.overpass_rate_limit = False
        theirs_s, theirs = timed(with_osmnx)
    assert len(ours) == len(theirs) == count
    return {
        "Overpass, places": f"{count:,}",
        "seconds": ours_s,
        "osmnx": theirs_s,
        "speed-up": theirs_s / ours_s,
    }


def overture_box(count: int) -> dict[str, object]:
    lon, lat = np.random.default_rng(0).uniform((10, 0), (10.2, 20), (count, 2)).T
    table = overture.places_table(lon, lat, ["cafe"] * count, "taxonomy")
    services = overture.overture_services(table, f"{today()}.0", group_rows=20_000)
    with online(**services) as folder:
        settings = {"years": [today().year], "pois": {"source": "overture"}}
        town = Project(plan_for(folder, boundary={"bbox": [10, 2, 10.2, 2.2]}, **settings))
        return _share_sent(f"Overture, {count:,} places", services["overture"], town, "pois")


def raster_window(side: int) -> dict[str, object]:
    values = np.random.default_rng(0).random((side, side), "float32")
    grid = Affine(1 / 240, 0, 0, 0, -1 / 240, 30)
    site = Files({"a.tif": rasters.geotiff(values, grid, tiled=True)})
    with online(ghsl=site) as folder:
        layers = {"x": {"url": f"{site.url}/a.tif"}}
        town = Project(plan_for(folder, boundary={"bbox": [10, 10, 10.5, 10.5]}, layers=layers))
        return _share_sent(f"a raster of {side:,} × {side:,}", site, town, "layer-x")


def _share_sent(title: str, site: Files, town: Project, name: str) -> dict[str, object]:
    seconds, _ = timed(lambda: town.fetch(name))
    whole_mb = sum(map(len, site.files.values())) / 1e6
    return {
        "a city from": title,
        "MB in all": whole_mb,
        "MB sent": site.sent_bytes / 1e6,
        "seconds": seconds,
    }


if __name__ == "__main__":
    print(json.dumps(amap_sweep(sys.argv[1])))

"""Amap's v3 polygon search and district outlines, with its row cap and its errors as HTTP 200."""

from functools import lru_cache

import numpy as np
import pandas as pd
import shapely

from sitescout.fetch.amap_types import type_codes
from tests.standins.server import Service, as_json

KEY = "5ec2e7c0ffee4a11b0a7d15ea5ed0bad"


def error(code, info="SOME_ERROR"):
    return as_json({"status": "0", "info": info, "infocode": str(code)})


def _success(**fields):
    return as_json({"status": "1", "info": "OK", "infocode": "10000", **fields})


class Amap(Service):
    """Serves a frame of `typecode`, `lon` and `lat`. A place's id is its position in it."""

    def __init__(self, places, districts=(), cap=200, past_cap="empty", most_claimed=10**9):
        super().__init__()
        self.cap, self.past_cap, self.most_claimed = cap, past_cap, most_claimed
        self.districts, self.quota, self.per_second = dict(districts), 10**9, 10**9
        self.answered, self.refused_as_too_fast = [], 0
        self._lon, self._lat = (places[axis].to_numpy(float).round(6) for axis in ("lon", "lat"))
        self._typecodes = places["typecode"].to_numpy(object)
        codes = pd.Series(self._typecodes).str.split("|").explode()
        self._by_class = {}
        for name, part in codes.groupby(codes.str[:2]):
            part = part.iloc[np.argsort(self._lon[part.index], kind="stable")]
            rows = part.index.to_numpy()
            self._by_class[name] = rows, self._lon[rows], self._lat[rows], part.to_numpy(int)
        self.matches = lru_cache(256)(self._find)

    def answer(self, request):
        query, recent = request.query, self.requests[-self.per_second - 1 :][:1]
        if query.get("key") != KEY:
            return error(10001, "INVALID_USER_KEY")
        if len(self.answered) >= self.quota:
            return error(10044, "USER_DAILY_QUERY_OVER_LIMIT")
        if len(self.requests) > self.per_second and request.time - recent[0].time < 1:
            self.refused_as_too_fast += 1
            return error(10021, "CUQPS_HAS_EXCEEDED_THE_LIMIT")
        self.answered.append(tuple(query.get(k) for k in ("polygon", "types", "page", "keywords")))
        if request.path == "/v3/config/district":
            return self._district(query["keywords"])
        count, rows = self.search(query["polygon"], query["types"], int(query["page"]))
        if rows is None or int(query["offset"]) != 25:
            return error(20000, "INVALID_PARAMS")
        fields = ("id", "name", "typecode", "location")
        pois = [dict(zip(fields, row, strict=True), address=[], tel=[]) for row in rows]
        return _success(count=str(count), pois=pois)

    def search(self, rectangle, types, page):
        found = self.matches(rectangle, types)
        start = (page - 1) * 25
        if start >= self.cap and self.past_cap == "error":
            return 0, None
        if start >= self.cap and self.past_cap == "repeat":
            start = (self.cap - 1) // 25 * 25
        rows = [
            [f"B{n:09}", f"地点{n}", self._typecodes[n], f"{self._lon[n]:.6f},{self._lat[n]:.6f}"]
            for n in found[: self.cap][start : start + 25]
        ]
        return min(len(found), self.most_claimed) if rows else 0, rows

    def _find(self, rectangle, types):
        """A parent code does not bring its subclasses, and a place on an edge is not inside."""
        west, north, east, south = map(float, rectangle.replace("|", ",").split(","))
        if types[:2] not in self._by_class:
            return []
        rows, lon, lat, codes = self._by_class[types[:2]]
        span = slice(lon.searchsorted(west, "right"), lon.searchsorted(east))
        inside = (lat[span] > south) & (lat[span] < north)
        wanted = np.isin(codes[span][inside], _numbers(types), kind="table")
        return np.unique(rows[span][inside][wanted]).tolist()

    def _district(self, adcode):
        if adcode not in self.districts:
            return _success(count="0", districts=[])
        rings = shapely.get_rings(shapely.get_parts(self.districts[adcode]))
        parts = (";".join(f"{x:.6f},{y:.6f}" for x, y in ring.coords) for ring in rings)
        return _success(count="1", districts=[{"adcode": adcode, "polyline": "|".join(parts)}])


@lru_cache
def _numbers(types):
    return np.array(types.split("|"), int)


def synthetic_places(count, classes=("05",), seed=0, centre=(116.4, 39.9), spread=0.01):
    """Clumped, as shops are."""
    rng = np.random.default_rng(seed)
    hubs = rng.normal(centre, spread, (max(count // 150, 1), 2))
    lon, lat = rng.normal(rng.choice(hubs, count), spread / 8).T
    codes = np.array([code for name in classes for code in type_codes(name)], object)
    return pd.DataFrame({"typecode": rng.choice(codes, count), "lon": lon, "lat": lat})


def beijing_places(shared_data):
    """The shared POIs, each given one of its class's codes by lot, but never a café's."""
    places = pd.read_csv(shared_data / "beijing" / "pois.csv.gz")
    codes = pd.read_csv(shared_data / "amap" / "poi_codes.csv", dtype=str)
    codes = codes[~codes["NEW_TYPE"].str.startswith("0505")].groupby("大类")["NEW_TYPE"]
    rng, typecodes = np.random.default_rng(0), np.empty(len(places), object)
    for name, rows in places.groupby("category").indices.items():
        typecodes[rows] = rng.choice(codes.get_group(name).to_numpy(object), len(rows))
    return places.assign(typecode=typecodes)


def beijing_districts(shared_data):
    import geopandas as gpd

    districts = gpd.read_file(shared_data / "beijing" / "districts_gcj02.json")
    return dict(zip(districts["adcode"].astype(str), districts.geometry, strict=True))

"""Amap's web service, whose errors arrive as HTTP 200."""

from functools import reduce
from pathlib import Path
from typing import Any

import requests
import shapely

from sitescout.config.fetch import Fetch
from sitescout.errors import InputError
from sitescout.fetch import services
from sitescout.fetch.areas import write_outline
from sitescout.fetch.http import Busy, Client, read_json
from sitescout.fetch.limits import Ledger, Pace
from sitescout.fetch.store import Download

PAGE_SIZE = 25
_BLOCKED_FOR_THE_MINUTE = 10004
_BUSY = {10014, 10015, 10016, 10017, 10019, 10020, 10021, 20003, *range(30000, 40000)}
_QUOTA = {10003, 10010, 10029, 10044, 10045, 40000, 40003}
_KEY = {10001, 10002, *range(10005, 10010), 10012, 10013, 10026, 10041, 40002}
_BAD_REQUEST = {20000, 20001, 20002, 20011, 20012}
# Requests that leave evenly don't arrive evenly.
_PACE_SLACK = 1.05


class OutOfRequests(InputError):
    """Amap's quota or the user's budget is spent."""


class BadRequest(InputError):
    """Amap takes the request's parameters for invalid."""


class Amap:
    def __init__(self, settings: Fetch) -> None:
        self._address = services.address("amap", settings)
        self._key = services.api_key("amap")
        self._budget = settings.amap_requests_per_month
        self._ledger = Ledger(self._key)
        pace = Pace(self._address + self._key, _PACE_SLACK / settings.amap_requests_per_second)
        self._client = Client(settings, pace, self._spend)

    def search(self, rectangle: str, types: str, page: int) -> tuple[int, list[list[str]]]:
        """The count that Amap claims, and one page of id, name, typecode and location."""
        try:
            reply = self._call(
                "place/polygon", polygon=rectangle, types=types, page=page, offset=PAGE_SIZE
            )
        except BadRequest:
            if page == 1:
                raise
            return 0, []  # one way to answer a page past the cap
        fields = ("id", "name", "typecode", "location")
        rows = [[poi.get(field) or "" for field in fields] for poi in reply.get("pois") or []]
        return int(reply.get("count") or 0), rows

    def district(self, adcode: str) -> shapely.Geometry:
        """Its outline in GCJ-02."""
        reply = self._call("config/district", keywords=adcode, subdistrict=0, extensions="all")
        found = [one for one in reply.get("districts") or [] if one.get("adcode") == adcode]
        if not found or not found[0].get("polyline"):
            raise InputError(
                f"Amap has no outline for the adcode {adcode}. Give the six-digit code of a "
                "district, a city or a province"
            )
        rings = (
            [tuple(map(float, point.split(","))) for point in part.split(";")]
            for part in found[0]["polyline"].split("|")
        )
        parts = (shapely.make_valid(shapely.Polygon(ring), method="structure") for ring in rings)
        # A part that lies inside another is a hole.
        return reduce(shapely.symmetric_difference, parts)

    def _spend(self) -> None:
        if self._ledger.spent() >= self._budget:
            raise OutOfRequests(
                f"this month's budget of {self._budget:,} Amap requests is spent. Run again next "
                "month, or raise `fetch.amap_requests_per_month` if your account allows more"
            )
        self._ledger.record()

    def _call(self, path: str, **parameters: object) -> dict[str, Any]:
        url = f"{self._address}/v3/{path}"
        return self._client.request(url, self._read, params={**parameters, "key": self._key})

    def _read(self, response: requests.Response) -> dict[str, Any]:
        reply = read_json(response)
        if not isinstance(reply, dict) or not str(reply.get("infocode")).isdigit():
            raise Busy("an answer that is not Amap's")
        if reply.get("status") == "1":
            return reply
        code = int(reply["infocode"])
        said = f"{reply.get('info')}, code {code}".replace(self._key, "KEY")
        if code == _BLOCKED_FOR_THE_MINUTE:
            raise Busy(said, patience=30)  # a minute, by default
        if code in _BUSY:
            raise Busy(said)
        if code in _QUOTA:
            raise OutOfRequests(f"the Amap key's quota is spent ({said}). Run again once it renews")
        if code in _KEY:
            raise InputError(
                f"Amap refused the key ({said}). AMAP_KEY must hold a Web Service key that may "
                "search from this machine"
            )
        kind = BadRequest if code in _BAD_REQUEST else InputError
        raise kind(f"Amap refused the request ({said}). Look the code up in Amap's error list")


def fetch_districts(settings: Fetch, adcodes: list[str], folder: Path) -> Download:
    amap = Amap(settings)
    outline = shapely.union_all([amap.district(adcode) for adcode in adcodes])
    name = write_outline(outline, folder)
    return Download([name], services.today().isoformat(), {"datum": "gcj02"})

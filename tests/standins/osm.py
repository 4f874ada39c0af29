"""Nominatim, and Overpass with a history."""

import re
from dataclasses import dataclass, field
from xml.sax.saxutils import quoteattr

import numpy as np
import shapely

from tests.standins.server import WEB_PAGE, Reply, Service, as_json

TIMED_OUT = 'runtime error: Query timed out in "query" at line 1 after 181 seconds.'


def _is_anonymous(request):
    return request.headers.get("User-Agent", "python").startswith("python")


def match(name, shape, category="boundary"):
    return {"display_name": name, "category": category, "geojson": shape.__geo_interface__}


class Nominatim(Service):
    def __init__(self, matches):
        super().__init__()
        self.matches = matches

    def answer(self, request):
        if _is_anonymous(request):
            return Reply(WEB_PAGE, 403)
        words = re.findall(r"\w+", request.query["q"].casefold())
        named = [m for m in self.matches if all(w in m["display_name"].casefold() for w in words)]
        return as_json(named)


@dataclass
class Element:
    kind: str
    id: int
    tags: dict = field(default_factory=dict)
    at: tuple = ()
    """A node's longitude and latitude."""
    parts: list = field(default_factory=list)
    """A way's nodes, or a relation's outer ways."""
    since: str = "2012"
    until: str = "9999"

    def positions(self):
        return [self.at] if self.at else [at for part in self.parts for at in part.positions()]

    def family(self):
        return [self, *(one for part in self.parts for one in part.family())]

    def xml(self):
        at = f' lon="{self.at[0]:.7f}" lat="{self.at[1]:.7f}"' if self.at else ""
        link = "<nd" if self.kind == "way" else '<member type="way" role="outer"'
        parts = "".join(f'{link} ref="{part.id}"/>' for part in self.parts)
        tags = "".join(f"<tag k={quoteattr(k)} v={quoteattr(v)}/>" for k, v in self.tags.items())
        return f'<{self.kind} id="{self.id}"{at}>{parts}{tags}</{self.kind}>'


class Overpass(Service):
    """Understands a union of tag tests in a box. Past `most` elements, it times out midway."""

    def __init__(self, elements, most=10**9):
        super().__init__()
        self.elements, self.most = elements, most
        spots = [one.positions() for one in elements]
        shapes = [shapely.LineString(at) if len(at) > 1 else shapely.Point(at[0]) for at in spots]
        self._tree = shapely.STRtree(shapes)

    def answer(self, request):
        if _is_anonymous(request):
            return Reply(WEB_PAGE, 406)
        query = request.query["data"]
        moment = "".join(re.findall(r'\[date:"(.*?)"\]', query)) or "9000"
        statements = re.findall(r'(\w+)((?:\["[^\]]*\])+)\(([-\d.,]+)\);', query)
        if request.path != "/interpreter" or not statements or "[out:xml]" not in query:
            return Reply(WEB_PAGE, 400)
        found = {}
        for kinds, tests, box in statements:
            south, west, north, east = map(float, box.split(","))
            kinds = {"nw": ("node", "way")}.get(kinds, (kinds,))
            tests = re.findall(r'\["(\w+)"(?:([=~])"(.*?)")?\]', tests)
            for at in np.sort(
                self._tree.query(shapely.box(west, south, east, north), "intersects")
            ):
                one = self.elements[at]
                alive = one.since <= moment < one.until
                if alive and one.kind in kinds and all(_passes(one.tags, *test) for test in tests):
                    found |= {(m.kind, m.id): m for m in (one.family() if ">" in query else [one])}
        order = sorted(found, key=lambda key: ("nwr".index(key[0][0]), key[1]))
        body = "\n".join(found[key].xml() for key in order[: self.most])
        if len(found) > self.most:
            body += f"\n<remark> {TIMED_OUT} </remark>"
        head = (
            '<?xml version="1.0" encoding="UTF-8"?>\n<osm version="0.6" generator="Overpass API">'
        )
        note = '<note>Synthetic</note>\n<meta osm_base="2027-01-01T00:00:00Z"/>'
        return Reply(f"{head}\n{note}\n{body}\n</osm>\n".encode())


def _passes(tags, key, sign, value):
    if key not in tags or not sign:
        return key in tags
    return tags[key] == value if sign == "=" else re.search(value, tags[key])

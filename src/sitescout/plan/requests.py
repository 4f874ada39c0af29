"""All that the reading of one input depends on."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sitescout.config.project import City
from sitescout.config.sources import Selection
from sitescout.plan.inputs import Feed, Plan, serves

_SIDECARS = (".dbf", ".shx", ".prj", ".cpg")


@dataclass
class Request:
    """The settings hold no path of a file that exists, so that projects can share a cache."""

    params: dict[str, Any]
    files: list[str] = field(default_factory=list)
    """The user's files, and the receipts of fetched ones."""
    receipts: list[str] = field(default_factory=list)

    @property
    def own_files(self) -> list[str]:
        return [file for file in self.files if file not in self.receipts]


def plan_request(plan: Plan, city: str, name: str, edition: str) -> Request:
    config = plan.cities[city]
    options = _options(config, name, edition)
    if options.get("from_stores"):
        editions = dict.fromkeys(plan.edition(city, "stores", year) for year in config.years)
        feeds = [feed for one in editions for feed in plan.feeds(city, "stores", one)]
    else:
        feeds = plan.feeds(city, name, edition)
    request = Request({"name": name, "options": options, "feeds": []})
    for feed in feeds:
        wanted: dict[str, Any] = {"settings": feed.settings(), "files": {}, "fetched": []}
        # The first group that matches wins, and the cache's hash ignores the order of keys.
        wanted["groups"] = list(getattr(getattr(feed.source, "categories", None), "groups", []))
        for role, path, fetched in _parts(plan, city, feed, edition):
            is_made = fetched or bool(config.generate)
            # A missing file is left for the job to name, so that other cities can go on.
            if is_made or (os.access(path, os.R_OK) and not Path(path).is_dir()):
                wanted["files"][role] = len(request.files)
                wanted[f"{role}_name"] = Path(path).name
                request.files += [path, *_sidecars(Path(path))]
                request.receipts += [path] * is_made
            else:
                wanted["files"][role] = path
                request.files += map(str, sorted(Path(path).glob("*.gdbtable")))
            wanted["fetched"] += [role] * fetched
        request.params["feeds"].append(wanted)
    return request


def _parts(plan: Plan, city: str, feed: Feed, edition: str) -> list[tuple[str, str, bool]]:
    """The role and path of each of a feed's files, and whether that is a receipt."""
    parts = [("file", feed.path, feed.fetched)]
    join, nights = getattr(feed.source, "join", None), getattr(feed.source, "cloud_free", None)
    for role, file in {"join": join and join.file, "cloud_free": nights}.items():
        if file:
            parts.append((role, plan.path(city, file.replace("{year}", edition)), False))
    if join and join.url:
        parts.append(("join", feed.join_receipt, True))
    return parts


def _sidecars(path: Path) -> list[str]:
    if path.suffix.lower() != ".shp":
        return []
    spellings = (path.with_suffix(case(s)) for s in _SIDECARS for case in (str.lower, str.upper))
    return [str(sidecar) for sidecar in spellings if sidecar.is_file()]


def _options(city: City, name: str, edition: str) -> dict[str, Any]:
    if name == "boundary":
        return {
            "boxes": [source.only("bbox", "datum") for source in city.boundary if source.bbox],
            "from_stores": not city.boundary,
            "crs": city.crs,
            "margin_m": city.margin_m,
            "catchment_m": city.revenue.reach_m()
            if city.has_revenue and city.margin_m is None
            else 0,
        }
    if name == "pois":
        return {key: _selections(getattr(city, key), edition) for key in ("target", "competitors")}
    if name == "candidates" and city.stores:
        return {"like": city.stores[0].only("chain", "attributes")}
    return {}


def _selections(sources: Sequence[Selection], edition: str) -> list[dict[str, Any]]:
    return [
        source.only("category", "where", "exclude")
        for source in sources
        if source.category and serves(source, edition)
    ]

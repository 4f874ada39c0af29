"""What a config has fetched, what that costs, and what is known beforehand to stand in its way."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sitescout.config.sources import BoundarySource, LayerSource, Source
from sitescout.errors import InputError
from sitescout.fetch import services
from sitescout.fetch.amap_types import DEFAULT_CLASSES
from sitescout.fetch.limits import REQUESTS_PER_1000_PLACES, YUAN_PER_REQUEST, Ledger
from sitescout.fetch.orders import ACS_CODE, Order
from sitescout.fetch.store import Query, Store, digest
from sitescout.fetch.urls import public
from sitescout.plan.inputs import EVERY_YEAR, Plan

if TYPE_CHECKING:
    from sitescout.standard import Area

JOIN_SUFFIX = "-join"
GHSL_EPOCH_YEARS = 5
_POPULATION = ("landscan", "worldpop", "ghsl")


@dataclass(frozen=True)
class Planned:
    """A line of `sitescout check`."""

    city: str
    name: str
    """The input: a config key, or `layer-NAME`."""
    edition: str
    source: str
    stored: bool | None
    """None where that depends on a boundary that has not been read yet."""
    cost: str
    note: str = ""
    problem: str | None = None


def list_fetches(plan: Plan, areas: Mapping[str, "Area"] | None = None) -> list[Planned]:
    """Everything that the config fetches. `areas` has the cities' boundaries, where known."""
    return [
        line
        for city in plan.cities
        for name in plan.input_names(city)
        for line in _list_input(plan, city, name, (areas or {}).get(city))
    ]


def store_of(plan: Plan) -> Store:
    return Store((plan.folder / Path(plan.project.fetch.snapshots).expanduser()).resolve())


def order_for(plan: Plan, city: str, name: str, edition: str, part: str) -> Order:
    """`part` is the name of the receipt: a source's position, perhaps with `-join`."""
    source: Any = plan.sources(city, name)[int(part.removesuffix(JOIN_SUFFIX))]
    source = source.join if part.endswith(JOIN_SUFFIX) else source
    year = plan.cities[city].years[-1] if edition == EVERY_YEAR else int(edition)
    if source.url:
        return _url_order(source, year)
    if isinstance(source, BoundarySource):
        if source.adcodes:
            return Order("amap", {"adcodes": sorted(set(source.adcodes))})
        return Order("nominatim", {"place": source.place})
    if isinstance(source, LayerSource):
        return _layer_order(source, year)
    if source.source == "osm":
        return Order("overpass", {"what": name, "year": year, "as_of": source.as_of}, True, year)
    if source.source == "amap":
        classes = sorted({code.zfill(2) for code in source.classes or DEFAULT_CLASSES})
        return Order("amap", {"year": year, "classes": classes}, True, year)
    return Order("overture", {"year": year}, True, year)


def whole_urls(plan: Plan) -> dict[str, str]:
    """Each `url` by its digest, which is all that an order knows of a password or token in it."""
    sources = [
        part
        for city in plan.cities
        for name in plan.input_names(city)
        for source in plan.sources(city, name)
        for part in (source, getattr(source, "join", None))
    ]
    return {digest(source.url): source.url for source in sources if source and source.url}


def _url_order(source: Source, year: int) -> Order:
    url, is_layer = source.url or "", isinstance(source, LayerSource)
    is_yearly, shown = "{year}" in url, public(url)
    endings = (".tif", ".tiff", *[".zip"] * (source.source in _POPULATION))
    # A raster whose CRS the config overrides is taken whole, for the reader to place.
    is_window = is_layer and shown.lower().endswith(endings) and not source.datum
    query: Query = {"url": shown, "digest": digest(url), "date": source.date}
    query |= {"year": year if is_yearly else None, "or_earlier": is_yearly and is_layer}
    return Order("url", query, is_window, year if is_yearly else None)


def _layer_order(source: LayerSource, year: int) -> Order:
    if source.source == "viirs":
        return Order("night_lights", {"year": year, "months": sorted({*source.month})}, True, year)
    if source.source == "acs":
        named = [*source.sum, *source.mean, source.weight or ""]
        codes = {name: name for name in named if re.fullmatch(ACS_CODE, name)}
        states = sorted({state.zfill(2) for state in source.states or []})
        query = {"year": year, "variables": codes | source.variables, "states": states}
        return Order("acs", query, True, year)
    if source.country and source.source != "ghsl":
        countries = sorted({country.upper() for country in source.country})
        provider, query = "worldpop", {"year": year, "countries": countries}
    else:
        provider, query = "ghsl", {"epoch": year - year % GHSL_EPOCH_YEARS}
    title = services.PROVIDERS[provider].title
    notes = {
        "landscan": f"LandScan has no `file` or `url`, so this is {title}. LandScan itself comes "
        "through the form at https://landscan.ornl.gov.",
        "worldpop": f"WorldPop needs `country`, so this is {title}.",
    }
    note = notes[str(source.source)] if source.source != provider else ""
    return Order(provider, query, True, year, note)


def _list_input(plan: Plan, city: str, name: str, area: "Area | None") -> Iterator[Planned]:
    editions = []
    for year in plan.cities[city].years:
        try:
            editions.append(plan.edition(city, name, year))
        except InputError:  # a year with no file, for which the loop below may know the fix
            editions.append(str(year))
    for edition in dict.fromkeys(editions):
        for feed in plan.feeds(city, name, edition):
            join, product = getattr(feed.source, "join", None), str(feed.source.source)
            for receipt in [feed.path] * feed.fetched + [feed.join_receipt] * bool(
                join and join.url
            ):
                order = order_for(plan, city, name, edition, Path(receipt).stem)
                yield _line(plan, city, name, edition, order, area)
            if not feed.fetched and product in services.HOW_TO_GET and not Path(feed.path).exists():
                problem = f"there is no file {feed.path}; {services.HOW_TO_GET[product]}"
                yield Planned(city, name, edition, product, False, "by hand", problem=problem)


def _line(
    plan: Plan, city: str, name: str, edition: str, order: Order, area: "Area | None"
) -> Planned:
    store = store_of(plan)
    is_stored: bool | None = bool(store.find(order.provider, order.query))
    if is_stored and order.clipped:
        is_stored = None
        if area:
            from sitescout.fetch.areas import Extent
            from sitescout.fetch.obtain import stored

            is_stored = stored(order, store, Extent.of(area)) is not None
    cost = "nothing" if is_stored else _cost(plan, order)
    problem = order.obstacle() if is_stored is False else None
    note = services.AMAP_TERMS if order.provider == "amap" else order.note
    return Planned(city, name, edition, order.title, is_stored, cost, note, problem)


def _cost(plan: Plan, order: Order) -> str:
    if order.provider != "amap":
        return services.PROVIDERS[order.provider].cost
    budget = plan.project.fetch.amap_requests_per_month
    left = max(budget - Ledger(services.api_key("amap")).spent(), 0)
    requests = (
        f"{len(order.query['adcodes'])} requests"
        if "adcodes" in order.query
        else f"about {REQUESTS_PER_1000_PLACES} requests for each 1,000 places"
    )
    return (
        f"{requests}; {left:,} of this month's budget of {budget:,} are left, and past Amap's "
        f"free allowance 10,000 cost {YUAN_PER_REQUEST * 10_000:.0f} yuan"
    )

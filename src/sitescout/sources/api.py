"""Read a city's inputs as the workflow does, but without it: for checks and notebooks."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sitescout.config.sources import StoreSource
from sitescout.errors import InputError
from sitescout.plan.inputs import Plan
from sitescout.plan.requests import plan_request
from sitescout.sources.coordinates import find_places, lie_in_mainland_china
from sitescout.sources.feeds import open_feed
from sitescout.sources.files import read_rows
from sitescout.sources.headers import headers_for
from sitescout.sources.numbers import read_numbers
from sitescout.sources.reading import Input, read_request
from sitescout.sources.rows import Rows
from sitescout.standard import Area


def read_input(
    plan: Plan, city: str, name: str, year: int | None = None, area: Area | None = None
) -> Input:
    """One input, such as `pois` or `layer-population`, for a year; by default the latest.

    Pass the `area` of an earlier result to save reading the boundary again.
    """
    if name != "boundary" and name not in plan.input_names(city):
        raise InputError(f"{city} has no `{name}`; choose from {', '.join(plan.input_names(city))}")
    edition = plan.edition(city, name, year or plan.cities[city].years[-1])
    request = plan_request(plan, city, name, edition)
    if name == "boundary":
        return read_request(request.params, request.files, None)
    if not request.params["feeds"]:
        raise InputError(f"`{name}` is a category of the POIs; read `pois` instead")
    area = area or read_input(plan, city, "boundary").area
    return read_request(request.params, request.files, area)


@dataclass(frozen=True)
class StoreTable:
    """What a table of stores appears to hold."""

    headers: list[str]
    columns: dict[str, str]
    """The likeliest header for `id`, `name`, `opened`, `closed`, `revenue` and `chain`, if any."""
    in_mainland_china: bool
    """If so, the config should state the table's `datum`."""


def inspect_stores(path: str | Path) -> StoreTable:
    """Look at a table of stores, to draft a config for it. No study area is needed."""
    feed = open_feed("stores", StoreSource(file=str(path)))
    rows = read_rows(feed.paths[0], feed.source, feed.record)
    in_china = lie_in_mainland_china(rows, find_places(rows, None))
    roles = ("id", "name", "opened", "closed", "revenue", "chain")
    columns = {role: header for role in roles if (header := _likeliest(rows, role))}
    return StoreTable(rows.headers, columns, in_china)


def _likeliest(rows: Rows, role: str) -> str | None:
    headers = headers_for(role, rows.headers)
    if role == "id":
        headers = [*headers, *filter(None, map(rows.find, ["store", "site", "code"]))]
        headers = [header for header in headers if rows.text(header).is_unique]
    if role == "revenue":  # of sales_2020 and sales_2021, the later
        for header in sorted(headers, reverse=True):
            with suppress(InputError):
                if np.isfinite(read_numbers(rows, header)).any():
                    return header
    return next(iter(headers), None)

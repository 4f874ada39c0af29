"""`sitescout init`: a short, commented config that needs no key."""

import json
import re
from argparse import Namespace
from datetime import date

import yaml

from sitescout.cli.bundle import WORKFLOW
from sitescout.config.load import check_config
from sitescout.errors import InputError

# Long enough for openings to add up, short enough that they aren't mostly new mapping.
BACKTEST_YEARS = 2
STORE_KEYS = {
    "id": "the column that identifies a store",
    "opened": "opening dates, to test the ranking on your own history",
    "closed": "closing dates",
    "revenue": "annual sales, to predict those of new sites",
    "chain": "the chain or format",
}


def init(options: Namespace) -> int:
    if options.config.exists():
        raise InputError(f"{options.config} is already here; edit it, or start in another folder")
    if options.demo:
        if options.target or options.stores or options.datum or options.sites or options.mode:
            raise InputError("--demo takes no other option")
        text = (WORKFLOW / "config" / "config.yaml").read_text(encoding="utf-8")
    else:
        text = city_config(options)
        check_config(yaml.safe_load(text))
    options.config.write_text(text, encoding="utf-8")
    print(f"{text}\nWrote {options.config}. Next: `sitescout check`, then `sitescout run`.")
    return 0


def city_config(options: Namespace) -> str:
    from sitescout.sources.osm_tags import selector_for

    place, year = " ".join(options.place.split()), date.today().year - 1
    if not place:
        raise InputError('name a city, as in `sitescout init "Lisbon" --target cafe`')
    if not options.target:
        raise InputError("say what kind of store you open, as in `--target cafe`")
    name = re.sub(r"\W+", "-", place.split(",")[0].casefold())[:25].strip("-") or "city"
    cell_m, minutes = (250, [5, 10]) if options.mode == "walk" else (500, [2, 5, 10])
    lines = [
        "# Open data alone, so no key is needed. Downloads are kept in snapshots/.",
        "cities:",
        f"  {_quoted(name)}:",
        f"    title: {_quoted(place)}",
        f"    years: [{year - BACKTEST_YEARS}, {year}]  # the last gives the advice",
        f"    boundary: {{place: {_quoted(place)}}}  # add the country if the name is common",
        "    pois: {source: osm}",
        f"    target: {{category: {_quoted(selector_for(options.target))}}}",
        "    roads: {source: osm}",
        "    layers:",
        "      population: {source: ghsl}",
        "      night_lights: {source: viirs}",
        *_store_lines(options.stores, options.datum),
        "    # candidates: {file: offers.csv}  # sites on offer; default: the shortlist",
        f"study: {{cell_m: {cell_m}}}  # the width of a site",
        f"forecast: {{sites: {10 if options.sites is None else options.sites}}}",
        "revenue:  # used once `stores` has a `revenue`",
        f"  catchment: {{mode: {options.mode or 'drive'}, minutes: {minutes}}}",
    ]
    return "\n".join([*lines, ""])


def _store_lines(file: str | None, datum: str | None) -> list[str]:
    if not file:
        if datum:
            raise InputError("--datum describes the file of --stores; give both")
        return ["    # stores: {file: stores.xlsx, id: store, opened: opened, revenue: sales}"]
    from sitescout.sources.api import inspect_stores
    from sitescout.sources.datums import crs_of, datum_name

    table = inspect_stores(file)
    if table.in_mainland_china and not datum:
        raise InputError(
            f"{file} lies in mainland China, where maps shift coordinates by some 500 m; add "
            "--datum gcj02 (from Amap or Tencent), bd09 (from Baidu) or wgs84 (from GPS)"
        )
    lines = ["    stores:  # check these columns against your file", f"      file: {_quoted(file)}"]
    if datum:
        crs_of(datum_name(datum))
        lines.append(f"      datum: {_quoted(datum)}")
    for key, meaning in STORE_KEYS.items():
        header = table.columns.get(key)
        setting = f"{key}: {_quoted(header)}" if header else f"# {key}: COLUMN"
        lines.append(f"      {setting}  # {meaning}")
    return [*lines, "      # attributes: [COLUMN]  # such as floor area"]


def _quoted(text: str) -> str:
    """Text that YAML reads back unchanged."""
    if re.fullmatch(r"[a-zA-Z][a-zA-Z_\-]*", text) and yaml.safe_load(text) == text:
        return text
    return json.dumps(text, ensure_ascii=not text.isprintable())

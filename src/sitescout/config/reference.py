"""The config reference, written from the schema. `make docs` saves it."""

import json
import typing
from collections.abc import Iterator
from typing import Any, Literal

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from sitescout.config.load import sections_in
from sitescout.config.project import Project
from sitescout.config.sources import Source

INTRODUCTION = """\
# Config reference

<!-- Written from the schema by `make docs`. -->

One YAML file, checked in full before any job starts. An unknown key is an error. Paths are relative
to the file, and API keys come from the environment. Where a list is allowed, so is a single value,
and an input may be just its path, as in `zones: zones.geojson`.
"""
_BOUNDS = {"gt": "over {:,}", "ge": "from {:,}", "lt": "under {:,}", "le": "up to {:,}"}


def reference() -> str:
    tables = map(_table, dict.fromkeys(_sections(Project)))
    return "\n".join([INTRODUCTION, *tables, _table(Source)])


def _sections(section: type[BaseModel]) -> Iterator[type[BaseModel]]:
    yield section
    for field in section.model_fields.values():
        for inner in sections_in(field.annotation):
            yield from _sections(inner)


def _table(section: type[BaseModel]) -> str:
    is_source = issubclass(section, Source) and section is not Source
    about = f"{section.__doc__}{' Also takes the keys of [Source](#source).' * is_source}"
    rows = [
        f"| `{name}` | {_default(field)} | {_meaning(field)} |"
        for name, field in section.model_fields.items()
        if field.annotation is not type(None)
        and not (is_source and name != "source" and name in Source.model_fields)
    ]
    header = ["| key | default | meaning |", "|---|---|---|"] if rows else []
    return "\n".join([f"## {section.__name__}", "", about, "", *header, *rows, ""])


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    value = field.get_default(call_default_factory=True)
    if value in (None, [], {}) or isinstance(value, BaseModel):
        return ""
    return (
        f"`{value:.4g}`" if isinstance(value, float) else f"`{json.dumps(value)}`".replace('"', "")
    )


def _meaning(field: FieldInfo) -> str:
    parts = [" ".join((field.description or "").split())]
    if choices := list(_choices(field.annotation)):
        parts.append(f"Takes {', '.join(f'`{choice}`' for choice in choices)}.")
    bounds = [
        words.format(getattr(rule, key))
        for rule in field.metadata
        for key, words in _BOUNDS.items()
        if hasattr(rule, key)
    ]
    parts += [f"{', '.join(bounds).capitalize()}."] * bool(bounds)
    parts += [f"See [{s.__name__}](#{s.__name__.lower()})." for s in sections_in(field.annotation)]
    return " ".join(parts)


def _choices(annotation: Any) -> Iterator[str]:
    for argument in typing.get_args(annotation):
        yield from [argument] if typing.get_origin(annotation) is Literal else _choices(argument)


if __name__ == "__main__":
    print(reference(), end="")

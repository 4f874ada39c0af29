"""Read a config file and check it in full."""

import re
import typing
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ValidationError

from sitescout.config.base import nearest_name
from sitescout.config.project import Project
from sitescout.errors import InputError


class _Loader(yaml.SafeLoader):
    """YAML without its traps: 050500 is a code, NO is Norway, and no key is lost to a twin."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value != "<<":
                if key.value in seen:
                    raise yaml.MarkedYAMLError(
                        problem=f"'{key.value}' is given twice", problem_mark=key.start_mark
                    )
                seen.add(key.value)
        return super().construct_mapping(node, deep)

    def resolve(self, kind: Any, value: Any, implicit: Any) -> str:
        tag: str = super().resolve(kind, value, implicit)
        stays_text = (
            tag.endswith("timestamp")
            or (tag.endswith("int") and not re.fullmatch(r"[-+]?(0|[1-9][\d_]*)", value))
            or (tag.endswith("bool") and value.lower() not in ("true", "false"))
        )
        return self.DEFAULT_SCALAR_TAG if stays_text else tag


def read_config(path: Path) -> dict[str, Any]:
    """The file's settings, unchecked."""
    try:
        with path.open("rb") as stream:
            settings = yaml.load(stream, _Loader)
    except OSError as error:
        raise InputError(f"can't read the config {path}: {error.strerror}") from None
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML in UTF-8: {error}") from None
    if not isinstance(settings, dict):
        raise InputError(f"{path} must hold keys and values, starting with `cities:`")
    return settings


def read_configs(
    files: Sequence[Path], overrides: Mapping[str, Any] | None = None
) -> tuple[dict[str, Any], Path]:
    """The files' settings, each over those before, and the folder of the first with cities."""
    parts = [read_config(file) for file in files]
    with_cities = [file for file, part in zip(files, parts, strict=True) if "cities" in part]
    return reduce(_merged, [*parts, overrides or {}], {}), (with_cities or files)[
        0
    ].parent.resolve()


def _merged(earlier: Any, later: Any) -> Any:
    if not (isinstance(earlier, dict) and isinstance(later, dict)):
        return later
    return earlier | {key: _merged(earlier.get(key), value) for key, value in later.items()}


def check_config(settings: Mapping[str, Any]) -> Project:
    """The checked config, or an error that lists all its problems."""
    try:
        return Project.model_validate(settings)
    except ValidationError as error:
        problems = dict.fromkeys(_describe(problem) for problem in error.errors())
        raise InputError("in the config:\n  " + "\n  ".join(problems)) from None


def _describe(problem: Mapping[str, Any]) -> str:
    where, keys = _locate(problem["loc"])
    if problem["type"] == "extra_forbidden":
        return f"{where}: unknown key; {nearest_name(str(problem['loc'][-1]), keys)}"
    if problem["type"] == "missing":
        return f"{where}: this key is required"
    if problem["type"] == "value_error":
        return f"{where}: {problem['ctx']['error']}"
    message = re.sub(r"a valid dictionary( or instance of \w+)?", "keys and values", problem["msg"])
    return f"{where}: {message[0].lower()}{message[1:]}, not {problem['input']!r:.60}"


def _locate(location: tuple[int | str, ...]) -> tuple[str, list[str]]:
    """A problem's dotted path, and the keys allowed in the section that holds it."""
    section: type[BaseModel] = Project
    path = ""
    for position, step in enumerate(location):
        if isinstance(step, int):
            path += f"[{step + 1}]" if step else ""
        elif "[" not in step and step != section.__name__:  # pydantic names a union's branches
            path += f".{step}"
            is_city_name = location[position - 1] in ("cities", "layers") and position > 0
            if step in section.model_fields and position + 1 < len(location) and not is_city_name:
                section = next(sections_in(section.model_fields[step].annotation), section)
    return path.lstrip(".") or "top level", list(section.model_fields)


def sections_in(annotation: Any) -> Iterator[type[BaseModel]]:
    """The sections that a field's type mentions."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in typing.get_args(annotation):
        yield from sections_in(argument)

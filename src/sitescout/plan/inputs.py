"""Which files feed which input in which year.

An input is named by its config key, or `layer-NAME`. Its edition is `all` where one reading
serves every year, and otherwise the year of the data.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sitescout.config.base import FIRST_YEAR
from sitescout.config.load import check_config, read_configs
from sitescout.config.project import INPUT_KEYS, City, Project
from sitescout.config.sources import LayerSource, Source

EVERY_YEAR = "all"
LAYER_PREFIX = "layer-"


@dataclass(frozen=True)
class Feed:
    """One source of one edition of an input, with `{year}` filled in."""

    source: Source
    path: str
    """The user's file or, where `fetched`, the receipt of its snapshot."""
    fetched: bool
    join_receipt: str
    """Where the receipt of a layer's `join` goes, if that has a `url`."""

    def settings(self) -> dict[str, Any]:
        """How to read it, free of paths so that projects can share a cache."""
        places = dict.fromkeys(["file", "url", "years", "cloud_free"], True)
        return self.source.model_dump(
            mode="json", exclude_unset=True, exclude=places | {"join": {"file", "url"}}
        )


@dataclass(frozen=True)
class Plan:
    """A checked config, and the folder that its paths are relative to."""

    project: Project
    folder: Path

    @property
    def cities(self) -> dict[str, City]:
        return self.project.cities

    def input_names(self, city: str) -> list[str]:
        config = self.cities[city]
        given = [key for key in INPUT_KEYS if getattr(config, key)]
        return given + [LAYER_PREFIX + name for name in sorted(config.layers)]

    def sources(self, city: str, name: str) -> Sequence[Source]:
        config = self.cities[city]
        if name.startswith(LAYER_PREFIX):
            return config.layers[name.removeprefix(LAYER_PREFIX)]
        return getattr(config, name)

    def layer(self, city: str, name: str, edition: str) -> LayerSource:
        """The source that names a layer's columns in an edition."""
        sources = self.cities[city].layers[name]
        return next(s for s in sources if serves(s, edition))

    def path(self, city: str, file: str) -> str:
        if self.cities[city].generate:
            return f"results/{city}/synthetic/{file}"
        return str((self.folder / Path(file).expanduser()).resolve())

    def edition(self, city: str, name: str, year: int) -> str:
        """The edition of an input that serves a year."""
        sources = self.sources(city, name)
        picked = [*self.cities[city].target, *self.cities[city].competitors] * (name == "pois")
        varying = [*sources, *(selection for selection in picked if selection.category)]
        if name == "boundary" or not any(source.varies for source in varying):
            return EVERY_YEAR
        if not name.startswith(LAYER_PREFIX):
            return str(year)
        generated, absent = self.cities[city].generate, []
        for earlier in map(str, range(year, FIRST_YEAR - 1, -1)):
            if feeds := self.feeds(city, name, earlier):
                if all(f.fetched or generated or Path(f.path).exists() for f in feeds):
                    return earlier
                absent.append(earlier)
        # Reading it will name the missing file, and other cities can go on.
        return absent[0]

    def feeds(self, city: str, name: str, edition: str) -> list[Feed]:
        """What to read for one edition. A category or a bbox needs no file, so is no feed."""
        return list(self._feeds(city, name, edition))

    def _feeds(self, city: str, name: str, edition: str) -> Iterator[Feed]:
        for index, source in enumerate(self.sources(city, name)):
            if edition != EVERY_YEAR:
                if not serves(source, edition):
                    continue
                places = {key: getattr(source, key) for key in ("file", "url")}
                source = source.model_copy(
                    update={k: v.replace("{year}", edition) for k, v in places.items() if v}
                )
            stem = f"results/{city}/fetched/{edition}/{name}/{index}"
            if source.file:
                yield Feed(source, self.path(city, source.file), False, f"{stem}-join.json")
            elif source.url or not (getattr(source, "category", 0) or getattr(source, "bbox", 0)):
                yield Feed(source, f"{stem}.json", True, f"{stem}-join.json")

    def standard(self, city: str, name: str, year: int | None = None) -> str:
        """The folder of a standard input; by default, the one for the city's latest year."""
        edition = self.edition(city, name, int(year or self.cities[city].years[-1]))
        return f"results/{city}/inputs/{edition}/{name}"

    def editions(self, city: str) -> list[tuple[str, str]]:
        """The name and edition of every input that the city reads, the boundary first."""
        years = self.cities[city].years
        named = [(n, self.edition(city, n, year)) for n in self.input_names(city) for year in years]
        read = [(name, edition) for name, edition in named if self.feeds(city, name, edition)]
        return list(dict.fromkeys([("boundary", EVERY_YEAR), *read]))

    def standard_inputs(self, city: str) -> list[str]:
        return [f"results/{city}/inputs/{edition}/{name}" for name, edition in self.editions(city)]


def open_plan(*files: str | Path, overrides: Mapping[str, Any] | None = None) -> Plan:
    """The checked plan of a config file, or of several that are laid over each other."""
    settings, folder = read_configs([Path(file) for file in files], overrides)
    return Plan(check_config(settings), folder)


def serves(source: Source, edition: str) -> bool:
    return edition == EVERY_YEAR or source.years is None or int(edition) in source.years

"""The config as a whole: cities and the settings that they share."""

import re
from itertools import combinations
from typing import Annotated, Any, Self, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from sitescout.config.base import Section, Years, listed, nearest_name
from sitescout.config.fetch import Fetch
from sitescout.config.forecast import Forecast
from sitescout.config.report import Report
from sitescout.config.revenue import Revenue
from sitescout.config.sources import (
    LAYER_KEYS,
    BoundarySource,
    FileSource,
    LayerSource,
    PoiSource,
    RoadSource,
    Selection,
    StoreSource,
)
from sitescout.config.study import MAX_RADIUS_CELLS, Study

NAME_PATTERN = r"\w[\w\-]*"
INPUT_KEYS = (
    "boundary",
    "pois",
    "target",
    "roads",
    "zones",
    "stores",
    "competitors",
    "candidates",
    "inside",
    "outside",
)
OVERRIDABLE = ("study", "forecast", "revenue", "report")


def _one_source_per_file(value: Any) -> list[Any]:
    """Let an input be one source or several, and `file` one path or several."""
    sources = []
    for source in [] if value is None else listed(value):
        if isinstance(source, dict) and isinstance(source.get("file"), list):
            sources += [{**source, "file": file} for file in source["file"]]
        else:
            sources.append({"file": source} if isinstance(source, str) else source)
    return sources


def _folder_name(name: str) -> str:
    if not re.fullmatch(NAME_PATTERN, name) or len(name.encode()) > 100:
        raise ValueError(f"'{name}' names a folder: keep it short, in letters, digits, - and _")
    return name


T = TypeVar("T")
Sources = Annotated[list[T], BeforeValidator(_one_source_per_file)]
Name = Annotated[str, AfterValidator(_folder_name)]


class Generate(Section):
    """Generate the synthetic demo city; the city's paths then name the generated files."""

    seed: int = Field(1, ge=0)
    """Another seed gives another city."""


class City(Section):
    """One study area and its inputs."""

    title: str | None = None
    """The name that the report shows."""
    years: Annotated[Years, AfterValidator(lambda years: sorted(set(years))), Field(min_length=1)]
    """The years to model."""
    boundary: Sources[BoundarySource] = Field(default_factory=list)
    """The study area."""
    crs: str | None = None
    """A metric CRS to work in. Default: the area's UTM zone."""
    margin_m: float | None = Field(None, ge=0, le=200_000)
    """How far beyond the boundary data is read and fetched. Default: a tenth of the area's
    shorter side, at least 2 km, and as far as a catchment reaches."""
    pois: Sources[PoiSource] = Field(default_factory=list)
    """Points of interest."""
    target: Sources[Selection] = Field(default_factory=list)
    """The kind of store to model."""
    roads: Sources[RoadSource] = Field(default_factory=list)
    """Roads."""
    zones: Sources[FileSource] = Field(default_factory=list)
    """Named areas to rank. Default: the spatial blocks."""
    layers: dict[Name, Sources[LayerSource]] = Field(default_factory=dict)
    """Further features, by name. A missing year takes the nearest earlier one."""
    stores: Sources[StoreSource] = Field(default_factory=list)
    """The user's own chain, as one list."""
    competitors: Sources[Selection] = Field(default_factory=list)
    """Competing stores. Default: the target, less own stores."""
    candidates: Sources[StoreSource] = Field(default_factory=list)
    """Sites to judge. Default: the shortlist."""
    inside: Sources[FileSource] = Field(default_factory=list)
    """Areas that the shortlist must keep within."""
    outside: Sources[FileSource] = Field(default_factory=list)
    """Areas that the shortlist must keep out of."""
    generate: Generate | None = None
    """Makes this the synthetic demo city."""
    study: Study = Field(default_factory=Study)
    """This city's changes to the top-level `study`."""
    forecast: Forecast = Field(default_factory=Forecast)
    """This city's changes to the top-level `forecast`."""
    revenue: Revenue = Field(default_factory=Revenue)
    """This city's changes to the top-level `revenue`."""
    report: Report = Field(default_factory=Report)
    """This city's changes to the top-level `report`."""

    @property
    def has_study(self) -> bool:
        return bool(self.boundary and self.pois and self.target)

    @property
    def has_history(self) -> bool:
        """Whether the target is known as it was in more than one year."""
        among_pois = any(source.category for source in self.target)
        sources = [*self.target, *self.pois * among_pois]
        return len(self.years) > 1 and any(source.varies for source in sources)

    @property
    def listed_as(self) -> list[str]:
        """The POI categories that list the target's own stores."""
        return [category for source in self.target for category in source.listed_as or []]

    @property
    def has_revenue(self) -> bool:
        return any(source.revenue for source in self.stores)

    @model_validator(mode="after")
    def _builds_something(self) -> Self:
        if not (self.has_study or self.has_revenue):
            missing = [key for key in ("boundary", "pois", "target") if not getattr(self, key)]
            raise ValueError(
                f"nothing can be built: the study and the forecast need {' and '.join(missing)}, "
                "and the revenue model needs `stores` with a `revenue` column"
            )
        return self

    @model_validator(mode="after")
    def _every_year_is_served(self) -> Self:
        for key in INPUT_KEYS[1:]:
            served = [source.years or self.years for source in getattr(self, key)]
            if served and (unserved := set(self.years).difference(*served)):
                raise ValueError(f"no source of `{key}` serves {min(unserved)}; check `years`")
        for name, sources in self.layers.items():
            if not any(min(source.years or self.years) <= self.years[0] for source in sources):
                raise ValueError(f"the layer `{name}` has no source for {self.years[0]} or earlier")
        return self

    @model_validator(mode="after")
    def _references_lead_somewhere(self) -> Self:
        if not self.pois and any(source.category for source in [*self.target, *self.competitors]):
            raise ValueError("a `category` of `target` or `competitors` needs the city's `pois`")
        for name, sources in self.layers.items():
            for first, second in combinations(sources, 2):
                overlap = not (first.years and second.years) or set(first.years) & set(second.years)
                if overlap and first.only(*LAYER_KEYS) != second.only(*LAYER_KEYS):
                    raise ValueError(
                        f"the sources of the layer `{name}` name different columns for one year; "
                        "make them two layers"
                    )
            for source in sources:
                if source.share_by and source.share_by not in self.layers:
                    advice = nearest_name(source.share_by, list(self.layers))
                    raise ValueError(
                        f"`share_by`: no layer is called '{source.share_by}'; {advice}"
                    )
        return self


class Project(Section):
    """The top level of the config file."""

    cities: Annotated[dict[Name, City], Field(min_length=1)]
    """The cities, by the name of their results folder."""
    study: Study = Field(default_factory=Study)
    """The density study."""
    forecast: Forecast = Field(default_factory=Forecast)
    """The forecast and the shortlist."""
    revenue: Revenue = Field(default_factory=Revenue)
    """The revenue model."""
    report: Report = Field(default_factory=Report)
    """The report."""
    fetch: Fetch = Field(default_factory=Fetch)
    """Downloads and their store."""

    @model_validator(mode="after")
    def _cities_inherit_settings(self) -> Self:
        for name, city in self.cities.items():
            merged = {}
            for key in OVERRIDABLE:
                own = getattr(city, key)
                changes = {field: getattr(own, field) for field in own.model_fields_set}
                merged[key] = getattr(self, key).model_copy(update=changes)
            self.cities[name] = city = city.model_copy(update=merged)
            if (city.study.radius_m or 0) > MAX_RADIUS_CELLS * city.study.cell_m:
                raise ValueError(
                    f"{name}: `study.radius_m` is past the limit for a kernel, {MAX_RADIUS_CELLS} "
                    "cells; lower it, or raise `study.cell_m`"
                )
            if city.forecast.rank_by == "scorecard" and not city.forecast.weights:
                raise ValueError(f"{name}: `forecast.rank_by: scorecard` needs `forecast.weights`")
            if city.has_study and city.forecast.near_road_m and not city.roads:
                raise ValueError(f"{name}: `forecast.near_road_m` needs the city's `roads`")
            if city.has_revenue:
                attributes = [column for source in city.stores for column in source.attributes]
                city.revenue.portfolio.check_names(name, list(city.layers), attributes)
                demand = city.revenue.portfolio.demand
                if demand and not all(source.counts for source in city.layers[demand]):
                    raise ValueError(f"{name}: as the `demand`, `{demand}` needs a `sum` column")
        return self

"""Where each input comes from, and how to read it."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from sitescout.config.base import Section, Texts, Years, listed

Role = Literal[
    "lon", "lat", "location", "lat_lon", "wkt", "id", "name", "category", "class", "type"
]
Months = Annotated[list[Annotated[int, Field(ge=1, le=12)]], BeforeValidator(listed)]
# What says how a layer becomes features.
LAYER_KEYS = ("krige", "sum", "mean", "weight", "by", "share_by")


class Source(Section):
    """Keys that every input shares."""

    file: str | None = None
    """A path, relative to the config file; `{year}` in it stands for each year."""
    url: str | None = None
    """An address to download the file from, once; may hold `{year}`."""
    source: str | None = None
    """A service to fetch from or, beside `file` or `url`, the product that the file is."""
    years: Years | None = None
    """The years that this source serves. Default: all."""
    datum: str | None = None
    """`wgs84`, `gcj02`, `bd09` or any CRS, such as `EPSG:28355`. Overrides the file's own."""
    encoding: str | None = None
    """Text encoding. Default: detected."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark. Default: the one that the file shows."""
    day_first: bool | None = None
    """Whether 03/04/2021 is the third of April. Default: as the file's other dates show."""
    sheet: str | None = None
    """The sheet of a workbook, or the layer of a GeoPackage."""
    columns: dict[Role, str] = Field(default_factory=dict)
    """The header of each column whose role can't be told from its name."""
    where: dict[str, Texts] = Field(default_factory=dict)
    """Keep only rows whose column holds one of these values."""
    exclude: dict[str, Texts] = Field(default_factory=dict)
    """Drop rows whose column holds one of these values."""
    credit: str | None = None
    """Whom the report credits."""
    licence: str | None = None
    """The licence that the report names."""
    date: str | None = None
    """The date of the data, for the report."""

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if self.file and self.url:
            raise ValueError("give `file` or `url`, not both")
        if not self.has_origin():
            raise ValueError("say where this comes from, such as `file`, `url` or `source`")
        return self

    def has_origin(self) -> bool:
        return bool(self.file or self.url or self.source)

    @property
    def varies(self) -> bool:
        """Whether it may differ from year to year."""
        place = self.file or self.url
        return self.years is not None or ("{year}" in place if place else self.source is not None)


class BoundarySource(Source):
    """The study area."""

    source: Literal["osm", "amap"] | None = None
    """`amap` for districts by `adcodes`; `place` needs none."""
    place: str | None = None
    """A name to look up in OpenStreetMap."""
    bbox: tuple[float, float, float, float] | None = None
    """West, south, east and north, in degrees."""
    adcodes: Texts | None = None
    """Amap's codes of the districts to join."""

    def has_origin(self) -> bool:
        return bool(self.file or self.url or self.place or self.bbox or self.adcodes)


class ColumnCategories(Section):
    """Categories taken from any column."""

    column: str
    """The header."""
    groups: dict[str, Texts] = Field(default_factory=dict)
    """Group name to values, where `*` is any text and `?` one character. First match wins."""


class PoiSource(Source):
    """Points of interest."""

    source: Literal["amap", "osm", "overture"] | None = None
    """The service to fetch from."""
    categories: Literal["amap", "osm", "overture"] | ColumnCategories | None = None
    """How points are grouped. Default: the service's own scheme, or a `category` column."""
    classes: Texts | None = None
    """With `source: amap`, the first-level classes to fetch, as `05`. Default: all but 19."""
    as_of: str | None = None
    """With `source: osm`, the day of each year to fetch, as `06-30`. Default: its last so far."""


class Selection(Source):
    """A kind of store: a category of the POIs, or a file of its own."""

    source: None = None
    category: Texts | None = None
    """Categories, codes or tags among the POIs."""
    listed_as: Texts | None = None
    """With a file: the POI categories that list these same stores, so that they can be removed."""

    def has_origin(self) -> bool:
        return bool(self.file or self.url or self.category)


class RoadSource(Source):
    """Roads, as an OSM extract or any line file."""

    source: Literal["osm"] | None = None
    """The service to fetch from."""
    main: Texts | None = None
    """The classes that are main roads. Default: motorway to tertiary, or TIGER's S1100, S1200."""
    as_of: str | None = None
    """With `source: osm`, the day of each year to fetch, as `06-30`. Default: its last so far."""


class FileSource(Source):
    """Zones, candidates or areas, from a file."""

    source: None = None


class StoreSource(FileSource):
    """The user's own chain, or their candidate sites."""

    id: str | None = None
    """The column that identifies a row."""
    opened: str | None = None
    """The column of opening dates."""
    closed: str | None = None
    """The column of closing dates."""
    revenue: str | None = None
    """The column of annual revenue."""
    months: str | None = None
    """The column with the months of trading that the revenue covers."""
    chain: str | None = None
    """The column of the chain or format. Default: an attribute named `chain`."""
    attributes: Texts = Field(default_factory=list)
    """Further columns that describe a store, such as floor area."""


class Join(FileSource):
    """A table whose rows belong to a layer's polygons."""

    id: str
    """The table's column of ids."""
    to: str | None = None
    """The polygons' column of ids. Default: the same header."""


class LayerSource(Source):
    """A raster, or points, lines or polygons with values."""

    source: Literal["landscan", "worldpop", "ghsl", "viirs", "acs"] | None = None
    """The product: fetched where it is open, else read from `file` or `url`."""
    kind: Literal["count", "rate"] | None = None
    """A raster's counts are summed and its rates averaged. Default: count for population."""
    band: int | None = Field(None, ge=1)
    """The band to read, where a raster has several."""
    cloud_free: str | None = None
    """Beside a file of night lights, the raster that counts their cloud-free nights."""
    krige: str | None = None
    """A column of point values to interpolate."""
    sum: Texts = Field(default_factory=list)
    """Columns of counts, shared out over the area."""
    mean: Texts = Field(default_factory=list)
    """Columns of rates, averaged."""
    weight: str | None = None
    """The column that weights the means. Default: area."""
    by: str | None = None
    """A column to split point counts or line lengths by."""
    share_by: str | None = None
    """A population layer to share polygons' counts out by. Default: area."""
    join: Join | None = None
    """A table to join to the polygons."""
    month: Months = Field(default_factory=lambda: [9], min_length=1)
    """The month of fetched night lights, or several to average. Default: 9."""
    country: Texts | None = None
    """The three-letter ISO codes of the countries that the area lies in, for WorldPop."""
    variables: dict[str, str] = Field(default_factory=dict)
    """With `source: acs`, a name for each Census variable, as `income: B19013_001E`. A code
    under `sum`, `mean` or `weight` needs none."""
    states: Texts | None = None
    """With `source: acs`, the states' FIPS codes. Default: those that the area touches."""

    @property
    def varies(self) -> bool:
        joined = (self.join.file or self.join.url) if self.join else None
        return super().varies or any("{year}" in (part or "") for part in (joined, self.cloud_free))

    @property
    def counts(self) -> bool:
        """Whether it can say how many people an area holds."""
        return bool(self.sum or not (self.mean or self.krige))

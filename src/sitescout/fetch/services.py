"""The outside services: where they are, what they allow, and whom to credit."""

import os
from dataclasses import dataclass
from datetime import UTC, date, datetime

from sitescout.config.fetch import Fetch, Service

ADDRESSES: dict[Service, str] = {
    "amap": "https://restapi.amap.com",
    "nominatim": "https://nominatim.openstreetmap.org",
    "overpass": "https://overpass-api.de/api",
    "overture": "https://overturemaps-us-west-2.s3.us-west-2.amazonaws.com",
    "overture_catalog": "https://stac.overturemaps.org",
    "worldpop": "https://data.worldpop.org/GIS/Population",
    "ghsl": "https://jeodpp.jrc.ec.europa.eu/ftp/jrc-opendata/GHSL",
    "night_lights": "https://globalnightlight.s3.amazonaws.com",
    "census": "https://api.census.gov/data",
    "census_shapes": "https://www2.census.gov/geo/tiger",
}


@dataclass(frozen=True)
class Provider:
    title: str
    licence: str | None = None
    credit: str | None = None
    key_variable: str | None = None
    key_page: str | None = None
    first_year: int = 0
    cost: str = "free"


AMAP_TERMS = (
    "Amap's terms are reported to forbid storing its results, or training on them, without "
    "written permission; `source: osm` is open data."
)
_OSM = ("ODbL 1.0", "© OpenStreetMap contributors")
# By the name of their folder in the snapshot store.
PROVIDERS = {
    "amap": Provider(
        "Amap",
        "Amap's terms of service",
        "© AutoNavi (Amap)",
        "AMAP_KEY",
        f"https://console.amap.com (of the type Web Service). {AMAP_TERMS}",
    ),
    "nominatim": Provider("OpenStreetMap (Nominatim)", *_OSM),
    "overpass": Provider(
        "OpenStreetMap (Overpass)", *_OSM, first_year=2012, cost="free, within 1 GB a day"
    ),
    "overture": Provider(
        "Overture places", "CDLA Permissive 2.0 and others, by record", "Overture Maps Foundation"
    ),
    "worldpop": Provider(
        "WorldPop",
        "CC BY 4.0",
        "WorldPop, University of Southampton",
        first_year=2000,
        cost="free; downloads each country whole",
    ),
    "ghsl": Provider(
        "GHS-POP R2023A",
        "CC BY 4.0",
        "European Commission, Joint Research Centre",
        first_year=1975,
        cost="free; downloads 1,000 km tiles whole",
    ),
    "night_lights": Provider(
        "VIIRS (Light Every Night)",
        "CC BY 4.0",
        "World Bank, NOAA and University of Michigan",
        first_year=2012,
    ),
    "acs": Provider(
        "American Community Survey, 5-year",
        "public domain",
        "US Census Bureau",
        "CENSUS_API_KEY",
        "https://api.census.gov/data/key_signup.html",
        first_year=2014,
    ),
    "url": Provider("download"),
}
# The products that no program can fetch.
HOW_TO_GET = {
    "landscan": "download it through the form at https://landscan.ornl.gov, or leave `file` out "
    "to have GHS-POP fetched",
    "viirs": "download it, with an account, from https://eogdata.mines.edu, or leave `file` out "
    "to have night lights fetched",
}


def address(service: Service, settings: Fetch) -> str:
    chosen = os.environ.get(f"SITESCOUT_{service.upper()}_URL") or settings.services.get(service)
    return (chosen or ADDRESSES[service]).rstrip("/")


def api_key(provider: str) -> str:
    """Empty where the provider needs none, or none is set."""
    return os.environ.get(PROVIDERS[provider].key_variable or "", "").strip()


def missing_key(provider: str) -> str | None:
    """What to tell a user who lacks a key that the provider needs."""
    about = PROVIDERS[provider]
    if not about.key_variable or api_key(provider):
        return None
    return (
        f"{about.title} needs a key in the environment variable {about.key_variable}. "
        f"Get one at {about.key_page}"
    )


def today() -> date:
    return datetime.now(UTC).date()

"""Settings of downloads."""

from typing import Literal

from pydantic import Field

from sitescout.config.base import Section

Service = Literal[
    "amap",
    "nominatim",
    "overpass",
    "overture",
    "overture_catalog",
    "worldpop",
    "ghsl",
    "night_lights",
    "census",
    "census_shapes",
]


class Fetch(Section):
    """Downloads and their store. A change to any but `snapshots` reruns nothing."""

    snapshots: str = "snapshots"
    """The folder that keeps downloads, relative to the config file."""
    amap_requests_per_month: int = Field(5000, ge=0)
    """Amap requests allowed in a calendar month, for each key, over all of this user's projects.
    The default is an individual's free allowance; requests beyond it cost money."""
    amap_requests_per_second: float = Field(3, gt=0)
    """The rate that the Amap key allows, over all jobs."""
    retries: int = Field(5, ge=0, le=20)
    """Further tries after a busy service or a broken connection."""
    retry_wait_s: float = Field(2, ge=0)
    """The wait before the first retry. It doubles with each, up to two minutes."""
    timeout_s: int = Field(300, ge=1)
    """How long to wait for a service to answer."""
    services: dict[Service, str] = Field(default_factory=dict)
    """Addresses in place of the public ones, such as an Overpass mirror. The environment
    variable `SITESCOUT_OVERPASS_URL`, and so on, wins over this."""

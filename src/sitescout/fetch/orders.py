"""One thing to fetch, and what can be said of it without asking a service."""

import re
from dataclasses import dataclass
from datetime import date, timedelta

from sitescout.fetch import services
from sitescout.fetch.amap_types import CLASSES
from sitescout.fetch.store import Query

OSM_FIRST_DAY = "2012-09-12"
OVERTURE_KEEPS = timedelta(days=60)
ACS_CODE = r"[BC]\d{5}[A-Z]{0,3}_\d{3}[EM]"


@dataclass(frozen=True)
class Order:
    """Holds no secret, so may be logged and stored."""

    provider: str
    query: Query
    clipped: bool = False
    """Whether it is fetched for an area."""
    year: int | None = None
    """The year that it serves."""
    note: str = ""

    @property
    def title(self) -> str:
        return self.query.get("url") or services.PROVIDERS[self.provider].title

    def is_gone(self) -> bool:
        """Whether its year has passed, at a service that keeps no history."""
        keeps = {"amap": timedelta(0), "overture": OVERTURE_KEEPS}.get(self.provider)
        return bool(keeps is not None and self.year and self.year < (services.today() - keeps).year)

    def osm_day(self) -> str:
        if self.query["as_of"]:
            return f"{self.year}-{self.query['as_of']}"
        return min(f"{self.year}-12-31", services.today().isoformat())

    def obstacle(self) -> str | None:
        """Why it can't be fetched now, and the fix."""
        about, today = services.PROVIDERS[self.provider], services.today()
        if self.is_gone():
            return (
                f"{about.title} serves only today's data, which can't stand for {self.year}, and "
                f"the store has no snapshot of this area from {self.year}. Give that year a `file` "
                f"and this source `years: [{today.year}]`, or use `source: osm`, which has history"
            )
        if self.year and self.year < about.first_year:
            return f"{about.title} starts in {about.first_year}; give a `file` for {self.year}"
        is_a_map = self.provider in ("amap", "overpass", "overture")
        if is_a_map and self.year and self.year > today.year:
            return f"{self.year} has not begun, so {about.title} has no data of it; check `years`"
        return self._bad_setting() or services.missing_key(self.provider)

    def _bad_setting(self) -> str | None:
        for key, pattern, fix in (
            ("classes", "|".join(CLASSES), f"choose from {', '.join(CLASSES)}"),
            ("adcodes", r"\d{6}", "give six digits, as 110101"),
            ("countries", "[A-Z]{3}", "give ISO codes of three letters, as PRT"),
            ("states", r"\d\d", "give FIPS codes, as 19 for Iowa"),
            ("variables", ACS_CODE, "give codes of the detailed tables, as B19013_001E"),
        ):
            values = self.query.get(key, ())
            for value in values.values() if isinstance(values, dict) else values:
                if not re.fullmatch(pattern, value):
                    return f"'{value}' can't be one of the {key}; {fix}"
        if self.query.get("variables") == {}:
            return "`source: acs` needs Census variables, as `variables: {income: B19013_001E}`"
        if self.provider == "url" and not re.match("https?://[^/]", self.query["url"]):
            return "`url` must start with https:// or http://; for a path, use `file`"
        return self._bad_day() if self.provider == "overpass" else None

    def _bad_day(self) -> str | None:
        day = self.osm_day()
        try:
            date.fromisoformat(day)
        except ValueError:
            return f"`as_of: {self.query['as_of']}` is no day of {self.year}; write it as 06-30"
        if not OSM_FIRST_DAY <= day <= services.today().isoformat():
            return f"Overpass has the days from {OSM_FIRST_DAY} to today, not {day}; check `as_of`"
        return None

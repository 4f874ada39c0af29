"""What the forecast's rules need to know about a city's config."""

from sitescout.config.project import City


def input_datums(city: City) -> list[str]:
    """The datums other than WGS84 that the user's own points came in."""
    sources = [*city.stores, *city.candidates, *city.target, *city.pois]
    named = [s.datum or ("gcj02" if s.source == "amap" else "wgs84") for s in sources]
    return [datum for datum in dict.fromkeys(named) if datum.lower() not in ("wgs84", "epsg:4326")]


def earlier_years(city: City, year: int | str) -> list[int]:
    return [earlier for earlier in city.years if earlier < int(year)]

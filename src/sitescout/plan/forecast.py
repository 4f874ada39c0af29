"""What the forecast's rules need to know about a city's config."""

from sitescout.config.project import City


def input_datums(city: City) -> list[str]:
    """The datums that the user's own points came in."""
    sources = [*city.stores, *city.candidates, *city.target, *city.pois]
    return [s.datum or "gcj02" for s in sources if s.datum or s.source == "amap"]


def backtest_caveat(city: City) -> str:
    """What to say beside the verdict where one file stands for several years."""
    if len(city.years) > 1 and not city.has_history:
        return "One snapshot of the target serves every year; a backtest needs one for each."
    if len(city.years) > 1 and not any(source.varies for source in city.pois):
        return (
            f"One set of POIs serves every year. If it dates from after {city.years[0]}, the test "
            "has the benefit of hindsight."
        )
    return ""


def earlier_years(city: City, year: int | str) -> list[int]:
    return [earlier for earlier in city.years if earlier < int(year)]

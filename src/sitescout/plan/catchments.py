"""What the revenue rules take from a city's config."""

from typing import Any

from sitescout.config.project import City

LAYER_KEYS = ("krige", "sum", "mean", "weight", "by", "share_by")


def description(city: City) -> dict[str, Any]:
    """The settings behind a site's features."""
    chains = {"chain", *(source.chain for source in city.stores)}
    named = dict.fromkeys(name for source in city.stores for name in source.attributes)
    population = next((name for name in city.layers if name.casefold() == "population"), None)
    return {
        "year": city.years[-1],
        "catchment": city.revenue.catchment.in_use(),
        "attributes": [name for name in named if name not in chains],
        "layers": {name: sources[0].only(*LAYER_KEYS) for name, sources in city.layers.items()},
        "demand": city.revenue.portfolio.demand or population,
    }

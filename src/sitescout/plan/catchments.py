"""What the revenue rules take from a city's config."""

from datetime import date
from typing import Any

from sitescout.config.project import City
from sitescout.config.sources import LAYER_KEYS
from sitescout.plan.inputs import LAYER_PREFIX, Plan


def sales_year(city: City) -> int:
    return city.revenue.year or min(city.years[-1], date.today().year - 1)


def description(plan: Plan, name: str) -> dict[str, Any]:
    """The settings behind a site's features."""
    city = plan.cities[name]
    chains = {"chain", *(source.chain for source in city.stores)}
    named = dict.fromkeys(column for source in city.stores for column in source.attributes)
    layers = {
        layer: plan.layer(name, layer, plan.edition(name, LAYER_PREFIX + layer, city.years[-1]))
        for layer in sorted(city.layers)
    }
    people = (k for k, layer in layers.items() if k.casefold() == "population" and layer.counts)
    return {
        "year": sales_year(city),
        "catchment": city.revenue.catchment.in_use(),
        "attributes": [column for column in named if column not in chains],
        "layers": {key: layer.only(*LAYER_KEYS) for key, layer in layers.items()},
        "demand": city.revenue.portfolio.demand or next(people, None),
    }

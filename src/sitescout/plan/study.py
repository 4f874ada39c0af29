"""How the study's work is cut into jobs."""

from sitescout.config.project import City

# Settings that every forest depends on.
FOREST_KEYS = ("trees", "split_feature_share", "coarse_splits")


def seed_batches(city: City) -> list[str]:
    """Ranges such as `0-49`. More seeds add batches, and leave the full ones as they are."""
    seeds, size = city.study.seeds, city.study.seeds_per_job
    return [f"{first}-{min(first + size, seeds) - 1}" for first in range(0, seeds, size)]


def scopes(city: City) -> list[str]:
    return ["all", "road_buffer"] if city.roads else ["all"]

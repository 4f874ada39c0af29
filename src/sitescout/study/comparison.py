"""The study's results across years."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import shapely

from sitescout.features.cells import YearCells
from sitescout.features.density import density_per_km2
from sitescout.features.edges import Support
from sitescout.features.zones import Zones
from sitescout.study.verification import (
    SUMMARY_COLUMNS,
    Change,
    category_changes,
    measure_change,
    verify,
)

PAIR = ["from_year", "to_year"]


@dataclass(frozen=True)
class StudiedYear:
    year: int
    cells: YearCells
    stores_xy_m: np.ndarray
    support: Support
    zones: Zones
    predicted: dict[str, pd.DataFrame]
    """Block predictions by scope."""


def compare_years(years: Sequence[StudiedYear]) -> dict[str, pd.DataFrame]:
    """`verification`, its `zones`, the `categories`' changes, and the `change` in each cell."""
    summaries, zones, categories = [], [], []
    per_cell = pd.DataFrame(index=range(len(years[0].cells.grid)))
    for earlier, later in itertools.combinations(years, 2):
        pair, change = {"from_year": earlier.year, "to_year": later.year}, _change(earlier, later)
        per_cell[f"change_{earlier.year}_{later.year}"] = change.later - change.earlier
        counts = category_changes(earlier.cells.categories, later.cells.categories)
        categories += [pair | row for row in counts.to_dict("records")]
        for scope, predicted in earlier.predicted.items():
            summary, table = verify(earlier.zones, predicted["rf"].to_numpy(), change)
            if summary["zones"]:
                summaries.append(pair | {"scope": scope} | summary)
                zones += [pair | {"scope": scope} | row for row in table.to_dict("records")]
    zone_columns = ["scope", "zone", "gap", "change", "recommended", "success", "tie"]
    count_columns = ["category", "earlier", "later", "growth"]
    return {
        "verification": pd.DataFrame(summaries, columns=[*PAIR, "scope", *SUMMARY_COLUMNS]),
        "zones": pd.DataFrame(zones, columns=PAIR + zone_columns),
        "categories": pd.DataFrame(categories, columns=PAIR + count_columns),
        "change": per_cell,
    }


def _change(earlier: StudiedYear, later: StudiedYear) -> Change:
    """Both years on the ground that both know, or a wider extract would pass for growth."""
    grid, radius_m = earlier.cells.grid, earlier.cells.target_radius_m
    support = earlier.support.shared_with(later.support)
    share = grid.sample(support.known_share(grid.lattice, radius_m))
    ground = support.boundary if support.ground is None else support.ground
    # The buffer keeps the stores that a hull of the data runs through.
    ground = ground.buffer(0.01) if support.edge == "margin" else ground
    first_m, second_m = (
        year.stores_xy_m[shapely.contains_xy(ground, year.stores_xy_m)] for year in (earlier, later)
    )
    return measure_change(
        first_m,
        second_m,
        lambda xy_m: grid.sample(density_per_km2(xy_m, grid.lattice, radius_m)) / share,
    )

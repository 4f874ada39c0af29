"""The latest year's market, and what it says about any site."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from sitescout.features.cells import read_cells
from sitescout.features.grid import Grid
from sitescout.features.stores import not_closed
from sitescout.features.zones import Zones, load_zones
from sitescout.forecast.eligibility import nearest_m
from sitescout.forecast.reasons import REASONS
from sitescout.forecast.scorecard import as_ranking
from sitescout.standard import read_points, xy_m

SHOWN = ["score", "expected", "stores", "rank", "rank_best", "rank_worst", "white_space", "unusual"]


@dataclass(frozen=True)
class Market:
    """The latest year, as a site's row describes it."""

    grid: Grid
    scores: pd.DataFrame
    zones: Zones
    own_xy_m: np.ndarray
    rivals_xy_m: np.ndarray
    competitors_m: float

    def describe(self, sites_xy_m: np.ndarray) -> pd.DataFrame:
        """A row per site. One outside the grid has no score, and a note that says so."""
        cell = self.grid.cell_of(sites_xy_m)
        columns = SHOWN + [f"reason_{n + 1}" for n in range(REASONS)]
        table = self.scores[columns].convert_dtypes().reindex(cell).reset_index(drop=True)
        table = table.rename(columns=lambda name: f"city_{name}" if "rank" in name else name)
        table.insert(0, "zone", np.where(cell >= 0, self.zones.name_at(cell), ""))
        own_m = nearest_m(sites_xy_m, self.own_xy_m).round()
        rivals = KDTree(self.rivals_xy_m)
        return table.assign(
            stability=_stability(table, len(self.grid)),
            competitors_nearby=rivals.query_ball_point(
                sites_xy_m, self.competitors_m, return_length=True
            ),
            nearest_own_m=pd.array(np.where(np.isfinite(own_m), own_m, np.nan), "Int64"),
            note=np.where(cell < 0, "outside the study area's cells, so not scored", ""),
            cell=cell,
            x_m=sites_xy_m[:, 0],
            y_m=sites_xy_m[:, 1],
        )


def load_market(
    files: Mapping[str, str], block_cells: int, rank_by: str, competitors_m: float | None
) -> Market:
    """From the files `features`, `scores`, `own` and `rivals`, and any `stores` and `zones`."""
    cells, scores = read_cells(files["features"]), pd.read_parquet(files["scores"])
    own = read_points(files["own"])
    if files["stores"]:
        # Advice is for today: a store opened since the latest snapshot also takes up its ground.
        stores = read_points(files["stores"])
        own = stores[not_closed(stores)]
    return Market(
        cells.grid,
        as_ranking(scores) if rank_by == "scorecard" else scores,
        load_zones(files["zones"], cells, block_cells),
        xy_m(own),
        xy_m(read_points(files["rivals"])),
        competitors_m or cells.grid.cell_m,
    )


def _stability(table: pd.DataFrame, cells: int) -> np.ndarray:
    """By the width of the rank's range. Among the top 1% of cells, any order is nearly as good."""
    width = (table["city_rank_worst"] - table["city_rank_best"]).to_numpy(float, na_value=np.nan)
    scale = np.maximum(table["city_rank"].to_numpy(float, na_value=np.nan), max(cells / 100, 10))
    steps = [width <= 0.5 * scale, width <= 1.5 * scale, width > 1.5 * scale]
    return np.select(steps, ["stable", "fairly stable", "unstable"], "")

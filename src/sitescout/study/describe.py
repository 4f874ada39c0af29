"""Where the stores are: by ring, by distance from a main road and by zone."""

import numpy as np
import pandas as pd
import shapely

from sitescout.features.zones import Zones

MAX_BANDS = 200


def distance_bands(distance_m: np.ndarray, width_m: float, most: int = MAX_BANDS) -> pd.DataFrame:
    """Stores per band and their cumulative share. A last, wider band takes any beyond `most`."""
    distance_m = distance_m[np.isfinite(distance_m)]
    band = np.clip(np.ceil(distance_m / width_m) - 1, 0, most).astype(int)
    stores = np.bincount(band)
    from_m = np.arange(len(stores)) * width_m
    to_m = from_m + width_m
    if len(stores) > most:
        to_m[-1] = np.ceil(distance_m.max())
    share = stores / max(len(band), 1)
    return pd.DataFrame(
        {
            "from_m": from_m,
            "to_m": to_m,
            "stores": stores,
            "share": share,
            "cumulative_share": stores.cumsum() / max(len(band), 1),
        }
    )


def zone_density(
    zones: Zones, density_per_km2: np.ndarray, stores_xy_m: np.ndarray, near_m: float
) -> pd.DataFrame:
    """Mean density and share of stores: in the whole area, in all zones and by zone type."""
    types = zones.table["type"].to_numpy()
    groups = {"all zones": np.ones(len(types), bool)}
    groups |= {f"type: {name}": types == name for name in sorted(set(types) - {""})}
    stores = shapely.STRtree(shapely.points(stores_xy_m))
    rows: list[tuple] = [("whole area", 0, len(density_per_km2), density_per_km2.mean(), 1.0, 1.0)]
    for name, chosen in groups.items():
        cells = chosen @ zones.members > 0
        shapes = zones.table["geometry"].to_numpy()[chosen]
        shares = [
            len(np.unique(stores.query(shapes, "dwithin", distance_m)[1])) / len(stores_xy_m)
            for distance_m in (0, near_m)
        ]
        rows.append((name, chosen.sum(), cells.sum(), density_per_km2[cells].mean(), *shares))
    columns = ["area", "zones", "cells", "mean_density", "share_of_stores_in", "share_in_or_near"]
    return pd.DataFrame(rows, columns=columns)

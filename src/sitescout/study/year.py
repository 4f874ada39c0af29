"""Everything that the study reports about one year."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyproj
import shapely

from sitescout.config.study import Study
from sitescout.features.cells import YearCells
from sitescout.features.grid import MIN_CELLS
from sitescout.features.maps import lon_lat, with_zone_position
from sitescout.features.roads import distance_to_roads_m
from sitescout.features.zones import Zones
from sitescout.standard import Area
from sitescout.study import results
from sitescout.study.advice import advice_scope, radius_sensitivity, rank_zones
from sitescout.study.describe import distance_bands, zone_density
from sitescout.study.results import ScopeFits
from sitescout.study.scopes import ALL, ROAD_BUFFER
from sitescout.study.seeds import Record, kept_features, mean_by

ROAD_BANDS = 20


@dataclass(frozen=True)
class YearStudy:
    tables: dict[str, pd.DataFrame]
    cells: pd.DataFrame
    summary: dict[str, Any]


def summarise_year(
    cells: YearCells,
    stores_xy_m: np.ndarray,
    area: Area,
    zones: Zones,
    main_roads: np.ndarray | None,
    *,
    presence: Sequence[Record],
    unpruned: Sequence[Record],
    fits: dict[str, ScopeFits],
    study: Study,
) -> YearStudy:
    stores_xy_m = stores_xy_m[shapely.contains_xy(area.boundary, stores_xy_m)]
    scopes = {scope: one for scope, one in fits.items() if one.among.any()}
    advised = advice_scope({scope: one.predicted for scope, one in fits.items()})
    kept, blocks = kept_features(unpruned, study.prune_below), cells.blocks(study.block_cells)
    density, predicted = cells.target_per_km2(), scopes[ALL].predicted["rf"].to_numpy()
    centre_m = np.median(stores_xy_m, axis=0)
    if study.centre:
        to_metres = pyproj.Transformer.from_crs(4326, area.crs, always_xy=True).transform
        centre_m = np.array(to_metres(*study.centre))
    road_m = np.empty(0) if main_roads is None else distance_to_roads_m(stores_xy_m, main_roads)
    coefficients, f_tests = results.coefficient_table(cells, kept, scopes, blocks.block)
    ranked = rank_zones(zones, density, scopes[advised].predicted["rf"].to_numpy())
    tables = {
        "presence": mean_by(presence, "set"),
        "metrics": results.metrics_table(cells, scopes),
        "importance": results.importance_table(cells.features().columns, unpruned, kept, scopes),
        "coefficients": coefficients,
        "categories": cells.categories,
        "rings": distance_bands(np.hypot(*(stores_xy_m - centre_m).T), study.ring_m),
        "road_bands": distance_bands(road_m, study.road_band_m, ROAD_BANDS),
        "zone_density": zone_density(zones, density, stores_xy_m, study.zone_buffer_m),
        "zone_gaps": with_zone_position(ranked, zones.table["geometry"], area.crs),
        "radius_sensitivity": radius_sensitivity(
            cells, zones, scopes[ALL].predicted, scopes[advised].predicted, study.top_zones
        ),
    }
    per_cell = pd.DataFrame(
        {
            "stores": cells.stores,
            "density": density,
            "predicted": predicted,
            "gap": predicted - density,
            "block": blocks.block,
        }
    )
    notes = results.caveats(cells, blocks, len(stores_xy_m))
    if ROAD_BUFFER in scopes:
        per_cell["in_road_buffer"] = scopes[ROAD_BUFFER].among
    elif ROAD_BUFFER in fits:
        notes.append(
            f"Under {MIN_CELLS} cells lie within {study.road_buffer_m:g} m of a main road, so "
            "there is no road-buffer model, and the advice uses all cells."
        )
    if zones.are_blocks:
        notes.append("No zones were given, so the spatial blocks serve as zones.")
    summary = {
        "cells": len(cells.grid),
        "cell_m": cells.grid.cell_m,
        "stores": len(stores_xy_m),
        "cells_with_store": int((cells.stores > 0).sum()),
        "target_radius_m": cells.target_radius_m,
        "centre": {axis: v[0] for axis, v in lon_lat(centre_m[None], area.crs).items()},
        "seeds": len(unpruned),
        "features": len(kept),
        "features_kept": int(kept.sum()),
        "r2_unpruned": float(np.mean([record["r2"] for record in unpruned])),
        "blocks": int(blocks.block.max() + 1),
        "block_m": blocks.width_cells * cells.grid.cell_m,
        "blocks_shrunk": blocks.shrunk,
        "ols": f_tests,
        "advice_scope": advised,
        "notes": notes,
    }
    features = cells.features().add_prefix("feature_")
    return YearStudy(tables, pd.concat([per_cell, features], axis=1), summary)

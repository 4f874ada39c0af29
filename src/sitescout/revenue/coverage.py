"""What a reader should know about the stores' catchments."""

from typing import Any

import numpy as np
import shapely

from sitescout.config.catchments import Catchment
from sitescout.features.catchments import Travel, band_names, overlap_share

_MOSTLY = 0.5


def catchment_summary(
    settings: Catchment, travel: Travel, polygons: np.ndarray, road_m: np.ndarray
) -> dict[str, Any]:
    bands, notes = band_names(settings), []
    overlap = [overlap_share(band) for band in polygons]
    far = int((road_m > settings.far_m).sum())
    kmh = travel.off_road_m_per_min * 0.06
    if settings.mode != "radius" and travel.network is None:
        radii = ", ".join(
            f"{limit * travel.off_road_m_per_min:,.0f}" for limit in travel.limits_min
        )
        notes.append(
            f"There are no roads to {settings.mode} on, so each catchment is a circle: as far as "
            f"{kmh:.0f} km/h goes in a straight line ({radii} m). Give `roads` for real ones."
        )
    elif travel.network is not None and travel.network.main_only:
        notes.append(
            "The data holds only main roads. Away from them, trips run in a straight line at "
            f"{kmh:.0f} km/h, so rivers and railways are no barrier."
        )
    if far:
        notes.append(
            f"{far:,} of {len(road_m):,} stores are over {settings.far_m:,.0f} m from any road. "
            "They are kept and flagged; their catchments are rougher."
        )
    if crowded := [n for n, share in enumerate(overlap) if share > _MOSTLY]:
        notes.append(
            f"Catchments mostly overlap from the {bands[crowded[0]]} band up: "
            f"{overlap[crowded[0]]:.0%} of one lies in another store's too. Neighbours look alike "
            "at that scale; smaller bands or a walk tell them apart better."
        )
    return {
        "mode": settings.mode if travel.network else "radius",
        "bands": bands,
        "median_area_km2": dict(
            zip(bands, np.median(shapely.area(polygons), 1) / 1e6, strict=True)
        ),
        "overlap_share": overlap[-1],
        "overlap_share_by_band": dict(zip(bands, overlap, strict=True)),
        "far_from_road": far,
        "notes": notes,
    }

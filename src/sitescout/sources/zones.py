"""Named zones, and the areas that a shortlist keeps within or out of."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import shapely

from sitescout.config.sources import FileSource
from sitescout.sources.feeds import OpenFeed
from sitescout.sources.files import read_rows
from sitescout.sources.placing import POLYGONS, check_not_missed, place_shapes
from sitescout.sources.quality import shape_coverage
from sitescout.sources.rows import Rows
from sitescout.standard import Area

# Parts with one name are one zone if they are this close, and otherwise namesakes.
SAME_ZONE_M = 1000


def read_zones(feeds: Sequence[OpenFeed[FileSource]], area: Area, name: str) -> pd.DataFrame:
    """`name`, `geometry` and, where the files have one, `type`."""
    parts = []
    for feed in feeds:
        for path in feed.paths:
            rows = read_rows(path, feed.source, feed.record)
            shapes = place_shapes(rows, area, POLYGONS)
            part = pd.DataFrame({"name": _names(rows), "geometry": shapes})
            if name == "zones" and (header := rows.role("type")):
                part["type"] = rows.text(header).replace("", None)
            parts.append(part)
            feed.record.coverage = shape_coverage(shapes, area.boundary)
    if name != "outside":  # nothing to keep out of is no mistake
        check_not_missed(list(feeds), area)
    zones = pd.concat(parts, ignore_index=True)
    if name != "zones" or zones["name"].is_unique:
        return zones
    feeds[0].record.note(
        f"Polygons that share a name are one zone if within {SAME_ZONE_M:,} m, and else numbered."
    )
    groups = zones.groupby("name", sort=False)
    return pd.DataFrame(
        [zone for _, group in groups for zone in _dissolve(group, set(zones["name"]))]
    )


def _names(rows: Rows) -> pd.Series:
    header = rows.role("name") or _likely_name(rows)
    names = rows.text(header)
    numbered = "zone " + pd.Series(rows.row_numbers()).astype(str)
    return names.where(names != "", numbered)


def _likely_name(rows: Rows) -> str | None:
    """A header with "name" in it, or else the first text that tells most rows apart."""
    for header in sorted(rows.headers, key=lambda header: "nam" not in header.lower()):
        text = rows.text(header)
        if 2 * text.nunique() > len(rows) and text.str.match(r"[^\d\[({\-]").all():
            if rows.record.input == "zones":
                rows.record.note(f"Named by '{header}'; choose another with `columns: name`.")
            return header
    return rows.role("id")


def _dissolve(namesakes: pd.DataFrame, taken: set[str]) -> list[dict]:
    shapes = namesakes["geometry"].to_numpy()
    if len(shapes) == 1:
        return namesakes.to_dict("records")
    clusters = shapely.get_parts(shapely.union_all(shapely.buffer(shapes, SAME_ZONE_M / 2)))
    _, cluster_of = shapely.STRtree(clusters).query(shapely.point_on_surface(shapes), "within")
    zones, name = [], namesakes["name"].iloc[0]
    free = (f"{name} ({n})" for n in range(1, len(shapes) + len(taken) + 1))
    for cluster in pd.unique(cluster_of):
        members = np.flatnonzero(cluster_of == cluster)
        zone = namesakes.iloc[members[0]].to_dict() | {
            "geometry": shapely.union_all(shapes[members])
        }
        if len(set(cluster_of)) > 1:
            zone["name"] = next(label for label in free if label not in taken)
        zones.append(zone)
    return zones

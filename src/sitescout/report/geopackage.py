"""Every map layer in one GeoPackage, in the city's metric CRS."""

from collections.abc import Iterator
from pathlib import Path

import geopandas as gpd
import pandas as pd
import shapely

from sitescout.report.results import Results
from sitescout.standard import XY, xy_m

SYNTHETIC = "Synthetic data: nothing in this layer is real."


def write_layers(results: Results, lists: dict[str, pd.DataFrame], path: str | Path) -> None:
    description = SYNTHETIC if results.synthetic else results.credits
    for name, table in _layers(results, lists):
        if table.empty:
            continue
        fields = table.drop(columns="geometry").reset_index(drop=True)
        if results.synthetic:
            fields.insert(0, "synthetic", True, allow_duplicates=True)
        fields.columns = _field_names(fields.columns)
        layer = gpd.GeoDataFrame(
            fields, geometry=table["geometry"].to_numpy(), crs=results.area.crs
        )
        layer.to_file(
            path,
            layer=name,
            driver="GPKG",
            layer_metadata={"DESCRIPTION": description} if description else None,
            # QGIS releases still in use warn about later versions.
            VERSION="1.3",
        )


def _field_names(columns: pd.Index) -> list[str]:
    """SQLite ignores case, and GeoPackage keeps some names for itself."""
    taken, names = {"fid", "geom", "geometry"}, []
    for name in map(str, columns):
        while name.lower() in taken:
            name += "_"
        taken.add(name.lower())
        names.append(name)
    return names


def _as_points(table: pd.DataFrame) -> pd.DataFrame:
    return table.drop(columns=XY).assign(geometry=shapely.points(xy_m(table)))


def _layers(results: Results, lists: dict[str, pd.DataFrame]) -> Iterator[tuple[str, pd.DataFrame]]:
    for kind, sites in lists.items():
        yield kind, _as_points(sites)
    for whose in ("store", "candidate"):
        yield f"{whose}_catchments", results.shapes(f"revenue_{whose}_catchments")
    yield "competitors", _as_points(results.points("rivals", results.year))
    if results.has_boundary:
        yield "boundary", pd.DataFrame({"name": [results.title], "geometry": results.area.boundary})
    yield "main_roads", results.roads.query("is_main").drop(columns="is_main")
    if not results.has_study:
        return
    zones = results.zones.table[["zone", "geometry"]]
    scores = results.table("zone_scores").drop_duplicates("zone", keep=False)
    gaps = results.table("zone_gaps", results.year).drop_duplicates("zone", keep=False)
    zones = zones.merge(scores, how="left", on="zone")
    yield "zones", zones.merge(gaps[["zone", "density", "predicted", "gap"]], how="left", on="zone")
    if len(events := results.table("openings")):
        points_m = results.to_metres(events["lon"], events["lat"])
        yield "openings", events.assign(geometry=shapely.points(points_m))
    for year in results.years:
        yield f"target_{year}", _as_points(results.target_stores(year))
        cells, scores = results.shapes("cells", year), results.shapes("forecast", year)
        yield f"cells_{year}", cells.join(scores.drop(columns=cells.columns, errors="ignore"))
    if len(results.years) > 1:
        yield "change", results.shapes("change")

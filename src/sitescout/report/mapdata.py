"""What the page's map draws, as plain data that compresses well."""

from typing import Any

import numpy as np
import pandas as pd
import pyproj
import shapely

from sitescout.features.grid import Grid
from sitescout.report import theme, words
from sitescout.report.lines import line_parts, spacing_m
from sitescout.report.results import Results
from sitescout.report.sheets import sheets
from sitescout.report.sites import KINDS, priced_kind
from sitescout.report.surfaces import SURPRISE_LABELS, Surface, surfaces, surprise_classes
from sitescout.standard import xy_m

# Positions are whole numbers of these per degree: about a metre.
PER_DEGREE = 100_000
MERCATOR_RADIUS_M = 6_378_137
# The page must open fast on a phone; the GeoPackage has everything.
MAX_VERTICES, MAX_SHEETS, MAX_CELLS_WITH_VALUES = 120_000, 2000, 100_000


def map_data(results: Results, lists: dict[str, pd.DataFrame]) -> dict[str, Any]:
    packer, roads = Packer(results.area.crs, results.area.boundary), results.roads
    is_main, lines = roads["is_main"].to_numpy(bool), roads["geometry"].to_numpy()
    found = surfaces(results)
    data: dict[str, Any] = {
        "perDegree": PER_DEGREE,
        "boundary": packer.lines(results.area.boundary) if results.has_boundary else [],
        "mainRoads": packer.lines(_merged(lines[is_main])),
        "otherRoads": packer.lines(_merged(lines[~is_main])),
        "spacingM": {"mainRoads": spacing_m(lines[is_main]), "otherRoads": spacing_m(lines)},
        "stores": packer.points(lists["stores"].iloc[MAX_SHEETS:]) if "stores" in lists else [],
        "year": str(results.year),
        "own": {str(y): packer.points(results.points("own", y)) for y in results.years},
        "rivals": {str(y): packer.points(results.points("rivals", y)) for y in results.years},
        "sites": {kind: _sites(results, kind, sites, packer) for kind, sites in lists.items()},
        "kinds": KINDS,
        "bands": [words.band(b) for b in results.summary("revenue_catchments").get("bands", [])],
        "surprise": {"colours": theme.SURPRISE, "labels": SURPRISE_LABELS},
        "surfaces": [_surface(surface) for surface in found.values()],
        "bounds": packer.bounds(results.area.boundary),
    }
    if found:
        zones = results.zones.table
        data["grid"] = grid_data(results.cells.grid, packer)
        data["zones"] = packer.lines(zones["geometry"].to_numpy())
        names, name = np.unique(
            results.zones.name_at(np.arange(len(results.cells.grid))), False, True
        )
        data["grid"] |= {"zoneNames": names.tolist(), "zone": name.tolist()}
    return data


class Packer:
    """Turns shapes in metres into lists of steps: [lat, lon, Δlat, Δlon, ...]."""

    def __init__(self, crs: pyproj.CRS, around: shapely.Geometry) -> None:
        self._to_degrees = pyproj.Transformer.from_crs(crs, 4326, always_xy=True)
        self._lon = self._to_degrees.transform(*around.centroid.coords[0])[0]

    def degrees(self, points_m: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Longitudes run on past 180°, so that a city on the date line stays in one piece."""
        lon, lat = self._to_degrees.transform(*points_m.T)
        return self._lon + (lon - self._lon + 180) % 360 - 180, lat

    def _whole(self, points_m: np.ndarray) -> np.ndarray:
        return np.rint(np.column_stack(self.degrees(points_m)[::-1]) * PER_DEGREE).astype(int)

    def bounds(self, shape: shapely.Geometry) -> list[list[float]]:
        lon, lat = self.degrees(shapely.get_coordinates(shape))
        return [[lat.min(), lon.min()], [lat.max(), lon.max()]]

    def points(self, points: pd.DataFrame) -> list[int]:
        return np.diff(self._whole(xy_m(points)), axis=0, prepend=0).ravel().tolist()

    def lines(self, shapes: Any) -> list[list[int]]:
        """Lines and polygons' rings, as coarse as they must be to fit; then only the longest."""
        parts = line_parts(shapes)
        for tolerance_m in (2, 6, 20, 60):
            simple = shapely.simplify(parts, tolerance_m, preserve_topology=False)
            if (vertices := shapely.get_num_coordinates(simple)).sum() <= MAX_VERTICES:
                break
        longest = np.argsort(-shapely.length(simple), kind="stable")
        return self._steps(simple[np.sort(longest[vertices[longest].cumsum() <= MAX_VERTICES])])

    def polygons(self, shapes: np.ndarray) -> list[list[list[int]]]:
        """Each one's outlines, without its holes, and with detail in proportion to its size."""
        parts, owner = shapely.get_parts(shapes, return_index=True)
        tolerance_m = np.sqrt(shapely.area(shapes))[owner] / (60 if len(shapes) < 1000 else 25)
        rings = shapely.simplify(
            shapely.get_exterior_ring(parts), tolerance_m, preserve_topology=False
        )
        rings, owner = rings[~shapely.is_empty(rings)], owner[~shapely.is_empty(rings)]
        found: list[list[list[int]]] = [[] for _ in shapes]
        for steps, index in zip(self._steps(rings), owner, strict=True):
            found[index].append(steps)
        return found

    def _steps(self, lines: np.ndarray) -> list[list[int]]:
        whole, counts = (
            self._whole(shapely.get_coordinates(lines)),
            shapely.get_num_coordinates(lines),
        )
        steps, starts = np.diff(whole, axis=0, prepend=0), counts.cumsum() - counts
        steps[starts] = whole[starts]
        flat = steps.ravel().tolist()
        return [flat[2 * s : 2 * (s + n)] for s, n in zip(starts, counts, strict=True)]


def _merged(lines: np.ndarray) -> Any:
    """Short pieces joined end to end, so that there is something to simplify."""
    return shapely.line_merge(shapely.geometrycollections(lines)) if len(lines) else lines


def grid_data(grid: Grid, packer: Packer) -> dict[str, Any]:
    """The cells, and cubics that give the lattice's column and row for any point of the map.

    The page then colours pixels, not polygons, so a million cells draw as fast as a thousand.
    `column[4 * i + j]` multiplies u^i v^j, where u and v are Web Mercator metres from `centre`
    over `span`.
    """
    lattice, steps = grid.lattice, np.linspace(0, 1, 12)
    column, row = (a.ravel() for a in np.meshgrid(steps * lattice.columns, steps * lattice.rows))
    lon, lat = np.radians(packer.degrees(lattice.centres_m(column - 0.5, row - 0.5)))
    mercator_m = MERCATOR_RADIUS_M * np.column_stack([lon, np.arcsinh(np.tan(lat))])
    centre_m, span_m = mercator_m.mean(axis=0), np.ptp(mercator_m, axis=0)
    u, v = ((mercator_m - centre_m) / span_m).T
    powers = np.polynomial.polynomial.polyvander2d(u, v, [3, 3])
    fitted = np.linalg.lstsq(powers, np.column_stack([column, row]))[0]
    return {
        "columns": lattice.columns,
        "rows": lattice.rows,
        "cellM": lattice.step_m,
        "pixelSteps": np.diff(grid.row * lattice.columns + grid.column, prepend=0).tolist(),
        "centre": centre_m.tolist(),
        "span": span_m.tolist(),
        "column": fitted[:, 0].tolist(),
        "row": fitted[:, 1].tolist(),
    }


def _surface(surface: Surface) -> dict[str, Any]:
    periods = [
        {
            "name": period,
            "classes": (surface.classes[period] + ord("0")).astype(np.uint8).tobytes().decode(),
            "values": [float(f"{v:.3g}") for v in values.round(4)]
            if len(values) <= MAX_CELLS_WITH_VALUES
            else None,
        }
        for period, values in surface.values.items()
    ]
    about = {key: getattr(surface, key) for key in ("name", "title", "unit", "colours", "labels")}
    return about | {"periods": periods}


def _sites(results: Results, kind: str, sites: pd.DataFrame, packer: Packer) -> list[dict]:
    sites = sites.head(MAX_SHEETS)
    found = sheets(results, kind, sites)
    for sheet, lon, lat in zip(found, *packer.degrees(xy_m(sites)), strict=True):
        sheet |= {"lon": round(lon, 6), "lat": round(lat, 6)}
    by_id = {sheet["id"]: sheet for sheet in found}
    whose = {"stores": "store", priced_kind(results): "candidate"}.get(kind)
    if len(catchments := results.catchments(whose, list(by_id))):
        shapes = packer.polygons(catchments["geometry"].to_numpy())
        for site, rings in zip(catchments["id"], shapes, strict=True):
            by_id[site].setdefault("catchments", []).append(rings)
    if kind == "stores" and len(modelled := results.table("revenue_stores")):
        for site, surprise in zip(modelled["id"], surprise_classes(modelled).tolist(), strict=True):
            by_id.get(site, {})["surprise"] = surprise
    return found

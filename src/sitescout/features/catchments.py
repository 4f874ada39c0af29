"""Catchments: the polygons within a travel time, or a radius, of each site."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import contourpy
import numpy as np
import shapely

from sitescout.config.catchments import Catchment
from sitescout.features.network import Network
from sitescout.features.travel import Approach, approaches

# A driver walks from the road. A walker is slowed, or the streets would make no difference.
OFF_ROAD_KMH = {"drive": 5.0, "walk": 1.5}
# Along ordinary streets, as the crow flies: what stands in for streets that the data lacks.
STREETS_KMH = {"drive": 25.0, "walk": 4.0}
_SAMPLED_CATCHMENTS, _SAMPLED_POINTS = 400, 40


@dataclass(frozen=True)
class Travel:
    """How sites are reached. With a radius, a metre stands for a minute."""

    network: Network | None
    limits_min: list[float]
    off_road_m_per_min: float

    def to(self, sites_m: np.ndarray) -> Iterator[Approach]:
        return approaches(self.network, sites_m, self.limits_min[-1], self.off_road_m_per_min)


def plan_travel(settings: Catchment, network: Network | None) -> Travel:
    if settings.mode == "radius":
        return Travel(None, list(map(float, settings.radius_m)), 1.0)
    usual_kmh = STREETS_KMH if network is None or network.main_only else OFF_ROAD_KMH
    kmh = settings.off_road_kmh or usual_kmh[settings.mode]
    return Travel(network, list(map(float, settings.minutes)), kmh * 1000 / 60)


def band_names(settings: Catchment) -> list[str]:
    if settings.mode == "radius":
        return [f"{radius_m:g}m" for radius_m in settings.radius_m]
    return [f"{minutes:g}min" for minutes in settings.minutes]


def catchments(travel: Travel, sites_m: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Polygons as (bands, sites), each holding the band before; and each site's way to a road."""
    polygons = np.empty((len(travel.limits_min), len(sites_m)), object)
    road_m = np.empty(len(sites_m))
    for site, approach in enumerate(travel.to(sites_m)):
        road_m[site] = approach.road_m
        for band, limit_min in enumerate(travel.limits_min):
            polygon = _isochrone(approach, limit_min)
            # Each band has its own lattice, so a fine one can poke out of a coarser one.
            if band and not _covers(polygon, polygons[band - 1, site]):
                polygon = polygon.union(polygons[band - 1, site])
            polygons[band, site] = polygon
    return polygons, road_m


def overlap_share(polygons: np.ndarray) -> float:
    """The mean share of a catchment that lies in another too, from a seeded sample of points."""
    rng = np.random.default_rng(0)
    sample = rng.permutation(polygons)[:_SAMPLED_CATCHMENTS]
    bounds = shapely.bounds(sample)[:, None]
    points_m = rng.uniform(bounds[..., :2], bounds[..., 2:], (len(sample), _SAMPLED_POINTS, 2))
    inside = shapely.contains_xy(sample[:, None], points_m[..., 0], points_m[..., 1])
    points_m, holders = points_m[inside], np.zeros(inside.sum(), int)
    tree = shapely.STRtree(shapely.points(points_m))
    for polygon in polygons:
        near = tree.query(polygon)
        near = near[holders[near] < 2]
        holders[near] += shapely.contains_xy(polygon, points_m[near])
        shapely.destroy_prepared(polygon)
    owner = inside.nonzero()[0]
    return float(np.average(holders > 1, weights=1 / np.bincount(owner)[owner]))


def _covers(outer: shapely.Geometry, inner: shapely.Geometry) -> bool:
    shapely.prepare(outer)
    covers = outer.covers(inner)
    shapely.destroy_prepared(outer)
    return covers


def _isochrone(approach: Approach, limit_min: float) -> shapely.Geometry:
    if not (approach.stretches[:, 2] < limit_min).any():
        radius_m = limit_min * approach.off_road_m_per_min
        return shapely.Point(approach.site_m).buffer(radius_m, quad_segs=24)
    surface = approach.surface(limit_min)
    rows, columns = np.indices(surface.minutes.shape, float)
    # contourpy.contour_generator would spend longer on masked arrays than on the contour.
    contours: Any = contourpy.SerialContourGenerator(
        columns,
        rows,
        surface.minutes,
        np.zeros(rows.shape, bool),
        corner_mask=False,
        line_type=contourpy.LineType.Separate,
        fill_type=contourpy.FillType.ChunkCombinedOffsetOffset,
        quad_as_tri=False,
        z_interp=contourpy.ZInterp.Linear,
    )
    # A hair inside the limit, as a contour through a point of the lattice can touch itself.
    [points], [rings], [parts] = contours.filled(-1, limit_min * (1 - 1e-6))
    points_m, offsets = (
        surface.origin_m + surface.step_m * points,
        (rings, parts, [0, len(parts) - 1]),
    )
    return shapely.from_ragged_array(shapely.GeometryType.MULTIPOLYGON, points_m, offsets)[0]

"""The synthetic city's contents, with the truth that the workflow should find.

Cafés follow offices and shops. Other urban categories only share the districts with them, and
the idle features bear no relation to anything. Revenue follows floor area, format, the offices
nearby and a smooth effect that no feature holds.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import shapely
from scipy.spatial import KDTree

from sitescout.demo import landscape
from sitescout.demo.landscape import HALF_WIDTH_M, Hills, lattice_m, scatter

YEARS = (2022, 2024)
PLANTED = ("offices", "shopping")
URBAN = ("catering", "finance", "hotels", "leisure", "medical", "services", "transport")
IDLE = ("post_boxes", "water_taps", "house_price")
PIXEL_M = 100
DISTRICTS, CAFES, OPENINGS, CLOSURES, OWN_STORES, CANDIDATES = 30, 1800, 420, 180, 160, 40
XY = ["x_m", "y_m"]


@dataclass(frozen=True)
class DemoCity:
    boundary: shapely.Polygon
    roads: pd.DataFrame
    zones: pd.DataFrame
    pois: dict[int, pd.DataFrame]
    rasters: dict[str, np.ndarray]
    house_prices: pd.DataFrame
    stores: pd.DataFrame
    candidates: pd.DataFrame
    truth: pd.DataFrame


def generate_city(seed: int) -> DemoCity:
    rng = np.random.default_rng(seed)
    boundary, pixels_m = landscape.outline(rng), lattice_m(PIXEL_M)
    centres_m = landscape.district_centres_m(rng, DISTRICTS)
    size = np.exp(-np.hypot(*centres_m.T) / 15_000) * rng.lognormal(0, 0.15, DISTRICTS)
    widths_m = rng.uniform(350, 500, DISTRICTS)

    def urban(spread: float, widen: float = 1, floor: float = 0.012) -> np.ndarray:
        heights = size * rng.lognormal(0, spread, DISTRICTS)
        return Hills(centres_m, widths_m * widen, heights, floor)(pixels_m)

    intensity = {name: urban(0.2) for name in PLANTED}
    intensity |= {name: urban(0.25, 1.2, 0.03) for name in URBAN}
    intensity |= {name: np.ones(len(pixels_m)) for name in IDLE[:2]}
    others = _other_pois(rng, intensity)
    cafes = _cafes(rng, others.loc[others["category"].isin(PLANTED), XY].to_numpy(), boundary)
    everything = pd.concat([cafes, others])
    pois = {
        year: everything.loc[
            (everything["first_year"] <= year) & (year <= everything["last_year"]),
            ["name", "category", *XY],
        ]
        for year in YEARS
    }
    people, light = 120 * urban(0.5, 2.5, 0.05), 60 * urban(0.6, 1.8, 0.02)
    rasters = {}
    for growth, year in zip((1, 1.03), YEARS, strict=True):
        for name, surface in {"population": people, "night_lights": light}.items():
            noisy = growth * surface * rng.lognormal(0, 0.1, len(surface))
            rasters[f"{name}_{year}"] = noisy.reshape(2 * HALF_WIDTH_M // PIXEL_M, -1)
    lines, classes = landscape.street_grid(rng)
    offices_m = pois[YEARS[-1]].query("category == 'offices'")[XY].to_numpy()
    stores, truth = _stores(rng, cafes[cafes["own"]], offices_m)
    return DemoCity(
        boundary=boundary,
        roads=pd.DataFrame({"highway": classes, "geometry": lines}),
        zones=_zones(centres_m, size, boundary),
        pois=pois,
        rasters=rasters,
        house_prices=_house_prices(rng),
        stores=stores,
        candidates=_candidates(rng, intensity["shopping"] ** 0.7, boundary),
        truth=truth,
    )


def _points(xy_m: np.ndarray, **columns: object) -> pd.DataFrame:
    return pd.DataFrame(xy_m, columns=XY).assign(**columns)


def _cafes(
    rng: np.random.Generator, hosts_m: np.ndarray, boundary: shapely.Polygon
) -> pd.DataFrame:
    """A café near every so many offices and shops, counted off street by street."""
    number = np.arange(CAFES + OPENINGS)
    along_streets = np.lexsort([hosts_m[:, 0], hosts_m[:, 1] // 400])
    hosts = rng.permutation(along_streets[number * len(hosts_m) // len(number)])
    cafes = _points(
        hosts_m[hosts] + rng.normal(0, 40, (len(number), 2)),
        category="cafe",
        first_year=np.where(number < CAFES, YEARS[0], YEARS[1]),
        last_year=np.where(number < CLOSURES, YEARS[0], YEARS[1]),
    )
    inside = np.flatnonzero(shapely.contains_xy(boundary, cafes[XY].to_numpy()))
    cafes["own"] = np.isin(number, rng.choice(inside, OWN_STORES, replace=False))
    brand = np.where(cafes["own"], "Synthetic Coffee", "Synthetic rival")
    return cafes.assign(name=[f"{text} {n + 1}" for text, n in zip(brand, number, strict=True)])


def _other_pois(rng: np.random.Generator, intensity: dict[str, np.ndarray]) -> pd.DataFrame:
    """One in ten is in only one of the years."""
    parts = []
    for name, surface in intensity.items():
        count = 9000 if name in PLANTED else int(rng.integers(1200, 3000))
        parts.append(_points(scatter(rng, surface, count), category=name, name=""))
    pois = pd.concat(parts)
    fate = rng.random(len(pois))
    return pois.assign(
        first_year=np.where(fate < 0.05, YEARS[1], YEARS[0]),
        last_year=np.where(fate > 0.95, YEARS[0], YEARS[1]),
    )


def _stores(
    rng: np.random.Generator, cafes: pd.DataFrame, offices_m: np.ndarray
) -> tuple[pd.DataFrame, pd.DataFrame]:
    count, xy_m = len(cafes), cafes[XY].to_numpy()
    is_new, has_closed = cafes["first_year"] == YEARS[1], cafes["last_year"] == YEARS[0]
    # Openings and closures fall in the year between the snapshots, so sales cover whole years.
    between = pd.Timestamp(YEARS[0] + 1, 1, 1) + pd.to_timedelta(rng.integers(0, 365, count), "D")
    earlier = pd.Timestamp(YEARS[0], 1, 1) - pd.to_timedelta(rng.integers(1, 3000, count), "D")
    formats = rng.choice(["kiosk", "lounge"], count)
    floor_m2 = np.rint(np.where(formats == "kiosk", 35, 110) * rng.lognormal(0, 0.25, count))
    waves = rng.normal(0, 1 / 1100, (2, 40))
    effect = np.cos(xy_m @ waves + rng.uniform(0, 2 * np.pi, 40)).sum(axis=1)
    effect = 0.25 * (effect - effect.mean()) / effect.std()
    offices = KDTree(offices_m).query_ball_point(xy_m, 800, return_length=True)
    log_sales = 10 + 0.45 * np.log(floor_m2) + 0.25 * np.log1p(offices) + effect
    ids = [f"{number:04d}" for number in range(1, count + 1)]
    sales = np.round(np.exp(log_sales + rng.normal(0, 0.08, count)), -2)
    stores = _points(
        xy_m,
        store=ids,
        name=cafes["name"].to_numpy(),
        opened=between.where(is_new, earlier),
        closed=between.where(has_closed),
        format=formats,
        floor_m2=floor_m2,
        sales=np.where(has_closed, np.nan, sales),
    )
    return stores, pd.DataFrame({"id": ids, "spatial_effect": effect})


def _candidates(
    rng: np.random.Generator, intensity: np.ndarray, boundary: shapely.Polygon
) -> pd.DataFrame:
    inside = shapely.contains_xy(boundary.buffer(-PIXEL_M), lattice_m(PIXEL_M))
    formats = rng.choice(["kiosk", "lounge"], CANDIDATES)
    floor_m2 = np.rint(np.where(formats == "kiosk", 35, 110) * rng.lognormal(0, 0.2, CANDIDATES))
    return _points(
        scatter(rng, intensity * inside, CANDIDATES),
        site=[f"C{number:02d}" for number in range(1, CANDIDATES + 1)],
        name=[f"Synthetic offer {number}" for number in range(1, CANDIDATES + 1)],
        format=formats,
        floor_m2=floor_m2,
        rent=np.round(floor_m2 * 450 * rng.lognormal(0, 0.2, CANDIDATES), -2),
    )


def _zones(centres_m: np.ndarray, size: np.ndarray, boundary: shapely.Polygon) -> pd.DataFrame:
    nearest = shapely.voronoi_polygons(
        shapely.multipoints(centres_m), extend_to=boundary, ordered=True
    )
    discs = shapely.buffer(shapely.points(centres_m), 700 + 500 * size)
    shapes = shapely.intersection(shapely.intersection(shapely.get_parts(nearest), discs), boundary)
    zones = pd.DataFrame(
        {
            "name": [f"Synthetic zone {number}" for number in range(1, len(size) + 1)],
            "type": np.where(size > np.quantile(size, 0.7), "central", "local"),
            "geometry": shapes,
        }
    )
    return zones[~shapely.is_empty(shapes)]


def _house_prices(rng: np.random.Generator) -> pd.DataFrame:
    xy_m = rng.uniform(-HALF_WIDTH_M, HALF_WIDTH_M, (900, 2))
    centres_m = rng.uniform(-HALF_WIDTH_M, HALF_WIDTH_M, (400, 2))
    level = Hills(centres_m, np.full(400, 600), rng.normal(0, 500, 400), 5000)
    return _points(xy_m, price=np.rint(level(xy_m) + rng.normal(0, 150, len(xy_m))))

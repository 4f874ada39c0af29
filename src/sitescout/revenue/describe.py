"""The features of a site. Stores and candidates go through the same code, and no revenue does."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import shapely
from scipy.spatial import KDTree

from sitescout.config.sources import LayerSource
from sitescout.errors import InputError
from sitescout.features.overlay import Points
from sitescout.features.roads import distance_to_roads_m
from sitescout.features.stores import same_stores
from sitescout.features.vectors import line_vectors, point_vectors, summarise
from sitescout.revenue.eligibility import OUTSIDE
from sitescout.revenue.encoding import PREFIX, SAME_ADDRESS_M, text_keys
from sitescout.standard import xy_m

# Sites this far beyond the hull of the POIs lie where their file stops.
_BEYOND_POIS_M = 1000
# A catchment with more of itself beyond the data's area is flagged.
_BEYOND_SHARE = 0.25
# The distance to each large chain is a feature, as a chain marks out the kind of place it likes.
_LARGE_CHAINS, _LARGE_CHAIN_STORES = 8, 20


@dataclass(frozen=True)
class Sites:
    table: pd.DataFrame
    are_stores: bool
    """Whether they are the own stores, row for row."""
    bands: list[str]
    catchments: np.ndarray
    """(bands, sites)"""
    road_m: np.ndarray


@dataclass(frozen=True)
class Surroundings:
    stores: pd.DataFrame
    reach: shapely.Geometry
    """Where there is data."""
    layers: Mapping[str, Callable[[np.ndarray], pd.DataFrame]]
    """From areas to each layer's features."""
    demand: Callable[[np.ndarray], np.ndarray] | None = None
    """From areas to the customers in each."""
    todays_stores: pd.DataFrame | None = None
    """A candidate's neighbours, where `stores` are those of the sales' year."""
    rivals: pd.DataFrame | None = None
    pois: pd.DataFrame | None = None
    roads: pd.DataFrame | None = None

    def neighbours(self, sites: Sites) -> pd.DataFrame:
        return self.stores if sites.are_stores or self.todays_stores is None else self.todays_stores


def describe_sites(
    sites: Sites, around: Surroundings, attributes: Sequence[str], far_m: float
) -> pd.DataFrame:
    """`flags`, then a column for each feature."""
    count, areas = len(sites.table), sites.catchments.ravel()
    layers = {name: features(areas) for name, features in around.layers.items()}
    outlets = _outlets(sites, around)
    pois = _pois(around, sites)
    mapped = [*layers.values(), *pois.values(), *_roads(around, areas)]
    if around.demand:
        per_outlet = around.demand(areas) / (1 + outlets["outlets"])
        mapped.append(per_outlet.to_frame("customers_per_outlet"))
    measured = pd.concat([*mapped, outlets], axis=1)
    # Beyond the data, a count of 0 would only mean that nobody looked.
    outside = ~shapely.intersects_xy(around.reach, xy_m(sites.table))
    measured.loc[np.tile(outside, len(sites.bands))] = np.nan
    measured.insert(0, "area_km2", shapely.area(areas) / 1e6, allow_duplicates=True)
    by_band = [
        measured.iloc[n * count : (n + 1) * count].add_suffix(f"_{band}").reset_index(drop=True)
        for n, band in enumerate(sites.bands)
    ]
    own = {name: _attribute(sites.table[name]) for name in attributes}
    features = pd.concat([pd.DataFrame(own), _distances(sites, around), *by_band], axis=1)
    if features.columns.has_duplicates:
        twice = features.columns[features.columns.duplicated()][0]
        raise InputError(f"two features are both called '{twice}'; rename the layer or the column")
    blank = {
        name: table.iloc[-count:].isna().all(axis=1) for name, table in (layers | pois).items()
    }
    flags = _flags(sites, around, outside, blank, far_m)
    return pd.concat([flags.rename("flags"), features.add_prefix(PREFIX)], axis=1)


def _attribute(values: pd.Series) -> pd.Series:
    return values.astype(float if pd.api.types.is_numeric_dtype(values) else "string")


def _pois(around: Surroundings, sites: Sites) -> dict[str, pd.DataFrame]:
    """With every own store taken out, as a candidate has no entry of its own among them."""
    if (pois := around.pois) is None:
        return {}
    hull = shapely.linestrings(np.vstack([xy_m(pois)[:1], xy_m(pois)])).convex_hull
    alike = (pois["is_target"] | pois["is_competitor"]).to_numpy(bool)
    pois = pois[~same_stores(around.stores, pois, alike)]
    by_category = LayerSource.model_construct(by="category")
    counts = summarise(point_vectors(pois, xy_m(pois)), by_category, sites.catchments.ravel())
    named = counts.rename(columns=lambda name: "poi_" + name.removesuffix("_count"))
    counts = named.assign(pois=counts.sum(axis=1))
    beyond = ~shapely.dwithin(hull, shapely.points(xy_m(sites.table)), _BEYOND_POIS_M)
    counts.loc[np.tile(beyond, len(sites.bands))] = np.nan
    return {"POI": counts}


def _roads(around: Surroundings, areas: np.ndarray) -> list[pd.DataFrame]:
    if (roads := around.roads) is None:
        return []
    classes = roads["road_class"].astype("string").str.removesuffix("_link").to_frame()
    lines = line_vectors(classes, roads["geometry"].to_numpy())
    return [
        summarise(lines, LayerSource.model_construct(by="road_class"), areas).add_prefix("road_")
    ]


def _chains(sites: Sites, stores: pd.DataFrame) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Which sites and which stores are of each chain."""
    of_site, of_store = (text_keys(table["chain"]) for table in (sites.table, stores))
    for name in of_site.unique():
        # A candidate with no chain has no known siblings.
        if name or sites.are_stores:
            yield (of_site == name).to_numpy(bool), (of_store == name).to_numpy(bool)


def _count(points: pd.DataFrame, areas: np.ndarray) -> np.ndarray:
    ones = np.ones((len(points), 1))
    return Points(xy_m(points)).sums(areas, ones, np.zeros(len(points), int))[:, 0, 0]


def _outlets(sites: Sites, around: Surroundings) -> pd.DataFrame:
    """Other stores in each catchment."""
    areas, stores = sites.catchments.ravel(), around.neighbours(sites)
    own = _count(stores, areas) - sites.are_stores
    counts = pd.DataFrame({"outlets": own})
    if around.rivals is not None:
        rivals = _count(around.rivals, areas)
        counts = counts.assign(outlets=own + rivals, own_stores=own, competitors=rivals)
    if around.stores["chain"].nunique(dropna=False) > 1:
        same = np.full(len(areas), np.nan)
        for at, members in _chains(sites, stores):
            rows = np.tile(at, len(sites.bands))
            same[rows] = _count(stores[members], areas[rows]) - sites.are_stores
        counts = counts.assign(same_chain_stores=same, other_chain_stores=own - same)
    return counts


def _nearest_m(sites_m: np.ndarray, points_m: np.ndarray, rank: int) -> np.ndarray:
    distance_m = KDTree(points_m).query(sites_m, [rank])[0][:, 0]
    return np.where(np.isfinite(distance_m), distance_m, np.nan)


def _distances(sites: Sites, around: Surroundings) -> pd.DataFrame:
    """Straight-line distances. A store's nearest point among the stores is itself."""
    stores = around.neighbours(sites)
    sites_m, stores_m, first = xy_m(sites.table), xy_m(stores), 1 + sites.are_stores
    found, outlets_m = {"nearest_own_store_m": _nearest_m(sites_m, stores_m, first)}, stores_m
    if around.rivals is not None:
        found["nearest_competitor_m"] = _nearest_m(sites_m, xy_m(around.rivals), 1)
        outlets_m = np.vstack([stores_m, xy_m(around.rivals)])
    found["third_nearest_outlet_m"] = _nearest_m(sites_m, outlets_m, first + 2)
    if around.stores["chain"].nunique(dropna=False) > 1:
        same_m, other_m = np.full((2, len(sites_m)), np.nan)
        for at, members in _chains(sites, stores):
            same_m[at] = _nearest_m(sites_m[at], stores_m[members], first)
            other_m[at] = _nearest_m(sites_m[at], stores_m[~members], 1)
        found |= {"nearest_same_chain_m": same_m, "nearest_other_chain_m": other_m}
        counts = around.stores["chain"].value_counts().sort_index()
        for name in counts[counts >= _LARGE_CHAIN_STORES].nlargest(_LARGE_CHAINS).index:
            members = stores["chain"].isin([name]).to_numpy()
            others_m = _nearest_m(sites_m, stores_m[members], 1)
            if sites.are_stores:
                others_m[members] = _nearest_m(sites_m[members], stores_m[members], 2)
            found[f"nearest_{name}_store_m"] = others_m
    if (roads := around.roads) is not None and roads["is_main"].any():
        main = roads.loc[roads["is_main"], "geometry"].to_numpy()
        found["nearest_main_road_m"] = distance_to_roads_m(sites_m, main)
    return pd.DataFrame(found)


def _flags(
    sites: Sites,
    around: Surroundings,
    outside: np.ndarray,
    blank: Mapping[str, pd.Series],
    far_m: float,
) -> pd.Series:
    widest = sites.catchments[-1]
    beyond = ~outside & ~shapely.covers(around.reach, widest)
    lost_m2 = shapely.area(shapely.difference(widest[beyond], around.reach))
    beyond[beyond] = lost_m2 > _BEYOND_SHARE * shapely.area(widest[beyond])
    next_m = _nearest_m(xy_m(sites.table), xy_m(around.neighbours(sites)), 1 + sites.are_stores)
    tests = {
        "far from any road": sites.road_m > far_m,
        OUTSIDE: outside,
        "catchment runs beyond the data's area": beyond,
        "shares an address with an own store": next_m <= SAME_ADDRESS_M,
    } | {f"no {name} data": rows.to_numpy() & ~outside for name, rows in blank.items()}
    texts = np.array(list(tests))
    return pd.Series(["; ".join(texts[row]) for row in np.column_stack(list(tests.values()))])

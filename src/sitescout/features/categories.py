"""A year's points, sorted into the target and the categories that are features."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import shapely

from sitescout.config.base import nearest_name
from sitescout.errors import InputError
from sitescout.features.cells import TARGET
from sitescout.features.edges import Support, find_support
from sitescout.features.stores import is_listed, rivals_of, same_stores
from sitescout.standard import XY, Area, xy_m

OTHER = "other"


@dataclass(frozen=True)
class Category:
    """The points that count towards one density."""

    xy_m: np.ndarray
    inside: np.ndarray
    support: Support


@dataclass(frozen=True)
class YearPoints:
    stores: pd.DataFrame
    """The target's stores, also beyond the boundary."""
    target: Category
    categories: dict[str, Category]
    notes: list[str]


def sort_points(
    pois: pd.DataFrame,
    target_file: pd.DataFrame | None,
    area: Area,
    *,
    edge: str = "auto",
    max_categories: int = 40,
    listed_as: Sequence[str] = (),
) -> YearPoints:
    """Take the target out of the POIs, so that it is in no feature, and group the rest."""
    notes = []
    feed, points_m = pois["feed"].to_numpy(), xy_m(pois)
    supports = {n: find_support(points_m[feed == n], area, edge) for n in np.unique(feed)}

    def support_of(rows: np.ndarray) -> Support:
        return supports[np.bincount(feed[rows]).argmax()]

    is_target = pois["is_target"].to_numpy(bool)
    stores = pois.loc[is_target, ["name", *XY]]
    if target_file is not None:
        _check_listed(pois, listed_as)
        twins = same_stores(target_file, pois, is_listed(pois, listed_as) | is_target)
        if removed := int((twins & ~is_target).sum()):
            notes.append(f"{removed:,} POIs are the target's own stores, so are in no feature.")
        stores = pd.concat([target_file[["name", *XY]], rivals_of(target_file, stores)])
        is_target = is_target | twins
    if not shapely.contains_xy(area.boundary, xy_m(stores)).any():
        raise InputError(
            f"none of the target's {len(stores):,} stores is inside the boundary; check "
            "`target`, its datum and the boundary"
        )
    from_file = target_file is not None
    support = find_support(xy_m(stores), area, edge) if from_file else support_of(is_target)
    target = _category(xy_m(stores), shapely.contains_xy(area.boundary, xy_m(stores)), support)

    inside = shapely.contains_xy(area.boundary, points_m)
    groups = _groups(pois["category"], ~is_target, inside, max_categories, notes)
    categories = {
        name: _category(points_m[rows], inside[rows], support_of(rows))
        for name, rows in groups.items()
    }
    if any(one.support.edge == "correct" for one in [target, *categories.values()]):
        notes.append(
            "The data stops at the boundary, so densities near it are divided by the share of "
            "the kernel that falls inside."
        )
    return YearPoints(stores.reset_index(drop=True), target, categories, notes)


def file_stem(category: str) -> str:
    """A file name for any category; a digest keeps look-alikes apart on any file system."""
    stem = re.sub(r"[^\w\-]+", "_", category)[:60]
    is_device = re.fullmatch(r"con|prn|aux|nul|com\d|lpt\d", stem)
    if stem == category == category.casefold() and stem and not is_device:
        return stem
    return f"{stem.strip('_')}-{hashlib.sha256(category.encode()).hexdigest()[:6]}"


def _category(points_m: np.ndarray, inside: np.ndarray, support: Support) -> Category:
    kept = slice(None) if support.edge == "margin" else inside
    return Category(points_m[kept], inside[kept], support)


def _check_listed(pois: pd.DataFrame, listed_as: Sequence[str]) -> None:
    for name in listed_as:
        if not is_listed(pois, [name]).any():
            known = nearest_name(name, sorted(map(str, pois["category"].unique())))
            raise InputError(f"`listed_as`: no POI has the category '{name}'; {known}")


def _groups(
    category: pd.Series, usable: np.ndarray, inside: np.ndarray, most: int, notes: list[str]
) -> dict[str, np.ndarray]:
    """The rows of each category that has a point inside the boundary."""
    rows = np.flatnonzero(usable)
    positions = pd.Series(rows).groupby(category.array[rows], observed=True).indices
    # The target's own raster has that name.
    groups = {f"{k}_pois" if k == TARGET else str(k): rows[at] for k, at in positions.items()}
    sizes = {name: int(inside[members].sum()) for name, members in groups.items()}
    if empty := sorted(name for name, size in sizes.items() if not size):
        notes.append(f"Left out, with no point inside the boundary: {', '.join(empty[:20])}.")
    names = sorted((name for name in sizes if sizes[name]), key=lambda n: (-sizes[n], n))
    if len(names) > most:
        kept = [name for name in names if name != OTHER][: most - 1]
        merged = [name for name in names if name not in kept]
        groups[OTHER] = np.sort(np.concatenate([groups[name] for name in merged]))
        notes.append(f"The {len(merged):,} smallest categories are merged into `{OTHER}`.")
        names = [*kept, OTHER]
    return {name: groups[name] for name in sorted(names)}

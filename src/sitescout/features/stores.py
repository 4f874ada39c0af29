"""Tell the target, own stores and rivals apart from each other and from the POIs."""

import difflib
import re
import unicodedata
from collections.abc import Sequence

import numpy as np
import pandas as pd

from sitescout.features.matching import choose_pairs, near_pairs
from sitescout.standard import XY, xy_m

# How far apart two lists place one store: when a name agrees, when only its kind does, and
# when nothing but the position can tell.
NAMED_M, LISTED_M, COINCIDENT_M = 100, 50, 2


def open_in(stores: pd.DataFrame, year: int) -> pd.DataFrame:
    """The stores trading at the end of a year. One with no opening date has always been there."""
    end = pd.Timestamp(year + 1, 1, 1)
    return stores[~(stores["opened"] >= end) & ~(stores["closed"] < end)]


def not_closed(stores: pd.DataFrame) -> pd.Series:
    """Which stores trade today or are yet to open. A closing date may be a lease's end."""
    return ~(stores["closed"] <= pd.Timestamp.now())


def rivals_in_file(own: pd.DataFrame, stores: pd.DataFrame) -> pd.DataFrame:
    """A user's list of competitors, less the own stores if it turns out to hold them.

    A rival next door is no own store: position counts only where names can't tell, and only if
    most own stores are found so.
    """
    unnamed = (_plain(stores["name"]) == "").to_numpy() | (_plain(own["name"]) == "").all()
    same = same_stores(own, stores[["name", *XY]], unnamed)
    if same.sum() <= len(own) / 2:
        same = same_stores(own, stores[["name", *XY]], np.zeros(len(stores), bool))
    return stores[~same]


def rivals_of(own: pd.DataFrame, stores: pd.DataFrame) -> pd.DataFrame:
    """A list of stores of the same kind, less those that are the own stores."""
    return stores[~same_stores(own, stores, np.ones(len(stores), bool))]


def same_stores(stores: pd.DataFrame, pois: pd.DataFrame, listed: np.ndarray) -> np.ndarray:
    """Which POIs are the given stores, at most one for each.

    A POI is one where its name agrees with a store's nearby. Failing that, where it is close to
    a store and `listed` marks it as of the stores' kind, or where it is on the very spot and of
    the category in which most stores have such a twin.
    """
    store, poi, distance_m = near_pairs(xy_m(stores), xy_m(pois), NAMED_M)
    store_names = _plain(stores["name"]).to_numpy()[store]
    poi_names = _plain(pois["name"].iloc[poi]).to_numpy()
    brand = _brand(_plain(stores["name"]))
    named = np.array(
        [_names_agree(*names, brand) for names in zip(store_names, poi_names, strict=True)], bool
    )
    same = np.zeros(len(pois), bool)
    found, taken = choose_pairs(store[named], poi[named], distance_m[named])
    same[taken] = True

    alike = listed[poi] & (distance_m <= LISTED_M)
    if len(found) > len(stores) / 2:
        # The list knows this chain by name, so a neighbour with another name is someone else.
        alike &= poi_names == ""
    elif not listed.any() and "category" in pois:
        category = pois["category"].iloc[poi].to_numpy()
        twins = pd.Series(store)[distance_m <= COINCIDENT_M]
        stores_by_category = twins.groupby(category[twins.index]).nunique()
        if stores_by_category.max() > len(stores) / 2:
            alike = (category == stores_by_category.idxmax()) & (distance_m <= COINCIDENT_M)
    alike &= ~np.isin(store, found) & ~same[poi]
    same[choose_pairs(store[alike], poi[alike], distance_m[alike])[1]] = True
    return same


def openings_and_closures(
    earlier: pd.DataFrame, later: pd.DataFrame, within_m: float
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The later and the earlier stores that have no partner in the other snapshot.

    Stores of one name pair off first, and then the nearest.
    """
    before, after, distance_m = near_pairs(xy_m(earlier), xy_m(later), within_m)
    old, new = _plain(earlier["name"]).to_numpy()[before], _plain(later["name"]).to_numpy()[after]
    renamed = (old != new) | (old == "")
    stayed, staying = choose_pairs(before, after, distance_m + renamed * (within_m + 1))
    opened = np.setdiff1d(np.arange(len(later)), staying)
    return later.iloc[opened], earlier.iloc[np.setdiff1d(np.arange(len(earlier)), stayed)]


def is_listed(pois: pd.DataFrame, listed_as: Sequence[str]) -> np.ndarray:
    return (pois["category"].isin(listed_as) | pois["kind"].isin(listed_as)).to_numpy()


def _plain(names: pd.Series) -> pd.Series:
    """Names without case, accents or punctuation."""
    texts = names.astype(object).fillna("")
    plain = {
        text: re.sub(r"[\W_]+", "", unicodedata.normalize("NFKD", str(text)).casefold())
        for text in texts.unique()
    }
    return texts.map(plain).astype(object)


def _brand(names: pd.Series) -> str:
    """The longest start that most of a chain's names share."""
    for length in range(20, 2, -1):
        starts = names[names.str.len() >= length].str[:length].value_counts()
        if len(starts) and starts.iloc[0] > max(0.8 * len(names), 2):
            return str(starts.index[0])
    return ""


def _names_agree(store: str, poi: str, brand: str) -> bool:
    if not store or not poi:
        return False
    # A branch is often named after its mall or street, so the POI inside the store's name is
    # the same place only if it is the brand.
    if brand and (poi.startswith(brand) or (len(poi) >= 5 and brand.startswith(poi))):
        return True
    if len(store) >= 4 and poi.startswith(store) and len(store) > len(poi) / 2:
        return True
    likeness = difflib.SequenceMatcher(None, store, poi)
    return likeness.real_quick_ratio() >= 0.9 and likeness.ratio() >= 0.9

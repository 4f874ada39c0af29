"""Every site that gets a marker and a sheet, with what the stages found out about it."""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from sitescout.features.maps import lon_lat
from sitescout.features.stores import not_closed, open_in
from sitescout.report.results import Results
from sitescout.standard import XY, xy_m

# Marks the user's own columns, so that one called `score` or `net` is never taken for ours.
OWN = "your_"
KINDS = {
    "shortlist": "Shortlist",
    "candidates": "Your candidates",
    "infill": "Infill",
    "white_space": "White space",
    "stores": "Your stores",
}


def site_lists(results: Results) -> dict[str, pd.DataFrame]:
    """A table per kind, the most notable first. Each has `id`, `name` and its position."""
    lists = {
        "shortlist": results.table("shortlist"),
        "candidates": _candidates(results),
        "infill": results.table("infill"),
        "white_space": results.table("white_space"),
        "stores": _stores(results),
    }
    if len(lists["shortlist"]) and priced_kind(results) == "shortlist":
        # Its `name` there is only the zone.
        priced = results.table("revenue_candidates").drop(columns="name")
        lists["shortlist"] = _joined(lists["shortlist"], priced)
    lists = {kind: _placed(sites, results) for kind, sites in lists.items() if len(sites)}
    for kind in lists.keys() & {"shortlist", "infill", "white_space"}:
        lists[kind]["near"] = _landmarks(lists[kind], results)
    return lists


def priced_kind(results: Results) -> str | None:
    """The list that revenue was predicted for."""
    if "revenue_candidates" not in results.files:
        return None
    return "candidates" if "input_candidates" in results.files else "shortlist"


def ranks_by_revenue(results: Results) -> bool:
    return bool(results.summary("revenue_summary").get("location_explains"))


def _candidates(results: Results) -> pd.DataFrame:
    if "input_candidates" not in results.files:
        return pd.DataFrame()
    given = results.points("input_candidates")
    sites, own = _split(given, ["id", "name", "chain", *XY])
    for key in ("candidate_scores", "revenue_candidates"):
        table = results.table(key)
        # These files carry the user's columns too, with a suffix where a name was taken.
        copies = [
            next((c for c in (f"{name}_yours", f"{name} (yours)") if c in table), name)
            for name in own
        ]
        sites = _joined(sites, table.drop(columns=copies, errors="ignore"))
    sites = sites.join(own.add_prefix(OWN))
    if "score" in sites and sites["score"].isna().all():
        sites = sites.drop(columns="score")
    by = "net" if ranks_by_revenue(results) else "score"
    if by not in sites:
        return sites.drop(columns="rank", errors="ignore")
    rank = sites[by].rank(method="min", ascending=False).astype("Int64")
    return sites.assign(rank=rank).sort_values("rank", kind="stable")


def _stores(results: Results) -> pd.DataFrame:
    if "input_stores" not in results.files:
        return pd.DataFrame()
    stores = results.points("input_stores")
    # Advice is for today, but a store that has closed since still taught the model.
    is_shown = not_closed(stores) | stores.index.isin(open_in(stores, results.year).index)
    standard = ["id", "name", "chain", "opened", "closed", *XY]
    stores, own = _split(stores[is_shown].drop(columns=["revenue", "months"]), standard)
    stores = _joined(stores, results.table("revenue_stores")).join(own.add_prefix(OWN))
    if results.has_revenue:
        stores = stores.sort_values("surprise", key=abs, ascending=False, kind="stable")
    left_out = results.table("revenue_left_out")
    return _joined(stores, left_out[["id", "reason"]]) if len(left_out) else stores


def _split(sites: pd.DataFrame, standard: list[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    return sites.reindex(columns=standard), sites.drop(columns=standard, errors="ignore")


def _joined(sites: pd.DataFrame, more: pd.DataFrame) -> pd.DataFrame:
    if more.empty:
        return sites
    added = more.set_index("id")[more.columns.difference(sites.columns, sort=False)]
    return sites.astype({"id": "string"}).join(added, on="id")


def _landmarks(sites: pd.DataFrame, results: Results) -> np.ndarray:
    """The nearest named competitor within a cell's width: "Block 6" alone means little."""
    rivals = results.points("rivals", results.year)
    rivals = rivals[rivals["name"].astype("string").fillna("") != ""]
    within_m = results.cells.grid.cell_m
    _, nearest = KDTree(xy_m(rivals)).query(xy_m(sites), distance_upper_bound=within_m)
    return np.append(rivals["name"].to_numpy(object), "")[nearest]


def _placed(sites: pd.DataFrame, results: Results) -> pd.DataFrame:
    sites = sites.reset_index(drop=True)
    if XY[0] not in sites:
        sites[XY] = results.to_metres(sites["lon"], sites["lat"])
    name = sites["name"].astype("string").fillna("") if "name" in sites else ""
    sites = sites.assign(name=name, **lon_lat(xy_m(sites), results.area.crs))
    return sites.assign(name=np.where(sites["name"] == sites["id"], "", sites["name"]))

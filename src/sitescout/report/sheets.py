"""What a site's sheet says. The page lays it out."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from sitescout.report import words
from sitescout.report.answer import Row, interval, place, reasons, rows
from sitescout.report.results import Results
from sitescout.report.sites import OWN, priced_kind, ranks_by_revenue
from sitescout.standard import xy_m

SHAP_TERMS, NEAREST_RIVALS, LOSING_STORES = 7, 5, 4
_OWN_TERMS = ("base", "chain", "kriged", "mean_correction")


def sheets(results: Results, kind: str, sites: pd.DataFrame) -> list[dict[str, Any]]:
    is_priced = kind == priced_kind(results)
    shap_key = {"stores": "revenue_store_shap", priced_kind(results): "revenue_candidate_shap"}
    shap = _breakdowns(results, results.table(shap_key.get(kind, "")), sites["id"])
    similar = _by_id(results.table("revenue_similar_stores")) if is_priced else {}
    transfers = _by_id(results.table("revenue_transfers")) if is_priced else {}
    return [
        {
            "id": site["id"],
            "place": place(site),
            "isScored": "city_rank" in site,
            "warnings": _warnings(site),
            "reasons": reasons(site),
            "facts": _facts(results, site),
            "revenue": _revenue(results, site) if "predicted" in site else None,
            "shap": shap.get(site["id"]),
            "rivals": nearest,
            "similar": [_store(results, s, "store_revenue") for s in similar.get(site["id"], [])],
            "transfers": _transfers(results, transfers.get(site["id"], [])),
        }
        for site, nearest in zip(rows(sites), _nearest_rivals(results, sites), strict=True)
    ]


def _by_id(table: pd.DataFrame) -> dict[str, list[Row]]:
    found: dict[str, list[Row]] = {}
    for row in rows(table):
        found.setdefault(row["id"], []).append(row)
    return found


def _store(results: Results, row: Row, amount: str) -> dict[str, str]:
    name = row.get("store_name") or row.get("store_id", "Other stores")
    return {
        "id": row.get("store_id", ""),
        "name": f"{name} ({row['store_chain']})" if "store_chain" in row else name,
        "amount": words.money(row[amount], results.currency),
    }


def _transfers(results: Results, given: list[Row]) -> list[dict[str, str]]:
    """The stores that lose most, and the rest as one."""
    named = sorted((row for row in given if "store_id" in row), key=lambda row: -row["transfer"])
    listed = named[:LOSING_STORES]
    if len(given) > len(listed):
        listed.append({"transfer": sum(row["transfer"] for row in given if row not in listed)})
    return [_store(results, row, "transfer") for row in listed]


def _warnings(site: Row) -> list[str]:
    found = [site.get("note", ""), *site.get("flags", "").split("; ")]
    if site.get("unusual"):
        found.append("unlike the places that the forecast learned from, so its score is less sure")
    if "performance" in site:
        found.append(f"earns {site['performance']} expectation")
    if "reason" in site:
        found.append(f"left out of the revenue model: {site['reason']}")
    return [words.sentence(str(text)) for text in found if text]


def _facts(results: Results, site: Row) -> list[tuple[str, str]]:
    facts = [("Zone", site["zone"])] if "zone" in site else []
    if "city_rank" in site:
        best, worst = site["city_rank_best"], site["city_rank_worst"]
        facts += [
            ("Rank in the city", f"{site['city_rank']:,.0f} of {len(results.cells.grid):,} cells"),
            ("Range of that rank", f"{best:,.0f} to {worst:,.0f}: {site['stability']}"),
            ("Such stores in the cell", f"{site['stores']:.0f}, {site['expected']:.1f} expected"),
        ]
    if "stores_around" in site:
        around = f"{site['stores_around']:.0f}, {site['expected_around']:.1f} expected"
        facts.append(("With the cells around it", around))
    if "competitors_nearby" in site:
        within_m = results.summary("shortlist_summary")["competitors_m"]
        facts.append((f"Competitors within {within_m:,.0f} m", f"{site['competitors_nearby']:.0f}"))
    if "nearest_own_m" in site:
        facts.append(("Nearest own store", f"{site['nearest_own_m']:,.0f} m"))
    facts += [(key.title(), f"{site[key]:%Y-%m-%d}") for key in ("opened", "closed") if key in site]
    own = {name.removeprefix(OWN): value for name, value in site.items() if name.startswith(OWN)}
    if "chain" in site and site["chain"] not in own.values():
        facts.append(("Chain", site["chain"]))
    for name, value in own.items():
        text = words.number(value) if isinstance(value, float) else str(value)
        facts.append((words.sentence(words.feature(name)), text))
    facts.append(("Latitude, longitude", f"{site['lat']:.5f}, {site['lon']:.5f}"))
    for datum, label in {"gcj02": "On Amap (GCJ-02)", "bd09": "On Baidu (BD-09)"}.items():
        if f"lon_{datum}" in site:
            facts.append((label, f"{site[f'lat_{datum}']:.5f}, {site[f'lon_{datum}']:.5f}"))
    return facts


def _revenue(results: Results, site: Row) -> dict[str, Any]:
    amounts = {
        "revenue": "Actual",
        "median": "Median",
        "transfer": "Taken from your stores",
        "net": "Net gain",
        "net_half_decay": "Net, if customers travel further",
        "net_double_decay": "Net, if they travel less far",
    }
    ranked = ranks_by_revenue(results)
    return {
        "expected": words.money(site["predicted"], results.currency),
        "interval": interval(site, results),
        "note": "" if ranked else "Only the chain's mean: location doesn't explain these sales.",
        "marks": {key: site[key] for key in ("low", "predicted", "high", "revenue") if key in site},
        "facts": [
            (label, words.money(site[key], results.currency))
            for key, label in amounts.items()
            if key in site
        ],
    }


def _breakdowns(results: Results, shap: pd.DataFrame, ids: pd.Series) -> dict[str, list]:
    """Per site: (label, value, amount, its text), from the base up. They add up to `predicted`."""
    if shap.empty:
        return {}
    shap = shap[shap["id"].astype(str).isin(ids)]
    size = shap["amount"].abs()
    order = size.where(shap["kind"] == "feature").groupby(shap["id"]).rank("first", ascending=False)
    is_shown = (shap["kind"].isin(_OWN_TERMS) | (order <= SHAP_TERMS)) & (shap["shap"].abs() > 5e-4)
    is_shown |= shap["kind"] == "base"
    rest = shap[~is_shown].groupby("id", as_index=False)["amount"].sum().query("amount != 0")
    shown = shap[is_shown].assign(size=size.mask(shap["kind"] == "base", np.inf))
    shown = shown.sort_values("size", ascending=False, kind="stable")
    terms = pd.concat([shown, rest.assign(term="everything else", kind="rest")])
    labels = {term: words.sentence(words.feature(term)) for term in terms["term"].unique()}
    found: dict[str, list] = {}
    for site, term, kind, value, amount in terms[["id", "term", "kind", "value", "amount"]].values:
        text = "+" * int(amount > 0 and kind != "base") + words.money(amount, results.currency)
        shown_value = "" if pd.isna(value) else words.short(value)
        found.setdefault(str(site), []).append(
            (labels[term], shown_value, float(f"{amount:.5g}"), text)
        )
    return found


def _nearest_rivals(results: Results, sites: pd.DataFrame) -> list[list[tuple[str, str]]]:
    rivals = results.points("rivals", results.year)
    if rivals.empty:
        return [[] for _ in range(len(sites))]
    ranks = list(range(1, min(NEAREST_RIVALS, len(rivals)) + 1))
    distances_m, nearest = KDTree(xy_m(rivals)).query(xy_m(sites), ranks)
    names = rivals["name"].astype("string").fillna("").to_numpy()
    return [
        [(name, f"{distance_m:,.0f} m") for name, distance_m in zip(*one, strict=True)]
        for one in zip(names[nearest], distances_m, strict=True)
    ]

"""The answer: where to open, why there, and how far to trust it."""

from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from sitescout.report.results import Results
from sitescout.report.sites import KINDS, priced_kind, ranks_by_revenue
from sitescout.report.words import feature, money, sentence

GOOD, WEAK, UNKNOWN = "good", "weak", "unknown"
Row = dict[str, Any]


@dataclass(frozen=True)
class Verdict:
    about: str
    level: str
    title: str
    text: str


def answer(results: Results, lists: dict[str, pd.DataFrame], top_sites: int) -> dict[str, Any]:
    """Plain data, which the first screen, the index and the terminal all show."""
    verdicts = [forecast_verdict(results)] if results.has_study else []
    verdicts += [_revenue_verdict(results)] if results.has_revenue else []
    leading = [kind for kind in ("shortlist", "candidates") if kind in lists]
    picks = [_picks(results, kind, lists[kind], top_sites) for kind in leading]
    if not picks and results.has_revenue:
        picks = _surprises(results, lists["stores"], top_sites)
    return {
        "name": results.name,
        "title": results.title,
        "years": results.years,
        "synthetic": results.synthetic,
        "lead": _lead(results, lists),
        "verdicts": [asdict(verdict) for verdict in verdicts],
        "picks": picks,
    }


def rows(sites: pd.DataFrame) -> list[Row]:
    """Records that hold only what is known."""
    return [
        {key: value for key, value in row.items() if not pd.isna(value) and value != ""}
        for row in sites.to_dict("records")
    ]


def place(site: Row) -> str:
    where = [site.get("zone"), f"near {site['near']}" if "near" in site else None]
    named = site.get("name") or ", ".join(filter(None, where)) or site.get("chain")
    return str(named or f"{site['lat']:.4f}, {site['lon']:.4f}")


def reasons(site: Row) -> list[str]:
    return [sentence(site[key]) for key in ("reason_1", "reason_2", "reason_3") if key in site]


def interval(site: Row, results: Results) -> str:
    low, high = (money(site[end], results.currency) for end in ("low", "high"))
    coverage = results.summary("revenue_summary")["nominal_coverage"]
    return f"{coverage:.0%} interval {low} to {high}"


def forecast_verdict(results: Results) -> Verdict:
    found = results.summary("verdict")
    if found["verdict"] == "beats":
        level, title = GOOD, "Beat the simple rules on past openings"
    elif found["verdict"] == "no better":
        how = "Worse" if found["difference_high"] < 0 else "No better"
        level, title = WEAK, f"{how} than a simple rule"
    elif found.get("too_small"):
        level, title = UNKNOWN, "The area is too small to judge"
    else:
        level, title = UNKNOWN, "Too few openings to judge" if results.years[1:] else "Not tested"
    return Verdict("Ranking", level, title, found["text"])


def _revenue_verdict(results: Results) -> Verdict:
    summary = results.summary("revenue_summary")
    if summary["location_explains"]:
        title = f"Typically {summary['median_error']:.0%} off, and better than an average"
        return Verdict("Revenue", GOOD, title, summary["verdict"])
    return Verdict("Revenue", WEAK, "No better than an average", summary["verdict"])


def _lead(results: Results, lists: dict[str, pd.DataFrame]) -> list[str]:
    lead, priced = [], priced_kind(results)
    if "shortlist" in lists:
        first = rows(lists["shortlist"].head(1))[0]
        where = first["id"]
        if "zone" in first and not results.zones.are_blocks:
            where += f", in {first['zone']}"
        elif "near" in first:
            where += f", near {first['near']}"
        if results.summary("shortlist_summary")["rank_by"] == "scorecard":
            lead.append(f"By your scorecard, the best site is {where}.")
        elif forecast_verdict(results).level == UNKNOWN:
            lead.append(f"On an untested ranking, the top site is {where}.")
        else:
            lead.append(f"Stores of this kind tend to open at sites like {where}.")
    elif results.has_study:
        lead.append("No site meets the shortlist's constraints.")
    if priced in lists and ranks_by_revenue(results):
        best = rows(lists[priced].sort_values("net", ascending=False, kind="stable").head(1))[0]
        name = f"{best['id']} ({best['name']})" if "name" in best else f"site {best['id']}"
        among = "your candidates" if priced == "candidates" else "the shortlist"
        lead.append(
            f"Of {among}, {name} would add most: about "
            f"{money(best['net'], results.currency)} a year, net of sales taken from your stores."
        )
    elif priced in lists:
        lead.append("Location doesn't explain these sales, so no site is ranked by revenue.")
    elif not results.has_study:
        lead.append("No new site is ranked, as no candidates were given.")
        lead.append("This report tests how well your own stores' revenue can be predicted.")
    return lead


def _picks(results: Results, kind: str, sites: pd.DataFrame, count: int) -> dict[str, Any]:
    by_revenue = kind == priced_kind(results) and ranks_by_revenue(results)
    if kind == "candidates" and by_revenue:
        order = "By net gain: a year's sales, less those taken from your own stores."
    elif "score" not in sites:
        order = "In your own order: nothing here ranks them."
    elif results.summary("shortlist_summary")["rank_by"] == "scorecard":
        order = "By your own weights, not by what a store would earn."
    else:
        order = "By where such stores tend to open, not by what they earn."
    if kind == "shortlist" and (limits := results.summary("shortlist_summary"))["own_stores"]:
        order += f" Cells within {limits['spacing_m']:,.0f} m of your stores are passed over."
    picks = []
    for row, site in enumerate(rows(sites.head(count))):
        pick = {"row": row, "id": site["id"], "place": place(site), "why": reasons(site)}
        if by_revenue:
            pick["figure"] = f"{money(site['net'], results.currency)} net"
            sales = f"Sales {money(site['predicted'], results.currency)}, {interval(site, results)}"
            why = _earning_reasons(results, site) if kind == "candidates" else pick["why"][:1]
            pick["why"] = [sales, *why]
        picks.append(pick | {"lon": site["lon"], "lat": site["lat"], "doubt": _doubt(site)})
    return {"kind": kind, "title": KINDS[kind], "order": order, "of": len(sites), "sites": picks}


def _earning_reasons(results: Results, site: Row) -> list[str]:
    shap = results.table("revenue_candidate_shap")
    helps = shap["kind"].isin(["feature", "chain", "kriged"]) & (shap["shap"] > 0.01)
    terms = shap[helps & (shap["id"] == site["id"])].nlargest(2, "shap")["term"]
    return [f"Raised most by: {'; '.join(map(feature, terms))}"] if len(terms) else []


def _doubt(site: Row) -> str:
    if site.get("unlike_any_store"):
        return "unlike any of your stores"
    return "unlike other places" if site.get("unusual") else site.get("flags", "").split("; ")[0]


def _surprises(results: Results, stores: pd.DataFrame, count: int) -> list[dict[str, Any]]:
    """With no site to rank, the stores most worth a look."""
    lists = []
    for side, sign in {"below": -1, "above": 1}.items():
        odd = stores[sign * stores["surprise"] > 0]
        picks = [
            {
                "row": int(row),
                "id": site["id"],
                "place": place(site),
                "figure": money(site["revenue"], results.currency),
                "why": [
                    f"Expected {money(site['predicted'], results.currency)}, "
                    + interval(site, results)
                ],
                "doubt": site.get("performance", ""),
                "lon": site["lon"],
                "lat": site["lat"],
            }
            for row, site in zip(odd.index, rows(odd.head(count)), strict=False)
        ]
        title, order = f"Stores {side} expectation", "The furthest first."
        if picks:
            lists.append(
                {"kind": "stores", "title": title, "order": order, "of": len(odd), "sites": picks}
            )
    return lists

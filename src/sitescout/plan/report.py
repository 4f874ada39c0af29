"""Which results a city's report reads, and what its config leaves out."""

from typing import Any

from sitescout.config.project import City
from sitescout.plan.inputs import Plan

EACH_YEAR = (
    "features own rivals cells.parquet forecast.parquet study.json presence.csv metrics.csv "
    "importance.csv coefficients.csv rings.csv road_bands.csv zone_density.csv zone_gaps.csv "
    "radius_sensitivity.csv categories.csv"
)
STUDY = (
    "advice.csv verification.csv verification_zones.csv category_changes.csv change.parquet "
    "shortlist.csv infill.csv white_space.csv zone_scores.csv verdict.json "
    "backtest.csv backtest_own.csv gain_curves.csv gain_curves_own.csv openings.csv"
)
REVENUE = (
    "summary.json catchments.json stores.csv left_out.csv stages.csv chains.csv "
    "store_shap.parquet store_catchments.parquet"
)
DIAGNOSTICS = "correlation lasso_path lasso_alpha selection boruta tuning variogram importances"
CANDIDATES = (
    "candidates.csv transfers.csv portfolio.csv huff.json similar_stores.csv "
    "candidate_shap.parquet candidate_catchments.parquet"
)


def report_inputs(plan: Plan, name: str) -> dict[str, str]:
    """Paths by key: `shortlist`, `metrics_2022`, `revenue_stores`, `input_roads` and so on."""
    city, files = plan.cities[name], {"quality": "quality.csv"}

    def add(names: str, path: str, key: str) -> None:
        for file in names.split():
            files[key.format(file.partition(".")[0])] = path.format(file)

    if city.has_study:
        for year in city.years:
            add(EACH_YEAR, f"{year}/{{}}", f"{{}}_{year}")
        add(STUDY, "{}", "{}")
        files["shortlist_summary"] = "forecast/shortlist.json"
        if city.candidates:
            add("candidate_scores.csv", "{}", "{}")
    if city.has_revenue:
        add(REVENUE, "revenue/{}", "revenue_{}")
        add(DIAGNOSTICS, "revenue/diagnostics/{}.csv", "revenue_{}")
        if city.target or city.competitors:
            add("rivals", f"{city.years[-1]}/{{}}", f"{{}}_{city.years[-1]}")
        if city.candidates or city.has_study:
            add(CANDIDATES, "revenue/{}", "revenue_{}")
            files["portfolio_summary"] = "revenue/portfolio.json"
    given = [key for key in ("roads", "zones", "stores", "candidates") if getattr(city, key)]
    standard = {f"input_{key}": plan.standard(name, key) for key in ["boundary", *given]}
    return {key: f"results/{name}/{file}" for key, file in files.items()} | standard


def about(name: str, city: City) -> dict[str, Any]:
    """What every part of the report needs from the config."""
    return {
        "name": name,
        "title": city.title or name,
        "years": city.years,
        "synthetic": bool(city.generate),
        "has_boundary": bool(city.boundary),
        "block_cells": city.study.block_cells,
    }


def left_out(city: City) -> list[tuple[str, str]]:
    """Each part that the config doesn't allow, and why."""
    lacking = " and ".join(f"`{k}`" for k in ("boundary", "pois", "target") if not getattr(city, k))
    study, revenue = city.has_study, city.has_revenue
    parts = [
        (not study, "Shortlist, backtest and density study", f"They need {lacking}."),
        (
            study and not city.has_history,
            "Backtest, verification and change",
            "They need two or more `years`, each with its own snapshot of the target.",
        ),
        (study and not city.roads, "Road-buffer model", "It needs `roads`."),
        (study and not city.zones, "Named zones", "With no `zones`, square blocks stand in."),
        (
            study and not any(source.opened or source.varies for source in city.stores),
            "Backtest on your own openings",
            "It needs `stores` with `opened` dates.",
        ),
        (not revenue, "Revenue and catchments", "They need `stores` with a `revenue` column."),
        (
            revenue and not study and not city.candidates,
            "Revenue at new sites",
            "It needs `candidates`, or a shortlist.",
        ),
    ]
    return [(part, why) for applies, part, why in parts if applies]

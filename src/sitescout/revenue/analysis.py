"""From the table of stores to the stored model, its scores and its tables."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import norm
from threadpoolctl import threadpool_limits

from sitescout.config.revenue import Revenue
from sitescout.revenue.diagnostics import diagnostics
from sitescout.revenue.eligibility import (
    describe_left_out,
    require_enough,
    split_stores,
)
from sitescout.revenue.encoding import Encoding, addresses
from sitescout.revenue.explanation import breakdown
from sitescout.revenue.projection import StoredModel
from sitescout.revenue.scores import chain_table, held_out_scores, stage_table
from sitescout.revenue.training import MIN_STORES, MIN_STORES_FOR_TREES, Effort
from sitescout.revenue.validation import MIN_RECENT, HeldOut, validate
from sitescout.revenue.verdict import contest, verdict

# Standard deviations from expectation: about one store in a hundred, were errors normal.
FAR_OFF = 2.5
# A store this many times off expectation may well be a typing error.
SUSPECT_RATIO = 30


@dataclass(frozen=True)
class Analysis:
    stored: StoredModel
    summary: dict[str, Any]
    tables: dict[str, pd.DataFrame]
    shap: pd.DataFrame


@threadpool_limits.wrap(1)
def analyse(table: pd.DataFrame, settings: Revenue, *, year: int, threads: int = 1) -> Analysis:
    """`table` has `id`, `x_m`, `y_m`, the `revenue` of `year`, and features named `f_...`."""
    usable, left_out = split_stores(table, year=year, min_months=settings.min_months)
    require_enough(usable, left_out, addresses=len(set(addresses(usable))), minimum=MIN_STORES)
    encoding = Encoding.of(usable)
    stores, effort = encoding.encode(usable), Effort.of(len(usable), settings)
    recent_since = year - settings.recent_years
    is_recent = (usable["opened"].dt.year >= recent_since).to_numpy()
    validation = validate(stores, is_recent, effort, settings, threads=threads)

    first, training = validation.passes[0], validation.training
    result, terms = contest(stores, validation.passes), first.terms.to_numpy()
    used = "final" if result.is_won else "chain_mean"
    stored = StoredModel(
        encoding=encoding,
        model=training.stages[used],
        stores=stores,
        store_table=usable[["id", "name", "chain", "revenue"]],
        residuals=stores.log_revenue - first.by_stage[used].to_numpy(),
        kriged=terms[:, -1],
        importance=np.abs(terms[:, 2:-1]).mean(axis=0) * result.is_won,
        coverage=settings.coverage,
    )
    store_table = _store_table(usable, first, settings.coverage)
    tables = {
        "stores": store_table,
        "left_out": left_out,
        "outliers": store_table[store_table["performance"] != ""].sort_values("surprise"),
        "stages": stage_table(stores, validation, location_explains=result.is_won),
        "chains": chain_table(stores, first, list(encoding.chains.values())),
    } | diagnostics(stores, encoding.features, training, terms, settings)

    scores, recent = held_out_scores(stores, first, np.arange(len(stores))), None
    if validation.recent:
        recent = held_out_scores(stores, validation.recent, np.flatnonzero(is_recent))
        recent["opened_since"] = recent_since
    surface = training.stages.get("kriging", training.model).surface
    summary = {
        "location_explains": result.is_won,
        "verdict": verdict(result, scores, chains=len(encoding.chains)),
        **scores,
        **asdict(result),
        "folds": len(first.kept),
        "nominal_coverage": settings.coverage,
        "left_out": len(left_out),
        "chains": len(encoding.chains),
        "features": len(encoding.features),
        "simple_model": not effort.trees,
        "selector": settings.selector,
        "stability_threshold": settings.stability_threshold,
        "stages": training.kept if result.is_won else ["chain_mean"],
        "variogram": asdict(surface.variogram) if surface else None,
        "recent_openings": recent,
    }
    predicted = first.estimates["predicted"].to_numpy()
    shap = breakdown(usable["id"], stores, terms, predicted, encoding.features)
    return Analysis(stored, summary | {"notes": _notes(summary, tables)}, tables, shap)


def _store_table(usable: pd.DataFrame, held_out: HeldOut, coverage: float) -> pd.DataFrame:
    estimates = held_out.estimates
    log_ratio = np.log(usable["revenue"] / estimates["median"])
    # Each side has its own spread, as the errors are skewed.
    edge = estimates["high"].where(log_ratio > 0, estimates["low"])
    spread = np.abs(np.log(edge / estimates["median"])) / norm.ppf((1 + coverage) / 2)
    surprise = log_ratio / np.maximum(spread, 0.01)
    places = [name for name in ("name", "chain", "lon", "lat", "x_m", "y_m") if name in usable]
    return pd.concat([usable[["id", "revenue"]], estimates, usable[places]], axis=1).assign(
        chain_mean=np.exp(held_out.by_stage["chain_mean"]),
        kriged=held_out.terms.iloc[:, -1],
        surprise=surprise,
        performance=np.select(
            [surprise < -FAR_OFF, surprise > FAR_OFF], ["far below", "far above"], ""
        ),
        flags=usable["flags"],
    )


def _notes(summary: dict[str, Any], tables: dict[str, pd.DataFrame]) -> list[str]:
    notes, stores = [], tables["stores"]
    if summary["left_out"]:
        notes.append(f"Stores left out: {describe_left_out(tables['left_out'])}.")
    if summary["simple_model"]:
        notes.append(
            f"With under {MIN_STORES_FOR_TREES} stores the model is linear, and its intervals "
            "are widened."
        )
    suspects = stores["id"][
        np.abs(np.log(stores["revenue"] / stores["median"])) > np.log(SUSPECT_RATIO)
    ]
    if len(suspects):
        notes.append(
            f"Revenue is over {SUSPECT_RATIO} times off expectation at {len(suspects)} of the "
            f"stores ({', '.join(map(str, suspects[:5]))}). Check the figures: a wrong one "
            "distorts its chain's expected revenue."
        )
    if recent := summary["recent_openings"]:
        notes.append(
            f"Predicted from the older stores, {recent['coverage']:.0%} of the "
            f"{recent['stores']} opened since {recent['opened_since']} fell within their "
            f"{summary['nominal_coverage']:.0%} interval, and their total was put "
            f"{abs(recent['bias']):.0%} too {'high' if recent['bias'] > 0 else 'low'}."
        )
    else:
        notes.append(
            f"The model was not tried on recent openings, which takes `opened` dates for "
            f"{MIN_RECENT} recent stores, and {MIN_STORES} older ones. New stores are usually "
            "harder to predict than established ones."
        )
    return notes

"""The accuracy tables: stage by stage, and chain by chain."""

import numpy as np
import pandas as pd

from sitescout.revenue.encoding import Sites
from sitescout.revenue.validation import HeldOut, Validation
from sitescout.stats.metrics import r2, regression_metrics

STAGES = {
    "mean": "Mean of all stores",
    "chain_mean": "Chain mean",
    "linear": "Ridge regression",
    "forest": "Random forest",
    "boosting": "Gradient boosting",
    "average": "Average of forest and boosting",
    "blend": "Average of ridge, forest and boosting",
    "selection": "With feature selection",
    "tuning": "With a tuned forest",
    "kriging": "With kriged residuals",
    "final": "Final model",
}
_REFINEMENTS = ("selection", "tuning", "kriging")


def log_scores(stores: Sites, log_predicted: np.ndarray) -> dict[str, float]:
    """Accuracy on log revenue. Within chains, each chain's own mean scores 0."""
    actual = stores.log_revenue
    chain_mean = pd.Series(actual).groupby(stores.chain).transform("mean").to_numpy()
    metrics = regression_metrics(actual, log_predicted)
    return {
        "r2": metrics["r2"],
        "within_chain_r2": r2(actual - chain_mean, log_predicted - chain_mean),
        "rmse": metrics["rmse"],
        "median_error": float(np.median(np.abs(np.expm1(log_predicted - actual)))),
    }


def held_out_scores(stores: Sites, held_out: HeldOut, rows: np.ndarray) -> dict[str, float]:
    """The final model's accuracy, coverage and bias on some of the held-out stores."""
    stores, estimates = stores[rows], held_out.estimates.loc[rows]
    by_stage, revenue = held_out.by_stage.loc[rows], np.exp(stores.log_revenue)
    model = log_scores(stores, by_stage["final"].to_numpy())
    baseline = log_scores(stores, by_stage["chain_mean"].to_numpy())
    is_covered = (estimates["low"] <= revenue * (1 + 1e-9)) & (
        revenue <= estimates["high"] * (1 + 1e-9)
    )
    return {
        "stores": len(rows),
        **model,
        **{f"chain_mean_{name}": baseline[name] for name in ("r2", "rmse", "median_error")},
        "error_cut": 1 - model["rmse"] / baseline["rmse"] if baseline["rmse"] > 1e-9 else 0.0,
        "revenue_r2": r2(revenue, estimates["predicted"].to_numpy()),
        "coverage": float(is_covered.mean()),
        "bias": float(estimates["predicted"].sum() / revenue.sum() - 1),
        "interval_ratio": float((estimates["high"] / estimates["low"]).median()),
    }


def chain_table(stores: Sites, held_out: HeldOut, names: list[str]) -> pd.DataFrame:
    rows = [
        {"chain": name} | held_out_scores(stores, held_out, np.flatnonzero(stores.chain == code))
        for code, name in enumerate(names)
    ]
    table = pd.DataFrame(rows).drop(columns="within_chain_r2")
    return table.sort_values("stores", ascending=False, kind="stable")


def stage_table(stores: Sites, validation: Validation, *, location_explains: bool) -> pd.DataFrame:
    """Each stage on held-out stores, and whether the final model has it."""
    first, single, training = validation.passes[0], validation.single_split, validation.training
    kept = ["mean", *(training.kept if location_explains else ["chain_mean"]), "final"]
    rows = []
    for stage in first.by_stage:
        on_split = log_scores(stores[single.by_stage.index], single.by_stage[stage].to_numpy())
        if stage in kept:
            note = "baseline" if stage.endswith("mean") else "in the final model"
        elif stage in training.kept:
            note = "left out: the model as a whole does not reliably beat the chain mean"
        elif stage in _REFINEMENTS or training.kept == ["chain_mean"]:
            note = "left out: it did not help on the training folds"
        else:
            note = "left out: another model did better on the training folds"
        is_always_kept = stage in ("mean", "final")
        rows.append(
            {"stage": stage, "label": STAGES[stage]}
            | log_scores(stores, first.by_stage[stage].to_numpy())
            | {
                "single_split_r2": on_split["r2"],
                "single_split_rmse": on_split["rmse"],
                "training_rmse": training.inner_rmse.get(stage, stores.log_revenue.std()),
                "kept": stage in kept,
                "folds_kept": sum(is_always_kept or stage in fold for fold in first.kept),
                "note": note,
            }
        )
    table = pd.DataFrame(rows)
    table.insert(3, "r2_gain", table["r2"] - table.set_index("stage").at["chain_mean", "r2"])
    return table

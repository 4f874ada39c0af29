"""The tables behind the figures: correlations, selectors, tuning, variogram and importances.

They describe all stores together. No score is taken from them.
"""

from dataclasses import asdict, fields

import numpy as np
import pandas as pd

from sitescout.config.revenue import Revenue
from sitescout.revenue.encoding import Sites
from sitescout.revenue.learners import ForestShape, fit_trees
from sitescout.revenue.preparation import Design
from sitescout.revenue.selection import boruta, lasso, stability
from sitescout.revenue.training import Training

# The columns of each table, which it has even when its stage did not run.
COLUMNS = {
    "correlation": ["feature"],
    "lasso_path": ["alpha", "feature", "coefficient"],
    "lasso_alpha": ["alpha", "mse", "mse_se", "features", "chosen"],
    "selection": [
        "feature",
        "lasso_coefficient",
        "lasso",
        "stability_share",
        "stability",
        "boruta",
    ],
    "boruta": ["round", "feature", "importance"],
    "tuning": ["trial", *(field.name for field in fields(ForestShape)), "rmse", "best_rmse"],
    "variogram": ["pairs", "distance_m", "semivariance", "fitted"],
    "importances": ["feature", "impurity", "boosting_impurity", "shap"],
}


def diagnostics(
    stores: Sites, features: list[str], training: Training, terms: np.ndarray, settings: Revenue
) -> dict[str, pd.DataFrame]:
    design = training.model.preparation(stores)
    scaled = pd.DataFrame(design.features, columns=features)
    correlation = scaled.assign(log_revenue=stores.log_revenue).corr().fillna(0)
    tables = {name: pd.DataFrame(columns=columns) for name, columns in COLUMNS.items()}
    tables["correlation"] = correlation.reset_index(names="feature", allow_duplicates=True)
    if features:
        tables |= _selector_tables(design, stores.address, features, settings)
        tables["importances"] = _importances(design, features, terms, settings.seed)
    if training.trials:
        trials = pd.DataFrame(asdict(shape) | {"rmse": mse**0.5} for shape, mse in training.trials)
        trials = trials.assign(trial=trials.index + 1, best_rmse=trials["rmse"].cummin())
        tables["tuning"] = trials[COLUMNS["tuning"]]
    if (kriging := training.stages.get("kriging")) and (surface := kriging.surface):
        fitted = surface.variogram.semivariance(surface.sample["distance_m"].to_numpy())
        tables["variogram"] = surface.sample.assign(fitted=fitted)
    return tables


def _selector_tables(
    design: Design, address: np.ndarray, features: list[str], settings: Revenue
) -> dict[str, pd.DataFrame]:
    inputs = design.within_chain, design.excess
    fitted = lasso(*inputs, address, settings.seed)
    share = stability(*inputs, fitted, settings.seed)
    tested = boruta(*inputs, rounds=settings.boruta_rounds, seed=settings.seed)
    rounds = np.arange(len(tested.importance)) + 1
    alpha = {
        "alpha": fitted.alphas,
        "mse": fitted.errors.mean(axis=0),
        "mse_se": fitted.errors.std(axis=0, ddof=1) / len(fitted.errors) ** 0.5,
        "features": (fitted.path != 0).sum(axis=1),
        "chosen": np.arange(len(fitted.alphas)) == fitted.best,
    }
    selection = {
        "feature": features,
        "lasso_coefficient": fitted.path[fitted.best],
        "lasso": fitted.selected,
        "stability_share": share,
        "stability": share >= settings.stability_threshold,
        "boruta": tested.decision,
    }
    return {
        "lasso_path": _long(fitted.path, fitted.alphas, features, COLUMNS["lasso_path"]),
        "lasso_alpha": pd.DataFrame(alpha),
        "selection": pd.DataFrame(selection),
        "boruta": _long(tested.importance, rounds, features, COLUMNS["boruta"]),
    }


def _long(
    values: np.ndarray, rows: np.ndarray, features: list[str], names: list[str]
) -> pd.DataFrame:
    columns = np.repeat(rows, len(features)), features * len(rows), values.ravel()
    return pd.DataFrame(dict(zip(names, columns, strict=True))).dropna()


def _importances(design: Design, features: list[str], terms: np.ndarray, seed: int) -> pd.DataFrame:
    every = np.ones(len(features), bool)
    forest = fit_trees("forest", design, every, ForestShape(), seed)
    boosting = fit_trees("boosting", design, every, ForestShape(), seed)
    table = {
        "feature": ["chain", *features, "kriged"],
        "impurity": [*forest.importance(), 0],
        "boosting_impurity": [*boosting.importance(), 0],
        "shap": np.abs(terms[:, 1:]).mean(axis=0),
    }
    return pd.DataFrame(table).sort_values("shap", ascending=False, kind="stable")

"""Each site's expected revenue, broken down into terms that add up to it."""

import numpy as np
import pandas as pd
from scipy.special import exprel

from sitescout.revenue.encoding import Sites


def breakdown(
    ids: pd.Series, sites: Sites, terms: np.ndarray, predicted: np.ndarray, features: list[str]
) -> pd.DataFrame:
    """A row per site and term: `shap` adds up to log `predicted`, and `amount` to `predicted`.

    `terms` is what Model.explain gives. Amounts share out the distance from the base in
    proportion to the log terms (the log-mean Divisia method).
    """
    shap = np.column_stack([terms, np.log(predicted) - terms.sum(axis=1)])
    base = np.exp(shap[:, :1])
    amount = shap * base * exprel(shap[:, 1:].sum(axis=1, keepdims=True))
    amount[:, :1] = base
    names = ["base", "chain", *features, "kriged", "mean_correction"]
    kinds = [*names[:2], *["feature"] * len(features), *names[-2:]]
    values = np.pad(sites.values, ((0, 0), (2, 2)), constant_values=np.nan)
    return pd.DataFrame(
        {
            "id": ids.repeat(len(names)).reset_index(drop=True),
            "term": names * len(ids),
            "kind": kinds * len(ids),
            "value": values.ravel(),
            "shap": shap.ravel(),
            "amount": amount.ravel(),
        }
    )

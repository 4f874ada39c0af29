"""OLS coefficients with their tests, plain and allowing for spatial blocks."""

import numpy as np
import pandas as pd
from statsmodels.regression.linear_model import OLS

INTERCEPT = "(intercept)"


def ols_tests(
    features: pd.DataFrame, target: np.ndarray, block: np.ndarray
) -> tuple[pd.DataFrame, dict[str, float]]:
    """A row per term, and the F test of the whole model. Both are empty where no test exists.

    Neighbouring cells are near copies, so plain p-values are far too small; `p_block` treats each
    block as one cluster.
    """
    design = features.loc[:, _independent(features.to_numpy())]
    design.insert(0, INTERCEPT, 1.0, allow_duplicates=True)
    columns = ["feature", "ols", "standard_error", "p", "p_block"]
    if len(target) <= design.shape[1] or np.ptp(target) == 0:
        return pd.DataFrame(columns=columns), {}
    fit = OLS(target, design.to_numpy()).fit()
    p_block = np.ones(design.shape[1])
    if len(np.unique(block)) > 1:
        p_block = fit.get_robustcov_results("cluster", groups=block).pvalues
    values = [design.columns, fit.params, fit.bse, fit.pvalues, p_block]
    terms = pd.DataFrame(dict(zip(columns, values, strict=True)))
    if design.shape[1] == 1:
        return terms, {}
    return terms, {"f": fit.fvalue, "f_p": fit.f_pvalue, "r2": fit.rsquared}


def _independent(features: np.ndarray) -> np.ndarray:
    """The columns that are not a constant plus a mix of earlier ones."""
    kept, basis = np.zeros(features.shape[1], bool), np.empty((len(features), 0))
    for index, column in enumerate((features - features.mean(axis=0)).T):
        rest = column - basis @ (basis.T @ column)
        if np.linalg.norm(rest) > 1e-8 * np.linalg.norm(features[:, index]):
            kept[index] = True
            basis = np.column_stack([basis, rest / np.linalg.norm(rest)])
    return kept

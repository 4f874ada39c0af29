"""Predictions from models that did not train on the cell's spatial block."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd

from sitescout.features.cells import RADIUS_FACTORS, YearCells
from sitescout.stats.splits import assign_folds, out_of_fold
from sitescout.study.models import MODELS, Forest, fit_model, min_max


def block_predictions(
    cells: YearCells,
    kept: np.ndarray,
    scope: np.ndarray,
    forest: Forest,
    *,
    block_cells: int = 10,
    folds: int = 5,
    threads: int = 1,
) -> pd.DataFrame:
    """Target density per km² by each model, and by the forest at `half` and `double` the radii.

    Cells out of scope are NaN.
    """

    def predict(measure: str, model: str) -> np.ndarray:
        features = min_max(cells.features(measure))[scope][:, kept]
        target = cells.target_per_km2(measure)[scope]
        block = cells.blocks(block_cells, RADIUS_FACTORS[measure]).block[scope]
        if len(np.unique(block)) < 2:
            # A buffer within one block: hold out strips of it.
            block = np.arange(len(block)) * folds // len(block)

        def fold(train: np.ndarray, test: np.ndarray) -> np.ndarray:
            fitted = fit_model(model, features[train], target[train], forest, seed=0)
            return fitted.predict(features[test])

        return out_of_fold(fold, assign_folds(block, folds))

    wanted = {model: ("density", model) for model in MODELS}
    wanted |= {measure: (measure, "rf") for measure in RADIUS_FACTORS if measure != "density"}
    predicted = pd.DataFrame(np.nan, range(len(scope)), list(wanted))
    if scope.any():
        with ThreadPoolExecutor(threads) as pool:
            columns = list(pool.map(lambda pair: predict(*pair), wanted.values()))
        predicted.loc[scope] = np.column_stack(columns)
    return predicted

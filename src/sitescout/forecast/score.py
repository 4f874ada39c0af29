"""A score for every cell, from models that did not see its block."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from threadpoolctl import threadpool_limits

from sitescout.features.cells import TARGET, YearCells
from sitescout.forecast import flags
from sitescout.forecast.poisson import choose_penalty, fit_poisson
from sitescout.forecast.predictors import active_cells, nearby, predictors
from sitescout.forecast.reasons import strongest_reasons
from sitescout.stats.splits import assign_folds, fold_rows

RESAMPLES = 20
# With fewer past openings than this there is nothing to learn from them.
MIN_PAST_OPENINGS = 30


@dataclass(frozen=True)
class History:
    """An earlier year, and the stores that opened in each cell before the next snapshot."""

    cells: YearCells
    expected: np.ndarray
    openings: np.ndarray


# On matrices this small, the threads of BLAS and OpenMP only get in each other's way.
@threadpool_limits.wrap(1)
def score_cells(
    cells: YearCells,
    road_m: np.ndarray | None = None,
    history: Sequence[History] = (),
    *,
    block_cells: int = 10,
    folds: int = 5,
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """A row per cell, and a summary.

    `expected` is the number of stores that the cell's surroundings support. `score` is that
    number, adjusted by what past openings say about the stores already there.
    """
    values = predictors(cells, road_m)
    features, block = values.to_numpy(), cells.blocks(block_cells).block
    learns = sum(past.openings.sum() for past in history) >= MIN_PAST_OPENINGS
    expected, distance, lift = np.ones((3, len(block)))
    terms, resampled = np.zeros(features.shape), np.empty((RESAMPLES, len(block)))
    existing_terms = np.zeros((len(block), len(_EXISTING)))
    rng = np.random.default_rng(0)
    weights = rng.exponential(size=(RESAMPLES, block.max() + 1))[:, block]
    for train, test in fold_rows(assign_folds(block, folds)):
        known, stores = features[train], cells.stores[train]
        penalty = choose_penalty(known, stores, block[train])
        model = fit_poisson(known, stores, penalty)
        expected[test], terms[test] = model.predict(features[test]), model.terms(features[test])
        unclipped = (features - model.means) / model.spreads
        distance[test] = flags.distance_to_known(
            unclipped[train], unclipped[test], weight=model.predict(known)
        )
        # The Bayesian bootstrap, by block: the same fit had other parts of town weighed more.
        for draw, weight in enumerate(weights[:, train]):
            refit = fit_poisson(known, stores * weight, penalty, weight)
            resampled[draw, test] = refit.predict(features[test])
        if learns:
            lift[test], existing_terms[test] = _lift(cells, expected, history, block, train, test)
    score = expected * lift
    if learns:
        values = pd.concat([values, _existing(cells)], axis=1)
        terms = np.hstack([terms, existing_terms])
    table = pd.DataFrame(
        {
            "score": score,
            "expected": expected,
            "stores": cells.stores,
            **rank_range(score, resampled * lift),
            "white_space": flags.white_space(cells.grid, expected, cells.stores),
            "unusual": flags.unusual(distance, active_cells(cells)),
        }
    )
    reasons = strongest_reasons(pd.DataFrame(terms, columns=values.columns), values, cells, road_m)
    summary = {
        "features": list(dict.fromkeys(feature for feature, _ in values.columns)),
        "past_openings": int(sum(past.openings.sum() for past in history)),
        "learned_from_openings": bool(learns),
    }
    return pd.concat([table, reasons], axis=1), summary


def rank_range(score: np.ndarray, resampled: np.ndarray) -> dict[str, np.ndarray]:
    """Each cell's `rank` (1 is best), and the range that holds it in 80% of the resamples."""
    rank = rankdata(-score, "min").astype(int)
    best, worst = np.quantile(rankdata(-resampled, "min", axis=1), [0.1, 0.9], axis=0).round()
    return {
        "rank": rank,
        "rank_best": np.minimum(best, rank).astype(int),
        "rank_worst": np.maximum(worst, rank).astype(int),
    }


_EXISTING = ("count", "wide")


def _existing(cells: YearCells) -> pd.DataFrame:
    return pd.DataFrame({(TARGET, m): np.log1p(nearby(cells, m, TARGET)) for m in _EXISTING})


def _lift(
    cells: YearCells,
    expected: np.ndarray,
    history: Sequence[History],
    block: np.ndarray,
    train: np.ndarray,
    test: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The factor by which openings outran `expected` in cells like these, and its terms.

    Only here are existing stores a feature: the label is the openings that came after them.
    """

    def describe(year: YearCells, supported: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return np.column_stack([_existing(year).to_numpy()[rows], np.log(supported[rows])])

    features = np.vstack([describe(past.cells, past.expected, train) for past in history])
    openings = np.concatenate([past.openings[train] for past in history])
    exposure = np.concatenate([past.expected[train] for past in history])
    penalty = choose_penalty(features, openings, np.tile(block[train], len(history)), exposure)
    model = fit_poisson(features, openings, penalty, exposure)
    now = describe(cells, expected, test)
    usual_rate = max(openings.sum(), 0.5) / exposure.sum()
    return model.predict(now) / usual_rate, model.terms(now)[:, : len(_EXISTING)]

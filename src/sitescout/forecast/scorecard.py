"""A ranking by the user's own weights."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from sitescout.config.base import nearest_name
from sitescout.errors import InputError
from sitescout.features.cells import YearCells
from sitescout.forecast.predictors import predictors
from sitescout.forecast.reasons import strongest_reasons
from sitescout.forecast.score import RESAMPLES, rank_range

PREFIX = "scorecard_"


def check_weights(weights: Mapping[str, float], features: list[str]) -> None:
    for name in weights:
        if name not in features:
            advice = nearest_name(name, features)
            raise InputError(f"`forecast.weights`: '{name}' is no layer or category; {advice}")
    if not any(weights.values()):
        raise InputError("`forecast.weights`: every weight is 0")


def score_by_weights(
    cells: YearCells, road_m: np.ndarray | None, weights: Mapping[str, float]
) -> pd.DataFrame:
    """The weighted mean of each feature's percentile, from 0 to 1, with ranks and reasons.

    A category counts by its density within a cell's width. A negative weight prefers less. The
    rank's range is that under weights shaken by about a quarter.
    """
    values = predictors(cells, road_m, least_points=1)
    columns = {key[0]: key for key in values.columns if key[1] not in ("count", "wide")}
    check_weights(weights, list(columns))
    signed = np.array(list(weights.values()))
    values = values[[columns[name] for name in weights]]
    percentiles = (values * np.sign(signed)).rank(pct=True)
    shares = np.abs(signed) / np.abs(signed).sum()
    score = percentiles.to_numpy() @ shares
    shaken = shares * np.random.default_rng(0).lognormal(0, 0.25, (RESAMPLES, len(shares)))
    table = pd.DataFrame({"score": score, **rank_range(score, shaken @ percentiles.to_numpy().T)})
    reasons = strongest_reasons((percentiles - 0.5) * shares, values, cells, road_m)
    return pd.concat([table, reasons], axis=1).add_prefix(PREFIX)


def as_ranking(scores: pd.DataFrame) -> pd.DataFrame:
    """The same table, with the scorecard's columns in place of the forecast's."""
    own = scores.filter(regex=f"^{PREFIX}").rename(columns=lambda name: name.removeprefix(PREFIX))
    return scores.assign(**own)

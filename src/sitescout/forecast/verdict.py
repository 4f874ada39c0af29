"""Whether a ranking beat the best trivial rule on the user's own history, in plain words."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sitescout.forecast.backtest import FORECAST, HEADLINE_SHARE, Trial
from sitescout.forecast.capture import top_membership

BEATS, NO_BETTER, TOO_FEW = "beats", "no better", "too few"
MIN_OPENINGS = 30
# The top 5% of fewer cells is a handful, and one lucky corner would decide.
MIN_CELLS = 400
DRAWS = 2000
RULE_WORDS = {
    "target_density": "going where such stores are already dense",
    "target_in_cell": "counting such stores in the cell",
    "competitors_in_cell": "counting competitors in the cell",
    "all_pois": "counting all points of interest",
    "population": "going by population",
    "best_layer": "going by the best single layer",
}


def judge(trials: Sequence[Trial], subject: str, ranking: str = FORECAST) -> dict[str, Any]:
    """Pool the trials, which must not overlap in time, on the cells eligible for the shortlist.

    `subject` names the openings in the text. Whole blocks are resampled, since neighbouring
    openings come together, and every ranking meets the same resample.
    """
    if not trials:
        text = "Too few openings to judge: a backtest needs two years of data."
        return {"verdict": TOO_FEW, "text": text, "openings": 0}
    eligible = [trial.rankings.cell_sets["eligible"] for trial in trials]
    openings = sum(t.openings * among for t, among in zip(trials, eligible, strict=True))
    count, cells = int(np.sum(openings)), min(int(among.sum()) for among in eligible)
    period = f"from {trials[0].from_year} to {trials[-1].to_year}"
    if count < MIN_OPENINGS or cells < MIN_CELLS:
        small = ", and the area is too small" if cells < MIN_CELLS else ""
        text = (
            f"Too few openings to judge{small}: {count:,} {subject} opened in {cells:,} eligible "
            f"cells {period}, where a verdict needs {MIN_OPENINGS} in {MIN_CELLS}. Treat the "
            "ranking as untested."
        )
        return {"verdict": TOO_FEW, "text": text, "openings": count, "too_small": bool(small)}

    rules = [r for r in trials[0].rankings.trivial if all(r in t.rankings.scores for t in trials)]
    block = trials[0].rankings.block
    caught = np.array([np.bincount(block, _caught(trials, name)) for name in [ranking, *rules]])
    blocks = caught.shape[1]
    draws = np.random.default_rng(0).multinomial(blocks, np.full(blocks, 1 / blocks), DRAWS)
    resampled = draws @ caught.T / np.maximum(draws @ np.bincount(block, openings), 1)[:, None]
    low, high = np.quantile(resampled[:, :1] - resampled[:, 1:], [0.025, 0.975], axis=0)
    ours, *theirs = caught.sum(axis=1) / count
    best = int(np.argmax(theirs))
    verdict = BEATS if (low > 0).all() else NO_BETTER
    if verdict == BEATS:
        opening = "beats every simple rule"
    else:
        opening = "is no better than a simple rule" + (", and did worse" if high[best] < 0 else "")
    text = (
        f"The {ranking} {opening}. Its top {HEADLINE_SHARE:.0%} of eligible cells held {ours:.0%} "
        f"of the {count:,} {subject} that opened there {period}, against {theirs[best]:.0%} for "
        f"{RULE_WORDS[rules[best]]} (95% interval of the difference: {100 * low[best]:+.0f} to "
        f"{100 * high[best]:+.0f} points) and {HEADLINE_SHARE:.0%} by chance."
    )
    return {
        "verdict": verdict,
        "text": text,
        "openings": count,
        "top_5": ours,
        "best_rule": rules[best],
        "best_rule_top_5": theirs[best],
        "difference_low": low[best],
        "difference_high": high[best],
    }


def _caught(trials: Sequence[Trial], ranking: str) -> np.ndarray:
    """The openings in each cell that the ranking had in its top."""
    caught = np.zeros(len(trials[0].openings))
    for trial in trials:
        among = trial.rankings.cell_sets["eligible"]
        in_top = top_membership(trial.rankings.scores[ranking][among], HEADLINE_SHARE)
        caught[among] += in_top * trial.openings[among]
    return caught

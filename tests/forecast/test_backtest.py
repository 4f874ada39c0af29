import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitescout.forecast.backtest import Rankings, Trial, backtest_tables
from sitescout.forecast.capture import capture
from sitescout.forecast.openings import own_events
from sitescout.forecast.verdict import BEATS, NO_BETTER, TOO_FEW, judge


@given(
    st.lists(st.tuples(st.integers(0, 2), st.integers(0, 3)), min_size=5, max_size=5),
    st.integers(1, 5),
)
def test_capture_is_the_mean_over_all_ways_to_break_ties(cells, top):
    score, openings = np.array(cells).T
    caught = [
        openings[sorted(order, key=lambda cell: -score[cell])[:top]].sum()
        for order in itertools.permutations(range(5))
    ]
    assert capture(score, openings, top / 5) == pytest.approx(
        np.mean(caught) / (openings.sum() or 1)
    )


def trial(our_noise, rule_noise, openings=400, cells=2000, seed=0, eligible=None):
    rng = np.random.default_rng(seed)
    truth = rng.normal(0, 1.3, cells)
    scores = {
        "forecast": truth + rng.normal(0, our_noise, cells),
        "paper_gap": truth,
        "all_pois": truth + rng.normal(0, rule_noise, cells),
        "population": rng.random(cells),
    }
    sets = {"eligible": np.ones(cells, bool) if eligible is None else eligible}
    opened = rng.multinomial(openings, np.exp(truth) / np.exp(truth).sum())
    return Trial(2020, 2022, Rankings(scores, {}, sets, np.arange(cells) // 40), opened)


def test_all_three_verdicts():
    better, worse = judge([trial(0.1, 3)], "cafés"), judge([trial(3, 0.1)], "cafés")
    assert (better["verdict"], better["best_rule"]) == (BEATS, "all_pois")
    assert worse["verdict"] == NO_BETTER
    assert "did worse" in worse["text"]
    assert judge([trial(0.1, 3, openings=29)], "cafés")["verdict"] == TOO_FEW
    assert "too small" in judge([trial(0.1, 3, cells=300)], "cafés")["text"]
    assert judge([], "cafés")["verdict"] == TOO_FEW


def test_equally_good_rankings_seldom_win():
    verdicts = [judge([trial(1, 1, seed=seed)], "cafés")["verdict"] for seed in range(60)]
    assert verdicts.count(BEATS) <= 4


def test_only_eligible_cells_count_and_none_is_no_error():
    half = trial(0.1, 3, eligible=np.arange(2000) < 1000)
    assert judge([half], "cafés")["openings"] == half.openings[:1000].sum()
    none = trial(0.1, 3, eligible=np.zeros(2000, bool))
    assert judge([none], "cafés")["verdict"] == TOO_FEW
    assert not backtest_tables([none])[0].isna().any(axis=None)


def test_gain_curves_rise_to_one_through_the_top_shares():
    table, curves = backtest_tables([trial(0.1, 3)])
    curve = curves[curves.ranking == "forecast"].set_index("top_percent").captured
    assert curve.is_monotonic_increasing
    assert curve[100] == pytest.approx(1)
    assert table.loc[0, ["top_1", "top_5", "top_10"]].tolist() == curve[[1, 5, 10]].tolist()


def test_dates_tell_a_move_next_door_that_matching_would_miss():
    stores = pd.DataFrame(
        {
            "name": ["old", "moved", "later"],
            "x_m": [0.0, 20, 900],
            "y_m": 0.0,
            "opened": pd.to_datetime(["2020-12-31", "2021-01-01", "2023-01-01"]),
            "closed": pd.to_datetime(["2021-01-01", None, None]),
        }
    )
    events = own_events(stores, stores, 2020, 2022, 100)
    assert events[["event", "name"]].to_numpy().tolist() == [["opened", "moved"], ["closed", "old"]]

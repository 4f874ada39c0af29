import numpy as np
import pytest
import statsmodels.api as sm

from sitescout.errors import InputError
from sitescout.forecast.capture import capture
from sitescout.forecast.poisson import fit_poisson
from sitescout.forecast.score import History, score_cells
from sitescout.forecast.scorecard import score_by_weights
from sitescout.stats.splits import assign_folds
from tests import towns


@pytest.fixture(scope="module")
def cells():
    return towns.as_cells(towns.town())


@pytest.fixture(scope="module")
def scores(cells):
    return score_cells(cells)[0]


def test_an_unpenalised_fit_is_statsmodels_glm():
    rng = np.random.default_rng(0)
    features, exposure = rng.normal(size=(400, 3)), rng.uniform(0.5, 2, 400)
    counts = rng.poisson(exposure * np.exp(features @ [0.5, -0.3, 0]))
    glm = sm.GLM(counts, sm.add_constant(features), sm.families.Poisson(), exposure=exposure).fit()
    ours = fit_poisson(features, counts, 1e-9, exposure).predict(features) * exposure
    np.testing.assert_allclose(ours, glm.fittedvalues, rtol=1e-4)


def test_the_planted_feature_drives_scores_and_reasons(cells, scores):
    assert scores.expected.sum() == pytest.approx(cells.stores.sum(), rel=0.1)
    assert np.corrcoef(scores.score, cells.measures["near", "offices"])[0, 1] > 0.95
    assert scores.nsmallest(20, "rank").reason_1.str.contains("offices").all()
    assert (scores.rank_best <= scores["rank"]).all()
    assert (scores["rank"] <= scores.rank_worst).all()


def test_a_score_ignores_the_stores_of_its_own_block(cells, scores):
    held_out = assign_folds(cells.blocks(10).block, 5) == 0
    changed = towns.as_cells(towns.town())
    changed.measures.loc[held_out, [c for c in changed.measures if c[1] == "target"]] *= 3
    after = score_cells(changed)[0]
    assert after.score[held_out].equals(scores.score[held_out])
    assert after.score[~held_out].sum() > 1.2 * scores.score[~held_out].sum()


def test_a_category_of_a_few_points_changes_nothing(scores):
    points = towns.town()
    table, summary = score_cells(towns.as_cells(points | {"rare": points["cafe"][:29]}))
    assert "rare" not in summary["features"]
    assert table.equals(scores)


def test_past_openings_teach_that_a_chain_avoids_its_own_cells():
    cells, rng = towns.as_cells(towns.town(cafes=400)), np.random.default_rng(0)
    plain = score_cells(cells)[0]
    past, future = rng.poisson(plain.expected * (cells.stores == 0), (2, len(plain)))
    taught, summary = score_cells(cells, history=[History(cells, plain.expected.to_numpy(), past)])
    assert summary["learned_from_openings"]
    assert taught.expected.equals(plain.expected)
    found = [capture(table.score.to_numpy(), future, 0.05) for table in (plain, taught)]
    assert found[1] > found[0] + 0.1


def test_a_district_stripped_of_its_stores_is_white_space(cells, scores):
    points, centre_m = towns.town(), cells.grid.centres_m[scores.expected.argmax()]
    points["cafe"] = points["cafe"][np.hypot(*(points["cafe"] - centre_m).T) > 900]
    stripped = score_cells(towns.as_cells(points))[0]
    assert stripped.white_space[scores.expected.argmax()]
    assert not scores.white_space[scores.expected.argmax()]
    assert scores.white_space.mean() < 0.06


def test_a_cell_like_no_other_is_flagged(cells, scores):
    points, cell = towns.town(), len(cells.grid) // 2 + 10
    points["benches"] = np.vstack(
        [points["benches"], np.tile(cells.grid.centres_m[cell], (900, 1))]
    )
    assert score_cells(towns.as_cells(points))[0].unusual[cell]
    assert scores.unusual.mean() < 0.02


@pytest.mark.parametrize("others", [{}, {"rare": np.array([[50.0, 50]])}])
def test_one_store_and_no_usable_feature_still_give_finite_scores(others):
    table, _ = score_cells(towns.as_cells({"cafe": np.array([[6000.0, 6000]])} | others))
    assert np.isfinite(table.score).all()
    assert (table.reason_1 == "").all()


def test_a_scorecard_is_a_weighted_mean_of_percentiles(cells):
    table = score_by_weights(cells, None, {"offices": 3, "shops": -1})
    offices, shops = (cells.measures["near", name] for name in ("offices", "shops"))
    expected = 0.75 * offices.rank(pct=True) + 0.25 * (-shops).rank(pct=True)
    np.testing.assert_allclose(table.scorecard_score, expected)
    best = table.iloc[table.scorecard_score.argmax()]
    assert best.scorecard_reason_1.startswith("many offices")
    assert best.scorecard_reason_2.startswith("few shops")
    with pytest.raises(InputError, match="did you mean 'offices'"):
        score_by_weights(cells, None, {"ofices": 1})

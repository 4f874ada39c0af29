import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitescout.stats.linear import fit_gd, fit_ols
from sitescout.study.inference import ols_tests


def test_ols_and_gd_agree_with_nist_on_longley(shared_data):
    lines = (shared_data / "oracles" / "nist_strd" / "Longley.dat").read_text().splitlines()
    certified = np.array([line.split()[1:] for line in lines[30:37]], float)
    data = np.loadtxt(lines[60:76])
    for fit in (fit_ols, fit_gd):
        model = fit(data[:, 1:], data[:, 0])
        np.testing.assert_allclose([model.intercept, *model.coefficients], certified[:, 0], 1e-6)
    terms, whole = ols_tests(pd.DataFrame(data[:, 1:]), data[:, 0], np.arange(16))
    np.testing.assert_allclose(terms[["ols", "standard_error"]], certified, rtol=1e-6)
    assert whole["f"] == pytest.approx(330.285339234588)


@given(st.integers(0, 999), st.integers(1, 12), st.floats(0.05, 1))
def test_gd_converges_to_ols_even_with_repeated_and_constant_features(seed, count, own_part):
    rng = np.random.default_rng(seed)
    features = rng.normal(size=(80, 1)) + own_part * rng.normal(size=(80, count))
    target = features @ rng.normal(size=count) + rng.normal(size=80)
    features = np.column_stack([features, features[:, 0], np.full(80, 0.1)])
    gd, ols = fit_gd(features, target), fit_ols(features, target)
    np.testing.assert_allclose(gd.coefficients, ols.coefficients, atol=1e-6)
    design = np.column_stack([np.ones(80), features[:, :count]])
    np.testing.assert_allclose(
        gd.predict(features), design @ np.linalg.lstsq(design, target)[0], atol=1e-6
    )


def test_block_p_values_are_not_fooled_by_copied_rows():
    rng, plain, clustered = np.random.default_rng(0), [], []
    block = np.repeat(np.arange(40), 25)
    for _ in range(40):
        features = pd.DataFrame({"idle": rng.normal(size=40)[block], "flat": 1.0})
        terms, _ = ols_tests(features, rng.normal(size=40)[block], block)
        plain.append(terms.p[1] < 0.05)
        clustered.append(terms.p_block[1] < 0.05)
    assert terms.feature.tolist() == ["(intercept)", "idle"]
    assert np.mean(plain) > 0.5
    assert np.mean(clustered) <= 0.15

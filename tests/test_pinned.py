"""Every family and shape against what it gave before. `tests/pinned` says how to change that."""

import numpy as np
import pytest
from scipy.special import beta, expit

from . import pinned

FITS, SENTENCES = pinned.read("fits"), pinned.read("sentences")


@pytest.fixture(scope="module")
def released():
    return pinned.released_models()


@pytest.mark.parametrize("case", pinned.CASES)
def test_a_fit_gives_the_pinned_estimates_intervals_benefits_and_scores(case):
    found = pinned.fitted(case)
    # A network's valley is so flat that the processor's rounding decides where its climb ends.
    tolerance = 0.03 if pinned.CASES[case].get("model") == "neural" else 2e-4
    unit = 90 if pinned.CASES[case]["family"] == "normal" else 1
    assert found.keys() == FITS[case].keys()
    for name, expected in FITS[case].items():
        np.testing.assert_allclose(found[name], expected, atol=tolerance * unit, err_msg=name)


@pytest.mark.parametrize("case", SENTENCES)
def test_a_version_1_model_gives_the_numbers_that_it_was_released_with(released, case):
    """Never make the archive again: it stands for what users have stored."""
    fit, expected = released[case]
    found = pinned.numbers(fit)
    for name, values in expected.items():
        # The archive's Kumaraswamy means hold the error of JAX 0.10's log-Beta, up to 1e-6.
        is_a_mean = name.startswith(("predict", "score", "benefit", "range"))
        atol = 1e-6 if is_a_mean and case.startswith("kumaraswamy") else 1e-9
        np.testing.assert_allclose(found[name], values, rtol=1e-7, atol=atol, err_msg=name)


@pytest.mark.parametrize("shape", pinned.SHAPES)
def test_a_version_1_kumaraswamy_mean_is_scipys(released, shape):
    fit = released[f"kumaraswamy {shape}"][0]
    patients = pinned.PATIENTS[:3]
    log_odds, log_a = fit.joint.regression.eta(fit.read(patients).x)
    a = np.exp(log_a)
    b = np.log(0.5) / np.log1p(-(expit(log_odds) ** a))
    np.testing.assert_allclose(fit.predict(patients).estimate, b * beta(1 + 1 / a, b), rtol=1e-11)


@pytest.mark.parametrize("case", SENTENCES)
def test_a_patient_is_told_the_pinned_sentences(released, case):
    assert pinned.sentences(released[case][0]) == SENTENCES[case]

"""Every family and shape against what it gave before. `tests/pinned` says how to change that."""

import numpy as np
import pytest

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
        np.testing.assert_allclose(found[name], values, rtol=1e-7, atol=1e-9, err_msg=name)


@pytest.mark.parametrize("case", SENTENCES)
def test_a_patient_is_told_the_pinned_sentences(released, case):
    assert pinned.sentences(released[case][0]) == SENTENCES[case]

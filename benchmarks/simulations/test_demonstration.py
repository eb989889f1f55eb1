"""The Patient page does not validate the demonstration's model, which is the same for everyone."""

from pages.shared.visit import opening_model


def test_the_demonstration_passes_validation():
    analysis = opening_model().analysis
    assert analysis and analysis.findings() == ((), ())

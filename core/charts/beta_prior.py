"""The Beta prior's explorer, written on a worksheet for any α and β."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..arrays import thinned
from ..bounded import explorer, transforms
from ..bounded.explorer import Data
from ..bounded.prior_line import Groups, PriorLine, PriorLines
from ..sentences.answers import Said
from ..worksheet.blanks import blanks
from ..worksheet.steps import Worksheet
from . import theme
from .bounded import MOST_POINTS
from .explorable import (
    Axis,
    Explorable,
    HeatMap,
    Mark,
    Plot,
    Slider,
    exact_answer,
    given_or,
    guide,
    line,
    slider_end,
)

_NAMES = ("α", "β", "mean", "strength")
_MOST = 1e6
_CELLS = 30


class BetaPrior:
    def __init__(self, data: Data) -> None:
        self.data = data
        self.lines = PriorLines(data)

    def explorable(self) -> Explorable:
        sheet = Worksheet()
        fitted = self._line({name: blanks(sheet, name) for name in _NAMES})
        return Explorable(
            self._sliders(fitted.alpha, fitted.beta),
            self._sentences(sheet, fitted),
            figures=[self._maps(sheet), self._plots(fitted)],
            reset="Estimate from the data",
        )

    def pulled_in(self, chosen: Mapping[str, float]) -> float:
        """Row by row. A large cohort's browser knows it only to within a group of rows."""
        fitted = self._line({name: chosen.get(name, np.nan) for name in _NAMES})
        return float(fitted.pulled_in(Groups.of_each(self.data.centred))[0])

    def _line(self, given: Mapping[str, Any]) -> PriorLine:
        """From α and β; or else from the mean and strength; or else from the data."""
        from_mean = transforms.from_mean_and_strength(given["mean"], given["strength"])
        ways = zip((given["α"], given["β"]), from_mean, self.lines.estimated, strict=True)
        alpha, beta = (
            np.maximum(given_or(first, given_or(second, third)), self.lines.least)
            for first, second, third in ways
        )
        return self.lines.at(alpha, beta)

    def _sliders(self, alpha: Any, beta: Any) -> list[Slider]:
        limits = self.lines.least, max(_MOST, sum(self.lines.estimated))
        refusal = f"Type a number from {np.format_float_positional(limits[0])} to {limits[1]:.0f}."
        strength = alpha + beta
        return [
            Slider("α", "α", alpha, 5, limits, refusal, "parameters"),
            Slider("β", "β", beta, 5, limits, refusal, "parameters"),
            Slider(
                "mean",
                _titled("Mean", "α / (α + β)"),
                alpha / strength,
                high=1,
                limits=(1e-15, 1 - 1e-15),
                refusal="Type a number above 0 and below 1.",
                group="moments",
                grows=False,
            ),
            Slider(
                "strength", _titled("Strength", "α + β"), strength, 10, limits, refusal, "moments"
            ),
        ]

    def _sentences(self, sheet: Worksheet, fitted: PriorLine) -> list[Said]:
        x = self.data.centred
        low, high = self.data.bounds
        ends = transforms.regularise(transforms.UNIT, fitted.alpha, fitted.beta)
        extremes = fitted.raw(np.array([x.min(), x.max()]))
        digits = 3 + int(np.ceil(np.log10(max(abs(low), abs(high), high - low) / (high - low))))
        exact = exact_answer(sheet)
        fewest, most = (given_or(exact, count) for count in fitted.pulled_in(Groups.few(x)))

        def mapping() -> str:
            return (
                f"With α = {fitted.alpha:.4g} and β = {fitted.beta:.4g}, "
                f"the bounds map to {ends[0]:.3f} and {ends[1]:.3f}."
            )

        def predicting() -> str:
            count = f"{most:,.0f}" if fewest == most else f"{fewest:,.0f} to {most:,.0f}"
            return (
                f"A fitted line predicts {extremes.min(axis=0):.{digits}g} "
                f"to {extremes.max(axis=0):.{digits}g}; "
                f"{count} prediction{'' if most == 1 else 's'} had to be pulled in."
            )

        return [Said.in_every_case(sheet, sentence) for sentence in (mapping, predicting)]

    def _maps(self, sheet: Worksheet) -> list[HeatMap]:
        middles = (np.arange(_CELLS) + 0.5) / _CELLS
        alphas = slider_end(sheet, "α") * middles[:, None]
        betas = slider_end(sheet, "β") * middles
        return [
            HeatMap(
                f"Where the {side} bound, {end:.12g}, goes",
                "α",
                "β",
                transforms.regularise(end, alphas, betas, self.data.bounds),
                "Regularised value",
                "Your α and β: drag it",
            )
            for side, end in zip(("lower", "upper"), self.data.bounds, strict=True)
        ]

    def _plots(self, fitted: PriorLine) -> list[Plot]:
        """The prior over the data, the map to the regularised value, and the way back."""
        data = self.data
        bounds = data.bounds
        prior = fitted.alpha, fitted.beta, bounds
        across = Axis(data.name, *bounds)
        heights, edges = np.histogram(data.y, bins=20, range=bounds, density=True)
        y = transforms.from_unit(np.linspace(0.005, 0.995, 100), bounds)
        density = explorer.prior_density(y, *prior)
        shown = thinned(len(data.y), MOST_POINTS)
        raw = fitted.raw(data.centred[shown])
        reach = np.hstack([raw, bounds])
        return [
            Plot(
                "The prior and the data",
                across,
                Axis("Density", 0, 1.05 * np.maximum(density.max(axis=0), heights.max())),
                [Mark("bars", edges, heights, "Data", theme.BLUE), line(y, density, "Prior", 1)],
            ),
            Plot(
                "The regularised value",
                across,
                Axis("Regularised (0 to 1)", *transforms.UNIT),
                [
                    guide(bounds, transforms.UNIT, "With no prior"),
                    line(bounds, transforms.regularise(bounds, *prior), "With this one"),
                ],
            ),
            Plot(
                "Back on the original scale",
                across,
                Axis("Mapped back", reach.min(axis=0), reach.max(axis=0)),
                [
                    line(y, explorer.round_trip(y, *prior), "The round trip", 2),
                    Mark(
                        "dots", data.y[shown], raw, "A fitted line, not yet pulled in", theme.BLUE
                    ),
                ],
                "The round trip is exact, so it says nothing of how well a model predicts.",
            ),
        ]


def _titled(name: str, formula: str) -> str:
    """On a phone it wraps before the formula, and not within it."""
    return f"{name}, " + formula.replace(" ", "\N{NO-BREAK SPACE}")

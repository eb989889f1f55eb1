"""A prediction with blanks in it, which `predictions.js` fills for each patient."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Self

from ...arrays import Array
from ...engine.regression import Regression
from ...intervals import RANGE_LEVEL, Interval, Range
from ...outcomes.ranges import Predictive
from ...posterior.estimate import Estimate
from ...posterior.joint_model import JointModel
from ...posterior.uncertainty import DeltaMethod, Transform, Uncertain
from ...worksheet.steps import CannotBeWritten
from .regressions import with_tabulated_quantiles

type Wanted = Callable[..., Any]
"""Makes the blanks for a part of a prediction, from its name and the sizes of any more axes."""
type Ask = Callable[[Regression, str], Wanted]
"""For a regression and a side: "own", or "control" for the same patient under the control."""


class BlankPrediction:
    """As a `Prediction`, for one patient at one treatment."""

    def __init__(self, joint: JointModel, ask: Ask, has_control: bool) -> None:
        self._joint = joint
        self._ask = ask
        self._control_side = "control" if has_control else "own"

    @cached_property
    def estimate(self) -> Estimate:
        return self._estimate("own")

    @cached_property
    def control(self) -> Estimate:
        return self._estimate(self._control_side)

    @property
    def fitted_value(self) -> Array:
        return self._fitted("own")

    @property
    def fitted_control(self) -> Array:
        return self._fitted(self._control_side)

    def range(self) -> Range | None:
        """None, too, where it takes more than arithmetic and tables, as a count's does."""
        regression = self._joint.scatter or self._joint.regression
        if not regression.outcome.has_range:
            return None
        wanted = self._ask(regression, "own")
        linked = self._linked(regression, "own")
        predictive = Predictive(
            eta=wanted("eta", len(regression.model.spans)).reshape(-1, 1),
            linked=linked.centre[:, 0],
            variance=(linked.variance + wanted("scatter"))[:, 0],
            slope=wanted("slope").ravel(),
            range_factor=regression.range_factor,
        )
        try:
            ends = with_tabulated_quantiles(regression).range(predictive, RANGE_LEVEL)
        except CannotBeWritten:
            return None
        return ends.map(lambda end: end.reshape(1, 1, 1))

    def _fitted(self, side: str) -> Array:
        regression = self._joint.regression
        return regression.outcome.unlink(self._ask(regression, side)("fitted"))

    def _estimate(self, side: str) -> Estimate:
        regression = self._joint.regression
        return Estimate(regression.outcome, self._linked(regression, side), regression.bayesian)

    def _linked(self, regression: Regression, side: str) -> Uncertain:
        wanted = self._ask(regression, side)
        if regression.sampling:
            return _SummedUp(wanted)
        roots = [regression.root, *(one.regression.root for one in self._joint.measurements)]
        return DeltaMethod(
            centre=wanted("fitted"),
            errors=wanted("errors", sum(root.shape[1] for root in roots)),
            contrast_errors=wanted("contrastErrors", regression.contrast_root.shape[1]),
        )


class _SummedUp(Uncertain):
    """Draws, which are too many for a worksheet. The browser gives their summaries."""

    _wanted: Wanted
    _interval: str

    def __init__(self, wanted: Wanted, interval: str = "interval") -> None:
        ends = wanted(interval, 3)
        super().__init__(ends[..., 0], errors=ends[..., 1:] - ends[..., :1])
        vars(self)["_wanted"] = wanted

    def treatments(self, chosen: slice) -> Self:
        return self

    def minus(self, other: Uncertain) -> Self:
        """The only one that is known already is the typical patient's."""
        is_blank = isinstance(other, _SummedUp)
        return type(self)(self._wanted, "lessControl" if is_blank else "lessTypical")

    @property
    def variance(self) -> Array:
        return self._wanted("variance")

    def interval(self) -> Interval:
        lower, upper = (self.centre + self.errors[..., side] for side in (0, 1))
        return Interval(self.centre, lower, upper)

    def mean_of(self, transform: Transform) -> Array:
        return self._wanted("mean")

    def limits_of_difference(self, other: Self, transform: Transform) -> tuple[Array, Array]:
        limits = self._wanted("benefit", 2)
        return limits[..., 0], limits[..., 1]

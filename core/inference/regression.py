"""One fitted link: a column given some others."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from msgspec import Struct, structs
from scipy.special import ndtri, stdtrit

from ..arrays import Array, independent_rng, thinned
from ..errors import DataError
from ..models.functions import Basis, Block, Function, Network
from ..models.priors import SPARING, WEAK, Prior
from ..models.shapes import SHAPES, Auto, Linear, Shape
from ..models.variables import Response, Variable
from ..parallel import serial_blas
from ..progress import Progress, silent
from . import existence, nuts
from .newton import Peak, maximise
from .objective import Model, Objective
from .settings import Settings
from .smoothing import Group, scale_uncertainty

MOST_PARAMETERS = 2500
_MOST_PAIRS = 6
_LAYOUT_ROWS = 20_000


class Regression(Struct, frozen=True):
    response: Response
    inputs: tuple[int, ...]
    """Which of the study's variables it reads."""
    function: Function
    theta: np.ndarray
    root: np.ndarray
    """The parameters' covariance is root @ root.T."""
    bayesian: bool
    sampling: nuts.Sampling | None
    presence: tuple[float, ...]
    """For each of the function's blocks, the posterior chance that it is there at all."""
    rows: int
    log_likelihood: float
    degrees_of_freedom: float
    stretch: float
    """How much wider new patients' scores spread than those that the fit was drawn towards."""
    losses: tuple[float, ...]
    converged: bool

    @property
    def model(self) -> Model:
        return Model(self.response.likelihood, self.function)

    def draws(self, count: int, rng: np.random.Generator) -> Array:
        """Joint draws of the parameters, a row each."""
        if self.sampling:
            return rng.choice(self.sampling.draws, count, replace=count > len(self.sampling.draws))
        return self.theta + rng.normal(size=(count, len(self.theta))) @ self.root.T


@dataclass(frozen=True)
class Task:
    """The rows for one regression. `x` holds its inputs only, and `y` is in the user's units."""

    response: Response
    inputs: tuple[int, ...]
    variables: Sequence[Variable]
    x: Array
    y: Array
    weights: Array
    protected: Collection[int] = ()
    """Inputs that `auto` does not doubt: the treatment, and whatever it went with."""
    redundant: bool = False
    """Whether `auto` should expect some inputs to add nothing."""


def regress(task: Task, settings: Settings, progress: Progress = silent) -> Regression:
    with serial_blas():
        return _regress(task, settings, progress)


def _regress(task: Task, settings: Settings, progress: Progress) -> Regression:
    penalised = settings.method != "mle"
    # A score says more about a curve than a yes or a no does.
    evidence = task.weights.sum() * (1 if task.response.classes else 8)
    shape = (Linear if too_few_for_curves(task.response, task.weights) else SHAPES[settings.model])(
        evidence, len(task.x), penalised, settings.degree, settings.hidden
    )
    objective = _objective(task, shape, _pairs(task, shape))
    if not penalised:
        existence.check_identified(objective, task.variables)
    groups = _groups(task, shape, objective.model)
    peak = _peak(objective, groups, penalised, settings.seed)
    covariance, presence = peak.covariance, np.ones(len(groups))
    learned = [index for index, group in enumerate(groups) if group.prior.spread]
    if not penalised:
        existence.check_finite(objective, peak, task.variables)
    elif peak.converged:
        added, presence[learned] = scale_uncertainty(
            [groups[index] for index in learned], peak.precision, peak.theta, covariance
        )
        covariance = covariance + added
    freedom, stretch = float(len(peak.theta) - peak.precision @ np.diag(peak.covariance)), 1.0
    if extras := len(task.response.likelihood.extras):
        # A spread that is estimated from few patients is itself uncertain.
        spare = max(task.weights.sum() - freedom + extras, 2.0)
        if penalised:
            stretch = float(stdtrit(spare, 0.9) / ndtri(0.9))
            covariance = covariance * (stdtrit(spare, 0.975) / ndtri(0.975)) ** 2
        else:
            stretch = float(np.sqrt(max(task.weights.sum() / spare, 1)))
    sampling = None
    if settings.method == "nuts" and peak.converged:
        sampling = nuts.sample(objective, peak, settings.seed, progress)
        if isinstance(objective.model.function, Basis):
            # NUTS held the scales fixed, so its draws are widened for them as Laplace's were.
            noise = (
                independent_rng(settings.seed).normal(size=sampling.draws.shape) @ _root(added).T
            )
            sampling = structs.replace(sampling, draws=sampling.draws + noise)
    real = task.response.support == "real"
    return Regression(
        task.response,
        task.inputs,
        objective.model.function,
        peak.theta,
        _root(covariance),
        penalised,
        sampling,
        tuple(presence.tolist()),
        len(task.y),
        peak.log_likelihood - real * float(task.weights.sum() * np.log(task.response.width)),
        freedom,
        stretch,
        tuple(float(loss) for loss in peak.losses),
        peak.converged and (sampling is None or sampling.trustworthy),
    )


def too_few_for_curves(response: Response, weights: Array) -> bool:
    """A curve could pass through so few scores, and leave no spread to measure."""
    return not response.classes and weights.sum() < 15


def _root(covariance: Array) -> Array:
    values, vectors = np.linalg.eigh(np.nan_to_num(covariance))
    return vectors * np.sqrt(np.maximum(values, 0))


def _objective(task: Task, shape: Shape, pairs: Sequence[tuple[int, int]]) -> Objective:
    levels = [len(variable.levels) for variable in task.variables]
    function = shape.learn(task.x[:, thinned(len(task.y), _LAYOUT_ROWS)], levels, pairs)
    model = Model(task.response.likelihood, function)
    if model.size > MOST_PARAMETERS:
        raise DataError(
            f"This model would have {model.size:,} parameters, and the limit is "
            f"{MOST_PARAMETERS:,}. Use fewer predictors or categories, or the linear model."
        )
    return Objective(model, task.x, task.response.to_model(task.y), task.weights)


def _groups(task: Task, shape: Shape, model: Model) -> list[Group]:
    """A block has one scale for all of the likelihood's outputs."""
    starts = np.array([span.start for span in model.spans[: model.likelihood.outputs]])[:, None]
    return [
        Group((starts + np.arange(block.start, block.stop)).ravel(), _prior(task, shape, block))
        for block in model.function.blocks
    ]


def _prior(task: Task, shape: Shape, block: Block) -> Prior:
    prior = shape.priors[block.kind]
    if len(block.inputs) == 2:
        # The more pairs there are to choose from, the less likely each is.
        prior = replace(prior, presence=prior.presence / (len(task.x) * (len(task.x) - 1) / 2))
        # Only two numbers can form a ridge that is sharper than either's own curve.
        ridged = not any(task.variables[index].levels for index in block.inputs)
        return prior if ridged else replace(prior, leeway=1.0)
    if not isinstance(shape, Auto):
        return prior
    if block.kind == "slope" and block.inputs[0] in task.protected:
        return WEAK
    return SPARING.get(block.kind, prior) if task.redundant else prior


def _peak(objective: Objective, groups: Sequence[Group], penalised: bool, seed: int) -> Peak:
    model, rng = objective.model, np.random.default_rng(seed)
    extras = np.array(model.likelihood.extras)
    starts = [model.function.start(rng) for _ in range(model.likelihood.outputs)]
    theta, precision = np.concatenate([*starts, np.zeros(len(extras))]), np.zeros(model.size)
    if not penalised:
        # A network's weights are never all identified; a vanishing ridge picks among equal fits.
        return maximise(
            objective, theta, precision + 1e-4 * isinstance(model.function, Network), ()
        )
    precision[model.size - len(extras) :] = extras**-2.0
    for group in groups:
        precision[group.indices] = group.prior.median**-2.0
    return maximise(objective, theta, precision, [group for group in groups if group.prior.spread])


def _pairs(task: Task, shape: Shape) -> list[tuple[int, int]]:
    """The pairs that may interact. Of many, those whose product best explains a line's errors."""
    usable = [i for i, v in enumerate(task.variables) if shape.interacts and len(v.levels) <= 6]
    pairs = list(combinations(usable, 2))
    if len(pairs) <= _MOST_PAIRS:
        return pairs
    line = Linear(shape.evidence, shape.inputs, True, 1, 0)
    objective = _objective(task, line, ()).take(thinned(len(task.y), _LAYOUT_ROWS))
    model = objective.model
    theta = _peak(objective, _groups(task, line, model), True, 0).theta
    features = model.function.features(objective.x)
    errors = model.likelihood.derivatives(model.channels(theta, features), objective.y)[1]
    strength = sum(
        ((features * error) @ features.T) ** 2 / ((features * error) ** 2 @ features.T**2 + 1e-12)
        for error in errors[: model.likelihood.outputs] * objective.weights
    )
    rows = {b.inputs[0]: slice(b.start, b.stop) for b in model.function.blocks if b.inputs}
    pairs = [pair for pair in pairs if pair[0] in rows and pair[1] in rows]
    pairs.sort(key=lambda pair: -np.max(strength[rows[pair[0]], rows[pair[1]]]))  # type: ignore[index]
    return sorted(pairs[:_MOST_PAIRS])

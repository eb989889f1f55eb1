"""The present version of the saved model, field by field. `docs/model-format.md` describes it.

A change here is a change of format: see "Changing the format" there.
"""

from typing import Literal

import numpy as np
from msgspec import Struct

FORMAT = "ihh-dashboard-model"
FORMAT_VERSION = 2


class Roles(Struct):
    outcome: str
    predictors: tuple[str, ...]
    event: str | float | None
    good: bool | None
    bounds: tuple[float, float] | None
    family: str | None
    categorical: tuple[str, ...]
    optional: tuple[str, ...]
    treatment: str | None
    control: str | float | None
    baseline: str | None
    harm: str | None
    patient_id: str | None
    design: Literal["observational", "randomised", "case-control"]
    phrase: str | None
    counts: str | None = None
    out_of: str | None = None
    weights: str | None = None
    time: str | None = None
    time_unit: str | None = None
    censored: tuple[str, ...] = ()
    horizon: float | None = None
    order: tuple[str, ...] = ()
    exposure: str | None = None
    site: str | None = None
    id_within: tuple[str, ...] = ()
    modifiers: tuple[str, ...] = ()
    after_treatment: tuple[str, ...] = ()


class Settings(Struct):
    model: str
    method: str
    degree: int
    hidden: int
    seed: int


class Merged(Struct):
    level: str
    ending: str
    has_lower: bool
    has_higher: bool
    numbers: tuple[float, float, float] | None


class Column(Struct):
    name: str
    unit: str
    levels: tuple[str, ...]
    pooled: tuple[str, ...]
    label: str = ""
    value_labels: tuple[tuple[str, str], ...] = ()
    is_site: bool = False
    merged: tuple[Merged, ...] = ()


class Outcome(Struct):
    family: str
    columns: tuple[Column, ...]
    origin: float
    width: float
    quantiles: tuple[float, ...]
    span: float
    learned: dict[str, np.ndarray] = {}


class Contrasts(Struct, tag="contrasts"):
    table: np.ndarray


class SiteBasis(Struct, tag="sites"):
    table: np.ndarray


class Line(Struct, tag="line"):
    centre: float
    scale: float


class Powers(Struct, tag="powers"):
    line: Line
    mix: np.ndarray


class Spline(Struct, tag="spline"):
    line: Line
    mix: np.ndarray
    middle: float
    width: float
    knots: np.ndarray
    order: int


class Intercept(Struct, tag="intercept"):
    pass


class Slope(Struct, tag="slope"):
    predictor: int
    functions: int


class Curve(Struct, tag="curve"):
    predictor: int
    functions: int


class GroupEffect(Struct, tag="group"):
    predictor: int
    functions: int
    first: int


class Interaction(Struct, tag="interaction"):
    first: int
    second: int
    products: tuple[tuple[int, int], ...]


class Network(Struct):
    units: int
    width: int


class Sampling(Struct):
    draws: np.ndarray
    r_hat: float
    effective_size: float
    divergences: int


class Regression(Struct):
    outcome: Outcome
    bases: tuple[Contrasts | SiteBasis | Line | Powers | Spline, ...]
    terms: tuple[Intercept | Slope | Curve | GroupEffect | Interaction, ...]
    network: Network | None
    theta: np.ndarray
    root: np.ndarray
    contrast_root: np.ndarray
    bayesian: bool
    sampling: Sampling | None
    presence: tuple[float, ...]
    range_factor: float
    rows: int
    log_likelihood: float
    degrees_of_freedom: float
    losses: tuple[float, ...]
    status: Literal["peak", "plateau", "stuck", "out-of-steps"]
    drifting: tuple[Slope, ...] = ()
    drift_p_values: tuple[tuple[float | None, ...], ...] = ()
    shared_freedom: float = 0.0


class Measurement(Struct):
    row: int
    inputs: tuple[int, ...]
    regression: Regression
    is_predictor: bool = False


class JointModel(Struct):
    regression: Regression
    measurements: tuple[Measurement, ...]
    treatment: int | None
    scatter: Regression | None = None


class StudiedRange(Struct):
    low: float
    high: float
    step: float
    typical: float
    scale: float
    edges: np.ndarray
    levels: int
    values: tuple[float, ...]
    means: tuple[float, ...]
    is_site: bool = False
    margins: tuple[float, float] = (0.0, 0.0)
    hole: tuple[float, float] | None = None


class Part(Struct):
    variable: int
    knots: np.ndarray
    values: np.ndarray


class Relation(Struct):
    parts: tuple[Part, ...]
    is_residual: bool
    low: float
    high: float


class EmptyCells(Struct):
    first: int
    second: int
    empty: np.ndarray


class FollowUp(Struct):
    edges: np.ndarray
    limits: np.ndarray


class Support(Struct):
    ranges: tuple[StudiedRange, ...]
    predictors: int
    treatment: int | None
    empty_cells: tuple[EmptyCells, ...]
    centres: np.ndarray
    counts: np.ndarray
    predictor_radii: tuple[float, float | None]
    measured_radii: tuple[float, float | None]
    relations: tuple[Relation, ...] = ()
    follow_up: FollowUp | None = None
    mean_outcomes: tuple[float, ...] = ()


class Source(Struct):
    name: str
    fictional: bool
    rows: int
    patients: int
    digest: str


class Recalibration(Struct):
    cohort: Source
    method: Literal["none", "level", "slope", "refit"]
    kept_treatment_effect: bool


class Score(Struct):
    name: str
    value: float
    lower: float
    upper: float


class AverageBenefit(Struct):
    treatments: tuple[str, ...]
    value: np.ndarray
    lower: np.ndarray
    upper: np.ndarray


class LeftOut(Struct, frozen=True):
    confounders: tuple[str, ...] = ()
    later: tuple[str, ...] = ()
    is_unsettled: bool = False
    """False, except in the model inside a saved study."""


class Model(Struct):
    roles: Roles
    settings: Settings
    variables: tuple[Column, ...]
    joint: JointModel
    support: Support
    source: Source
    notes: tuple[str, ...]
    harm: Model | None
    rivals: dict[str, Regression]
    validation: tuple[Score, ...]
    average: AverageBenefit | None = None
    left_out: LeftOut = LeftOut()
    tabulates_against_control: bool = True
    recalibrations: tuple[Recalibration, ...] = ()
    warnings: tuple[str, ...] = ()
    caveats: tuple[str, ...] = ()
    with_rare: tuple[str, ...] = ()
    """Empty, except in the model inside a saved study."""

"""Whether a maximum of the likelihood exists, and which columns are to blame if not."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Array, thinned
from ..cohort.names import quoted
from ..errors import DataError
from ..models.functions import Basis
from ..models.variables import Variable
from .newton import Peak
from .objective import Objective

_REMEDY = "Use the default method, whose priors keep every estimate finite"


def check_identified(objective: Objective, inputs: Sequence[Variable]) -> None:
    """Refuse features that repeat each other, since no one maximum could tell them apart."""
    basis = objective.model.function
    if not isinstance(basis, Basis):
        return
    if len(objective.y) <= basis.size:
        raise DataError(
            f"Maximum likelihood cannot estimate {basis.size} coefficients from "
            f"{len(objective.y)} rows. {_REMEDY}, or fewer predictors."
        )
    # What some of the rows identify, all of them do.
    for rows in (objective.take(thinned(len(objective.y), 20_000)), objective):
        moments = sum(features @ features.T for _, features in rows.blocks())
        sizes = np.sqrt(np.maximum(np.diag(moments), 1e-300))
        values, vectors = np.linalg.eigh(moments / sizes / sizes[:, None])
        if values[0] >= 1e-11:
            break
    else:
        raise DataError(
            f"Maximum likelihood has no single answer, because "
            f"{_blamed(basis, np.abs(vectors[:, 0]), inputs)} is constant, has too few values, or "
            f"repeats what other columns say. {_REMEDY}, or leave one out."
        )


def check_finite(objective: Objective, peak: Peak, inputs: Sequence[Variable]) -> None:
    """Refuse separated outcomes.

    A small gradient proves nothing. But if Newton's last step moves no row's log-odds by 1, the
    weights it implies solve the score equations, so a maximum exists. Under separation the step
    stays at 1 or more however long it runs.
    """
    model = objective.model
    if not isinstance(model.function, Basis) or model.likelihood.support not in ("two", "many"):
        return
    moves = (model.channels(peak.last_step, features) for _, features in objective.blocks())
    if peak.converged and max(np.abs(move).max() for move in moves) < 0.5:
        return
    alone = [
        variable.name
        for variable, x in zip(inputs, objective.x, strict=True)
        if _separates(x, objective.y, bool(variable.levels))
    ]
    step = np.abs(peak.last_step).reshape(model.likelihood.outputs, -1).max(axis=0)
    raise DataError(
        f"No maximum-likelihood estimate exists: "
        f"{quoted(alone) if alone else _blamed(model.function, step, inputs)} separates the "
        f"outcomes perfectly for some patients, so a coefficient grows without limit. {_REMEDY}."
    )


def _separates(x: Array, y: Array, categorical: bool) -> bool:
    for outcome in np.unique(y):
        inside, outside = x[y == outcome], x[y != outcome]
        apart = inside.max() <= outside.min() or outside.max() <= inside.min()
        if bool(np.setdiff1d(outside, inside).size) if categorical else apart:
            return True
    return False


def _blamed(basis: Basis, size: Array, inputs: Sequence[Variable]) -> str:
    large = size > 0.05 * size[1:].max()
    blamed = {
        i for block in basis.blocks if large[block.start : block.stop].any() for i in block.inputs
    }
    return quoted((inputs[index].name for index in sorted(blamed)), "with")

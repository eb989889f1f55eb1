"""The textbook fit, to set beside one whose priors shrink its effects."""

from dataclasses import replace

from ..cohort.names import quoted
from ..errors import DataError
from ..posterior.fit import Fit
from ..posterior.fitting import fit_joint_model
from ..study.sample import Sample
from ..study.settings import Settings

_TEXTBOOK = Settings("linear", "mle")


def unshrunken(fit: Fit, sample: Sample) -> Fit:
    """For its table of effects only: the outcome's regression, on the same columns.

    No measurement is modelled, since one of those could fail where the outcome's does not.
    """
    complete = replace(sample.complete(), unknowable=())
    if columns := complete.columns_with_rare():
        raise DataError(
            f"Among the rows with no gap, under five patients have some value of {quoted(columns)}."
        )
    joint = fit_joint_model(complete, _TEXTBOOK)
    if not joint.converged:
        raise DataError(f"The fit did not converge: {joint.regression.status.value}.")
    source = replace(fit.source, rows=complete.size, patients=complete.patient_count)
    return replace(fit, joint=joint, settings=_TEXTBOOK, source=source)

"""How many patients a group's scores rest on, which decides whether they may be shared."""

import numpy as np

from ..arrays import Indices
from ..outcomes.scoring.judged import Judged


def headcounts(judged: Judged, rows: np.ndarray) -> Indices:
    """The patients in these rows; then, for each event, those seen to have it and to lack it.

    A patient counts once, whatever their visits or their sampling weight.
    """
    patients = np.arange(len(rows)) if judged.patients is None else judged.patients
    groups = [rows]
    for event in judged.events:
        is_seen, has_it = rows & (event.weights > 0), event.observed[0] > 0
        groups += [is_seen & has_it, is_seen & ~has_it]
    return np.array([np.count_nonzero(np.bincount(patients[group])) for group in groups])

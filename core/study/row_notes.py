"""What a fit's notes say of its rows: who has no outcome, visits, and weights."""

from ..arrays import Indices
from ..cohort.names import quoted
from .gaps import are_lasting
from .sample import Sample


def about_rows(sample: Sample) -> list[str]:
    cohort = sample.cohort
    notes = list(filter(None, [unrecorded(sample)]))
    if cohort.id_within and cohort.patient_id:
        within = quoted(cohort.id_within)
        notes.append(f"Patients who share '{cohort.patient_id}' are told apart by {within}.")
    count = sample.patient_count
    if sample.patients is not None:
        notes.append(
            f"{count:,} patients in {sample.size:,} rows: each counts once, with all their rows."
        )
        notes += _about_visits(sample, sample.patients)
    if weights := sample.roles.weights:
        notes.append(f"Weighted by '{weights}'. Intervals rest on the {count:,} patients sampled.")
    return notes


def _about_visits(sample: Sample, patients: Indices) -> list[str]:
    """If the treatment changes within patients: whether time was allowed for."""
    if sample.treatment is None or are_lasting(sample.x[[sample.treatment]], patients)[0]:
        return []
    name = sample.roles.treatment
    if sample.visit_times:
        return [
            f"'{sample.visit_times.column}' says when each visit was. A change that came with time "
            f"is told from an effect of '{name}' only where patients differed in when they had it."
        ]
    return [
        "No column gives the date or number of each visit, so a change that came with time "
        f"cannot be told from an effect of '{name}'."
    ]


def unrecorded(sample: Sample) -> str:
    """How many in each arm have no outcome, if any have none."""
    arms = sample.arms()
    return arms.sentence if arms else ""

"""From the file's rows to the model's, with each exclusion counted once."""

from dataclasses import dataclass

import numpy as np

from ..applicability.groups import FEWEST_IN_GROUP, is_small, spelled
from ..cohort.names import listed
from ..study.no_outcome import Arms
from ..study.sample import Sample


@dataclass(frozen=True)
class Flow:
    start: str
    exclusions: list[str]
    end: str
    by_arm: str
    """How many in each arm have no outcome, if that can be said."""

    @property
    def sentence(self) -> str:
        left_out = "; ".join(self.exclusions) or "none"
        return f"{self.start}. Left out: {left_out}. {self.end}. {self.by_arm}".strip()


def flow(fitted: Sample) -> Flow:
    """If a count is hidden, the file's total is given only as the range that the others imply."""
    counts = {reason: count for reason, count in _exclusions(fitted).items() if count}
    hidden = sum(map(is_small, counts.values()))
    shown = fitted.size + sum(count for count in counts.values() if not is_small(count))
    total = f"{shown + hidden:,}"
    if hidden:
        total += f" to {shown + hidden * (FEWEST_IN_GROUP - 1):,}"
    roles = fitted.roles
    is_counted = roles.counts or roles.out_of
    rows = "" if fitted.patients is None else f"{fitted.size:,} rows of "
    return Flow(
        start=f"{total} {'patients counted' if is_counted else 'rows'} in the file",
        exclusions=[f"{spelled(count)} {reason}" for reason, count in counts.items()],
        end=f"{rows}{fitted.patient_count:,} patients in the model",
        by_arm=_by_arm(fitted),
    )


def unseen_by_arm(found: Arms) -> np.ndarray:
    return np.bincount(found.arms[found.is_unseen], minlength=len(found.names))


def _exclusions(fitted: Sample) -> dict[str, int]:
    """A row that lacks several things is counted under the first."""
    cohort, roles = fitted.cohort, fitted.roles
    everyone = np.arange(len(cohort.frame))
    reasons = {"with no sampling weight": cohort.stands_for == 0}
    if roles.treatment and (found := fitted.arms()):
        title, in_no_arm = cohort.title(roles.treatment), ~np.isin(everyone, found.rows)
        reasons[f"with no {title}"] = in_no_arm & cohort.frame[roles.treatment].isna().to_numpy()
        reasons[f"with a rare {title}"] = in_no_arm & bool(fitted.rare_treatments)
    outcome = fitted.outcome
    for column, values in zip(outcome.columns, outcome.encode(cohort.frame), strict=True):
        reasons[f"with no {column.title}"] = np.isnan(values)
    gaps = cohort.frame[list(roles.inputs)].isna().any(axis=1).to_numpy()
    reasons["with a gap in a predictor"] = gaps & ~np.isnan(fitted.x).any()
    reasons["that the model could not use"] = np.ones(len(everyone), bool)

    remaining = ~np.isin(everyone, fitted.rows)
    # Where rows stand for several patients, a number of rows is in another unit than the rest.
    counts = {"that repeat another": 0 if roles.counts or roles.out_of else cohort.repeats}
    for reason, rows in reasons.items():
        counts[reason] = int((remaining & rows).sum())
        remaining &= ~rows
    return counts


def _by_arm(fitted: Sample) -> str:
    found = fitted.arms()
    if found is None or not found.is_unseen.any():
        return ""
    counts = unseen_by_arm(found)
    seen = np.bincount(found.arms) - counts
    if is_small(np.array([*counts, *seen, *_exclusions(fitted).values()])).any():
        return ""
    parts = [
        f"{count:,} with {name}" for name, count in zip(found.names, counts, strict=True) if count
    ]
    return f"Those with no outcome were {listed(parts)}."

"""TRIPOD+AI's 27 items (Collins and others, BMJ 2024; 385: e078378), in our own words."""

from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd

from .account import TOPICS

COVERED, PARTLY, TO_WRITE = "Covered", "Partly covered", "Still to write"
FULL_MODEL = 22
PERFORMANCE = 23


class Item(NamedTuple):
    asks: str
    where: str
    topics: tuple[str, ...] = ()
    """What the user must write."""
    is_begun: bool = True
    """Whether the report says some of it unaided."""


def _users(asks: str, where: str, *topics: str) -> Item:
    return Item(asks, where, topics, is_begun=False)


ITEMS = (
    _users("A title that names the aim, the patients and the outcome", "The top", "title"),
    _users("An abstract", "The top", "abstract"),
    _users(
        "Why a model is needed, whom it is for, and known inequalities",
        "Section 1",
        "background",
        "intended_use",
        "inequalities",
    ),
    Item("The aims", "Section 1", ("objectives",)),
    _users("Where the data came from, and when", "Section 2", "source", "dates"),
    _users(
        "The setting, who was eligible, and their treatment",
        "Section 2",
        "setting",
        "eligibility",
        "treatments",
    ),
    Item("How the data were cleaned and checked", "Section 2", ("preparation",)),
    Item("The outcome, and how it was assessed", "Section 2", ("outcome",)),
    Item("How predictors were chosen and measured", "Section 2", ("predictors", "measurement")),
    Item("Why this many patients, and whether they are enough", "Section 3", ("study_size",)),
    Item("What was done about missing values", "Section 3"),
    Item("How the model was built and validated", "Sections 3 and 7"),
    Item("Any correction for a rare outcome", "Section 3"),
    _users("What was done for fairness", "Section 3", "fairness"),
    Item("What the model gives, and any threshold", "Section 3"),
    Item("How the data for testing differ from those for fitting", "Section 3"),
    _users("Ethical approval and consent", "Section 4", "ethics"),
    _users(
        "Funding, interests, protocol, registration, and access to data and code",
        "Section 4",
        "funding",
        "conflicts",
        "protocol",
        "sharing",
    ),
    _users("The part that patients and the public had", "Section 4", "involvement"),
    Item("The flow of patients, and who they were", "Section 5", ("dates",)),
    Item("How many patients and outcomes each analysis had", "Sections 5 and 7"),
    Item("The model in full, and the terms of its use", "Appendix A", ("sharing",)),
    Item("How well it predicts, overall, by subgroup and by site", "Section 7"),
    Item("Any updating of the model", "Section 3"),
    _users("What the results mean", "Section 8", "interpretation"),
    Item("The study's limits", "Section 8", ("limitations",)),
    Item("How it would be used in practice, and what comes next", "Section 8", ("next_steps",)),
)


def checklist(account: Mapping[str, str], lacking: Mapping[int, str]) -> pd.DataFrame:
    """`lacking` is what this report's own part of an item leaves out, by the item's number."""
    lines = []
    for number, item in enumerate(ITEMS, start=1):
        unwritten = [TOPICS[name].title for name in item.topics if name not in account]
        remains = [*unwritten, *filter(None, [lacking.get(number)])]
        is_begun = item.is_begun or len(unwritten) < len(item.topics)
        state = (PARTLY if remains else COVERED) if is_begun else TO_WRITE
        lines.append((number, item.asks, state, item.where * is_begun, "; ".join(remains)))
    return pd.DataFrame(lines, columns=["Item", "What it asks for", "State", "Where", "Remains"])


def tally(items: pd.DataFrame) -> str:
    covered, partly, to_write = ((items.State == s).sum() for s in (COVERED, PARTLY, TO_WRITE))
    return (
        f"TRIPOD+AI's {len(items)} items: {covered} covered, {partly} partly covered, and "
        f"{to_write} still to write."
    )

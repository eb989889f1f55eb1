"""What only the user knows of a study, by topic. The report prints it as it was written."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from ..cohort.names import quoted
from ..errors import DataError
from ..evaluation.analysis import Analysis

MOST_CHARACTERS = 10_000


class Topic(NamedTuple):
    title: str
    prompt: str


GROUPS: dict[str, dict[str, Topic]] = {
    "Patients": {
        "setting": Topic("Setting", "What kind of care, in how many centres, and where?"),
        "eligibility": Topic("Eligibility", "Who could be included, and who was ruled out?"),
        "source": Topic(
            "Source of the data",
            "A trial, a registry or routine records? Why these, and whom do they represent?",
        ),
        "dates": Topic("Dates", "When did recruitment start and end? When did follow-up end?"),
        "treatments": Topic("Treatments", "What care did the patients get, if any?"),
        "study_size": Topic("Study size", "What decided how many patients there are?"),
    },
    "Measurements": {
        "outcome": Topic(
            "How the outcome was measured",
            "How is it defined, and why this one? When was it assessed, by whom, alike for "
            "everyone, and blind to the predictors?",
        ),
        "predictors": Topic(
            "Choice of predictors", "Why these? Were any others considered and dropped?"
        ),
        "measurement": Topic(
            "How the predictors were measured",
            "How is each defined? When was it measured, by whom, and blind to the outcome?",
        ),
        "preparation": Topic(
            "Cleaning and checks",
            "What was done to the data before this file, and was that alike for every group?",
        ),
    },
    "Aims": {
        "intended_use": Topic(
            "Intended use", "For which patients, by whom, and at which decision in their care?"
        ),
        "background": Topic("Background", "What is the problem, and which models exist already?"),
        "objectives": Topic("Objectives", "What did this study set out to do?"),
        "inequalities": Topic(
            "Known inequalities", "Do some groups of people fare worse with this condition?"
        ),
        "fairness": Topic(
            "Fairness", "What was done, if anything, so that the model serves all groups alike?"
        ),
    },
    "Declarations": {
        "ethics": Topic("Ethics", "Which committee approved it? Was consent given, or waived?"),
        "funding": Topic("Funding", "Who paid, and what part did they have in the study?"),
        "conflicts": Topic("Competing interests", "Those of every author, or that there are none."),
        "protocol": Topic(
            "Protocol and registration", "Where can each be found? Say so if there is none."
        ),
        "sharing": Topic(
            "Data, code and model", "Who may have each of them, how, and on what terms?"
        ),
        "involvement": Topic(
            "Patient and public involvement", "What part did they have? Say so if it was none."
        ),
    },
    "Conclusions": {
        "interpretation": Topic(
            "Interpretation", "What do the results mean, beside earlier work and for fairness?"
        ),
        "limitations": Topic(
            "Limitations", "What could bias these results, or keep them from holding elsewhere?"
        ),
        "next_steps": Topic(
            "Next steps", "What must its users know or be trained in? What research comes next?"
        ),
        "title": Topic(
            "Title", "Say that a prediction model was developed, of what, and for whom."
        ),
        "abstract": Topic("Abstract", "The aim, data, methods, results and conclusion, in brief."),
    },
}
TOPICS = {name: topic for group in GROUPS.values() for name, topic in group.items()}


def checked(account: Mapping[str, str] | None) -> dict[str, str]:
    """Without the topics that are blank."""
    if not isinstance(account, Mapping | None):
        raise DataError("account must be a mapping, such as {'setting': 'Two district hospitals'}.")
    written = {}
    for name, text in (account or {}).items():
        if name not in TOPICS:
            choices = quoted(TOPICS, "or", most=len(TOPICS))
            raise DataError(f"The report has no topic '{name}'. Choose {choices}.")
        if not isinstance(text, str) or len(text) > MOST_CHARACTERS:
            raise DataError(f"'{name}' must be text, of up to {MOST_CHARACTERS:,} characters.")
        if text.strip():
            written[name] = text.strip().encode(errors="replace").decode()
    return written


def with_account(analysis: Analysis, edits: Mapping[str, str]) -> Analysis:
    """With these topics written anew, and nothing to compute again."""
    study = replace(analysis.study, account=checked({**analysis.study.account, **edits}))
    return replace(analysis, study=study)

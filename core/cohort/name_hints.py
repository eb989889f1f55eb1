"""What names and labels evidently mean. Whatever is not evident is left for the user to say."""

import re
from collections.abc import Iterable, Sequence

from .names import fold, words

_YES = {"yes", "y", "true", "t", "ja", "oui", "si", "sí", "present", "positive", "pos", "checked"}
_NO = {"no", "n", "false", "f", "nein", "non", "absent", "negative", "neg", "none", "unchecked"}
_PAIRS = [("success", "failure"), ("responder", "non responder"), ("case", "control")]
_ID_WORDS = {"id", "pid", "patid", "subjid", "usubjid", "mrn", "identifier"}
_PERSON_WORDS = {"patient", "subject", "participant", "pat", "subj", "person", "record", "study"}
_ID_FILLERS = {"no", "nr", "number", "num", "code", "unique"}
_DOSE_WORDS = {"dose", "dosage", "dosis"}
_ARM_WORDS = {"treatment", "treat", "trt", "rx", "arm", "drug", "therapy", "intervention"}
_ARM_FILLERS = set("group grp study trial code assigned allocated randomised randomized".split())
_GOOD = set(
    "success cured cure recovered recovery remission responder response responded "
    "improved survived alive healed painfree relief control".split()
)
_BAD = set("death dead died mortality relapse recurrence failure complication adverse".split())
_NEGATIONS = {"no", "not", "non", "free", "without", "loss", "lost", "poor", "case", "time", "days"}
_UNTREATED = "placebo sham vehicle untreated none control usual standard no".split()
_UNTREATED_WORDS = {*_UNTREATED, *"treatment arm care of as group only alone matching".split()}
_EARLIER = {"prior", "previous", "past", "baseline", "before", "concomitant"}
_GLUED_ID = re.compile(r"(patient|subject|participant|record|person|pt|pat|case)(id|no|nr|number)")


def evident_event(levels: Sequence[str]) -> str | None:
    """Which of two labels says that the thing happened: 1, Yes, True, `1_yes`."""
    if sorted(levels) == ["0", "1"]:
        return "1"
    for event, other in (levels, levels[::-1]):
        said, denied = (" ".join(w for w in words(x) if not w.isdigit()) for x in (event, other))
        negated = said and denied in (f"no {said}", f"not {said}", f"non {said}")
        if (said in _YES and denied in _NO) or (said, denied) in _PAIRS or negated:
            return event
    return None


def names_an_id(column: str) -> bool:
    """Whether a column identifies a patient or a record, and so measures nothing."""
    return evident_id([column]) is not None


def names_an_age(column: str) -> bool:
    return "age" in words(column)


def evident_id(columns: Iterable[str]) -> str | None:
    """The column that names the patient. `Site ID` and `Visit ID` do not."""
    found = []
    for column in columns:
        said = set(words(str(column)))
        if _GLUED_ID.fullmatch(glued := "".join(words(str(column)))) or glued in (
            "nhsnumber",
            "nhsno",
        ):
            said = {"record" if glued.startswith(("record", "case")) else "patient", "id"}
        named = said & (_ID_WORDS | _PERSON_WORDS - {"study"})
        if named and said <= _ID_WORDS | _PERSON_WORDS | _ID_FILLERS:
            found.append((bool(said & {"study", "record"}), not said & _PERSON_WORDS, column))
    return min(found, key=lambda item: item[:2])[2] if found else None


def evident_treatment(columns: Iterable[str]) -> str | None:
    """The column that the clinician chooses: a dose, or else a trial's arm."""
    said = {column: set(words(str(column))) for column in columns}
    doses = [c for c in said if said[c] & _DOSE_WORDS and not said[c] & _EARLIER]
    arms = [c for c in said if said[c] & _ARM_WORDS and said[c] <= _ARM_WORDS | _ARM_FILLERS]
    groups = [column for column in said if said[column] == {"group"}]
    return next(iter(doses + arms + groups), None)


def evident_control(levels: Sequence[str]) -> str | None:
    """The arm that means no treatment: never "Drug + placebo", nor C among A and B."""
    said = {level: [word for word in words(level) if not word.isdigit()] for level in levels}
    for word in _UNTREATED:
        found = [own for own in levels if word in said[own] and set(said[own]) <= _UNTREATED_WORDS]
        if len(found) == 1:
            return found[0]
    if {fold(level) for level in levels} in ({"c", "t"}, {"c", "i"}):
        return min(levels, key=fold)
    found = [
        own
        for own in levels
        if said[own][:1] == ["no"] or words(own)[:1] == ["0"] == re.findall(r"\d+", own)
    ]
    return found[0] if len(found) == 1 else None


def evident_no_harm(levels: Sequence[str]) -> str | None:
    """The label of a harm column that means no side effect."""
    return next((level for level in levels if level == "0" or set(words(level)) & _NO), None)


def evident_good(outcome: str, event: str | None) -> bool | None:
    """Whether the event (or a higher score) is wanted, if its label or column says so."""
    label = [word for word in words(event or "") if not word.isdigit()]
    if event in (None, "1") or " ".join(label) in _YES:
        return _wanted(set(words(outcome)))
    if event == "0" or " ".join(label) in _NO:
        return None if (named := _wanted(set(words(outcome)))) is None else not named
    return _wanted(set(label))


def _wanted(said: set[str]) -> bool | None:
    clear = bool(said & _GOOD) != bool(said & _BAD) and not said & _NEGATIONS
    return bool(said & _GOOD) if clear else None

"""What names and labels evidently mean. Whatever is not evident is left for the user to say."""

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
_UNTREATED = ("placebo", "control", "untreated", "sham", "none", "no", "usual", "standard", "c")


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


def evident_id(columns: Iterable[str]) -> str | None:
    """The column that names the patient. `Site ID` and `Visit ID` do not."""
    found = []
    for column in columns:
        said = set(words(str(column)))
        named = said & (_ID_WORDS | _PERSON_WORDS - {"study"})
        if named and said <= _ID_WORDS | _PERSON_WORDS | _ID_FILLERS:
            found.append((bool(said & {"study", "record"}), not said & _PERSON_WORDS, column))
    return min(found, key=lambda item: item[:2])[2] if found else None


def evident_treatment(columns: Iterable[str]) -> str | None:
    """The column that the clinician chooses: a dose, or else a trial's arm."""
    said = {column: set(words(str(column))) for column in columns}
    doses = [column for column in said if said[column] & _DOSE_WORDS]
    arms = [c for c in said if said[c] & _ARM_WORDS and said[c] <= _ARM_WORDS | _ARM_FILLERS]
    groups = [column for column in said if said[column] == {"group"}]
    return next(iter(doses + arms + groups), None)


def evident_control(levels: Sequence[str]) -> str | None:
    """The arm that means no treatment. `C` does beside `T`, but not among A, B and C."""
    for word in _UNTREATED:
        if word == "c" and {fold(level) for level in levels} not in ({"c", "t"}, {"c", "i"}):
            continue
        for level in levels:
            if word in words(level):
                return level
    return "0" if "0" in levels else None


def evident_no_harm(levels: Sequence[str]) -> str | None:
    """The label of a harm column that means no side effect."""
    return next((level for level in levels if level == "0" or set(words(level)) & _NO), None)


def evident_good(outcome: str, event: str | None) -> bool | None:
    """Whether the event (or a higher score) is wanted, if its label or column says so."""
    for said in (set(words(event or "")), set(words(outcome))):
        if said & _NEGATIONS:
            return None
        if bool(said & _GOOD) != bool(said & _BAD):
            return bool(said & _GOOD)
    return None

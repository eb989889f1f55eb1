"""What names and labels evidently mean. Whatever is not evident is left for the user to say."""

import re
from collections.abc import Iterable, Sequence

from .names import fold, words, words_and_acronyms

_YES = set(
    "yes y true t x ✓ present positive pos checked ja j oui o si sí sì sim kyllä tak ano áno igen "
    "da да так ναι evet wahr vrai waar verdadero vero 是 有 はい あり 有り 阳性 陽性".split()
)
_NO = set(
    "no n false f absent negative neg none unchecked nein nee neen non não nao nej nei ei nie ne "
    "nem nu нет не ні όχι οχι hayır hayir falsch faux onwaar falso 否 不是 无 無 没有 "
    "いいえ なし 無し 阴性 陰性".split()
)
_PAIRS = [("success", "failure"), ("responder", "non responder"), ("case", "control")]
_ID_WORDS = {"id", "pid", "patid", "subjid", "usubjid", "mrn", "identifier"}
_PERSON_WORDS = {"patient", "subject", "participant", "pat", "subj", "person", "record", "study"}
_ID_FILLERS = {"no", "nr", "number", "num", "code", "unique"}
_AGE_WORDS = {"age", "âge", "alter", "edad", "età", "idade", "leeftijd"}
_BIRTH_WORDS = set("dob birth birthdate birthday born brthdt brthdtc geburtsdatum".split())
_DOSE_WORDS = {"dose", "dosage", "dosis"}
_EXPOSURES = set(
    "pack packs packyears cigarettes cigs smoking alcohol drinks cost duration".split()
)
_BAD_TO_COUNT = set(
    "seizures falls admissions readmissions attacks exacerbations relapses infections "
    "lesions".split()
)
_COUNTED = _BAD_TO_COUNT | set("count counts number num n episodes visits events".split())
_SCORES = set(
    "score scale index points questionnaire bdi phq gad hads hamd hdrs madrs nihss mmse moca "
    "edss updrs pasi sofa apache vas nrs".split()
)
_ARM_WORDS = {"treatment", "treat", "trt", "rx", "arm", "drug", "therapy", "intervention"}
_CDISC_ARMS = ("TRT01P", "TRT01A", "TRTP", "TRTA")
_ARM_FILLERS = set("group grp study trial code assigned allocated randomised randomized".split())
_GOOD = set(
    "success cured cure recovered recovery remission responder response responded "
    "improved survived alive healed painfree relief control".split()
)
_BAD = set(
    "death deaths dead died deceased dthfl mortality progression progressed relapsed relapse "
    "recurrence failure complication adverse".split()
)
_NEGATIONS = {"no", "not", "non", "free", "without", "loss", "lost", "poor", "case", "time", "days"}
_DENIALS = {"no", "none", "non", "absent", "negative"}
_UNTREATED = "placebo sham vehicle untreated none control usual standard no".split()
_UNTREATED_WORDS = {*_UNTREATED, *"treatment arm care of as group only alone matching".split()}
_NO_EVENT_YET = re.compile(
    r"(right |administratively )?censor(ed|ing)?( .*)?|(still )?(alive|living)( .*)?|ltfu"
    r"|lost( to .*)?|no event|none|(event|disease|relapse|recurrence|progression) ?free"
    r"|surviv(ed|or)|ned|awd|no evidence of disease"
    r"|withdr[ae]wn?|vivo|vivant|lebt|lebend|in leven"
)
_MAY_BE_REVERSED = set(
    "cens censor censored censoring cnsr alive living survived surviving survivor survival "
    "free".split()
)
_DEATH = set(
    "death deaths dead died deceased mortality dthfl expired fallecido muerte verstorben tod décès "
    "décédé overleden".split()
)
_ANY_STATUS = set("status fustat first event outcome cnsr cens censor censored".split())
_TIME_UNITS = {"days": "days", "weeks": "weeks", "wks": "weeks", "hours": "hours"}
_TIME_UNITS |= {"months": "months", "mos": "months", "years": "years", "yrs": "years"}
_EARLIER = {"prior", "previous", "past", "baseline", "before", "concomitant"}
_GLUED_ID = re.compile(r"(patient|subject|participant|record|person|pt|pat|case)(id|no|nr|number)")


def evident_event(levels: Sequence[str]) -> str | None:
    """Which of two labels says that the thing happened: 1, Yes, True, `1_yes`."""
    if sorted(levels) == ["0", "1"]:
        return "1"
    for event, other in (levels, levels[::-1]):
        said = " ".join(words_without_numbers(event))
        denied = " ".join(words_without_numbers(other))
        negated = said and denied in (f"no {said}", f"not {said}", f"non {said}")
        if (means_yes(event) and denied in _NO) or (said, denied) in _PAIRS or negated:
            return event
    return None


def means_yes(level: str) -> bool:
    return (" ".join(words_without_numbers(level)) or level) in _YES


def means_no(level: str) -> bool:
    return " ".join(words_without_numbers(level)) in _NO


def means_no_event_yet(level: str) -> bool:
    return bool(_NO_EVENT_YET.fullmatch(" ".join(words_without_numbers(level))))


def may_flag_the_censored(column: str) -> bool:
    """Whether a 1 or a yes in a status of this name may mean that no event has come."""
    return bool(set(words(column)) & _MAY_BE_REVERSED)


def means_death(text: str) -> bool:
    """Of any cause: "Death from cancer" is not."""
    parts = set(words_without_numbers(text)) - {"all", "cause", "any", "status", "event", "flag"}
    return bool(parts) and parts <= _DEATH


def names_an_event(level: str) -> bool:
    """As "Death" and "Relapse" do, and "No relapse" does not."""
    is_bad = means_death(level) or _wanted(set(words(level))) is False
    return is_bad and not means_no_event_yet(level)


def says_nothing(name: str) -> bool:
    """Of what happened: as a status's own name, or its code, does."""
    return set(words_without_numbers(name)) <= _ANY_STATUS


def evident_time_unit(column: str, unit: str | None) -> str | None:
    """As it was read, or as a word of the name has it."""
    if unit in (*_TIME_UNITS.values(), "min"):
        return unit
    named = {_TIME_UNITS[word] for word in words(column) if word in _TIME_UNITS}
    return named.pop() if len(named) == 1 else None


def names_a_dose(column: str) -> bool:
    return bool(set(words(column)) & _DOSE_WORDS)


def names_an_exposure(column: str) -> bool:
    """Something of which a patient may well have had none, or else a good deal."""
    return bool(set(words(column)) & (_DOSE_WORDS | _EXPOSURES))


def names_a_count(column: str) -> bool:
    return bool(set(words(column)) & _COUNTED)


def names_a_score(column: str) -> bool:
    """Which has a top, as a count has not."""
    return bool(words_and_acronyms(column) & _SCORES)


def counts_something_bad(column: str) -> bool:
    parts = set(words(column))
    return bool(parts & _BAD_TO_COUNT) and not parts & _NEGATIONS


def names_an_id(column: str) -> bool:
    """Whether a column identifies a patient or a record, and so measures nothing."""
    parts = _id_words(column)
    identifies = parts & (_ID_WORDS | (_PERSON_WORDS - {"study"}))
    return bool(identifies) and parts <= _ID_WORDS | _PERSON_WORDS | _ID_FILLERS


def names_an_age(column: str) -> bool:
    return bool(set(words(column)) & _AGE_WORDS)


def names_a_birth(column: str) -> bool:
    return bool(set(words(column)) & _BIRTH_WORDS)


def evident_id(columns: Iterable[str]) -> str | None:
    """The column that names the patient. `Site ID` and `Visit ID` do not."""
    return min(filter(names_an_id, columns), key=_id_rank, default=None)


def _id_words(column: str) -> set[str]:
    """A name's words, with such as `patientid` and `NHS number` in their usual form."""
    parts = words(str(column))
    glued = "".join(parts)
    if _GLUED_ID.fullmatch(glued) or glued in ("nhsnumber", "nhsno"):
        return {"record" if glued.startswith(("record", "case")) else "patient", "id"}
    return set(parts)


def _id_rank(column: str) -> tuple[bool, bool]:
    """A patient's ID comes first, then a bare `ID`, then a record's or a study's."""
    parts = _id_words(column)
    return bool(parts & {"study", "record"}), not parts & _PERSON_WORDS


def evident_treatment(columns: Iterable[str]) -> str | None:
    """The column that the clinician chooses: a dose, or else a trial's arm."""
    doses = []
    arms = []
    groups = []
    for column in columns:
        parts = set(words(str(column)))
        if parts & _DOSE_WORDS and not parts & _EARLIER:
            doses.append(column)
        elif (parts & _ARM_WORDS and parts <= _ARM_WORDS | _ARM_FILLERS) or column in _CDISC_ARMS:
            arms.append(column)
        elif parts == {"group"}:
            groups.append(column)
    return next(iter(doses + arms + groups), None)


def evident_control(levels: Sequence[str]) -> str | None:
    """The arm that means no treatment: never "Drug + placebo", nor C among A and B."""
    parts = {level: set(words_without_numbers(level)) for level in levels}
    untreated = [level for level in levels if parts[level] <= _UNTREATED_WORDS]
    for word in _UNTREATED:
        found = [level for level in untreated if word in parts[level]]
        if len(found) == 1:
            return found[0]
    if {fold(level) for level in levels} in ({"c", "t"}, {"c", "i"}):
        return min(levels, key=fold)
    found = [level for level in levels if _says_nothing_given(level)]
    return found[0] if len(found) == 1 else None


def _says_nothing_given(level: str) -> bool:
    """As "No aspirin" and "0 mg" do, and "0.5 mg" does not."""
    is_zero = words(level)[:1] == ["0"] and re.findall(r"\d+", level) == ["0"]
    return is_zero or words_without_numbers(level)[:1] == ["no"]


def evident_no_harm(levels: Sequence[str]) -> str | None:
    """The label of a harm column that means no side effect."""
    surest_first = (
        lambda level: level == "0" or means_no(level) or fold(level) in ("nil", "nothing"),
        lambda level: words_without_numbers(level)[:1] in (["no"], ["none"]),
        lambda level: set(words(level)[-1:]) & _DENIALS,
        lambda level: set(words(level)) & _DENIALS,  # "Non-fatal bleed" only beside worse.
    )
    return next((level for says_no in surest_first for level in levels if says_no(level)), None)


def evident_good(outcome: str, event: str | None) -> bool | None:
    """Whether the event (or a higher score) is wanted, if its label or column says so."""
    event_words = words_without_numbers(event or "")
    if event in (None, "1") or " ".join(event_words) in _YES:
        return _wanted(set(words(outcome)))
    if event == "0" or " ".join(event_words) in _NO:
        outcome_is_wanted = _wanted(set(words(outcome)))
        return None if outcome_is_wanted is None else not outcome_is_wanted
    return _wanted(set(event_words))


def _wanted(parts: set[str]) -> bool | None:
    """None unless the words are good or bad, not both, and nothing among them turns that round."""
    sounds_good = bool(parts & _GOOD)
    sounds_bad = bool(parts & _BAD)
    if sounds_good == sounds_bad or parts & _NEGATIONS:
        return None
    return sounds_good


def words_without_numbers(text: str) -> list[str]:
    return [word for word in words(text) if not word.isdigit()]

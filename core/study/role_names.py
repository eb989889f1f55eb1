"""What a column's name suggests about its role. That only leads to a proposal or a question."""

import re

from ..cohort.names import words
from ..cohort.numbers import without_unit

_OUTCOME = set(
    "outcome response responder responded success cured recovered improved remission endpoint "
    "event events death deaths died dead dthfl mortality survived relapse recurrence free "
    "painfree after post".split()
)
_BEFORE = {"before", "pre", "baseline", "bl"}
_AFTER = {"after", "post", "followup", "final"}
_LATER = _AFTER | _OUTCOME | set("discharge complication adverse change stay los status".split())
_LATER_VISIT = re.compile(
    r"(?<![a-z])(week|wk|month|day|visit|v) ?0*[1-9]|\d ?(m|mo|months?|w|weeks?)$"
)
_NOMINAL = set("race ethnicity ethnic site centre center clinic hospital region inst".split())
_TRAITS = _NOMINAL | set("sex gender male female smoke smoker smoking ward".split())
_HARMS = ({"side", "effect"}, {"side", "effects"}, {"adverse"}, {"harm"}, {"toxicity"})
_BOOKKEEPING = re.compile(
    r"redcap_.*|.*_(complete|timestamp)|event name|repeat (instrument|instance)|complete\?.*"
    r"|studyid|domain|param(cd|n)?|a?visit(n|num)?|[a-z]{1,3}seq|cnsr|evntdesc|cnsdtdsc|dtype"
    r"|(saf|itt|fas|pprot|rand|enrl|compl|abl|anl\d+)fl|rownames|unnamed: \d+"
)
"""REDCap's and CDISC's own columns, and the row numbers that R and pandas write."""
_COUNT = set("count counts freq frequency n cases patients subjects people persons".split())
_TOTAL = set("total trials tested enrolled population denominator".split()) | _COUNT - {"cases"}
_EVENTS = set("deaths dead died events cases ncases responders successes positive".split())
_OF_COUNTS = {"number", "num", "no", "of", "at", "group"}
_OTHERS = set("controls ncontrols alive survived survivors failures negative".split())
_WEIGHT = re.compile(
    r"(sampl(e|ing)?|samp|survey|svy|design|analysis|person|ipt?)(weights?|wt|wgt|w)|weights|pweight"
    r"|wt(mec|int)\d*(yr)?"
)
_FOLLOW_UP = re.compile(
    r"(total|length|duration|overall|last|of|days|weeks|months|years|time)*"
    r"(progressionfree|diseasefree|relapsefree|recurrencefree|eventfree)?"
    r"(followup|fu|futime|survival|surv|os|pfs|dfs|rfs|tte|lenfol)"
    r"(time|duration|length|in|days|weeks|months|years|yrs)*"
)
_FOLLOW_UP_ABROAD = re.compile(r"seguimi?ento|suivi|(nach)?beobachtung|überleben|opvolg|随访|追跡")
_SPAN = "(time|days|weeks|months|years|yrs)"
_EXPOSURE = re.compile(
    rf"(person|patient|exposure|observation){_SPAN}+|pyears|pyrs?"
    rf"|{_SPAN}(observed|followed|atrisk|onstudy|instudy|of(observation|exposure))"
)
_WHEN = set(
    "visit visits date time timepoint day days week weeks wk month months year years yr yrs hour "
    "hours period occasion wave session round phase cycle besuch visite visita woche monat semana "
    "semaine mes mois datum fecha".split()
)
_ABOUT_WHEN = set(
    "of in on since from after name point study trial follow up fu followup baseline start "
    "enrolment enrollment randomisation randomization assessment exam measurement clinic de".split()
)
_GLUED_WHEN = re.compile(r"t|a?visit(n|num|no|dt|date)|ad[ty]|redcapeventname|eventname|followup")
_LAST_SEEN = re.compile(r"last(seen|contact|visit|follow|fu|known|news|alive)|follow|censor")
_END_DATE = re.compile(r"(dateof)?(end|exit|stop|event|outcome|status)(date|dt)?|adt|dod")
_ENDS = set("exit end death event last seen contact censoring or out".split())
_OF_DATES = {"date", "of", "dt", "on", "datum"}
_TIME = re.compile(r"[a-z]?times?|aval|t?stop|exit|time2|t|(time)?(days|weeks|months|years)")
_TIMELIKE = re.compile(r"time|surv|duration|follow|(^| )(day|week|month|year|yr|fu|tte|dur)s?( |$)")
_START = re.compile(r"t?start(time)?|(time|t)[01]|entry(time)?|enter|timein|begin")
_AGE_AT_START = re.compile(r"age(at)?(entry|start|in)|(entry|start)age")
_TIME_TO = re.compile(r"(time|days|weeks|months|years)to(?P<event>\w+)")
_STATUS = set(
    "status fustat event death dead died cens censor censored cnsr relapse recurrence os "
    "recur progression progressed relapsed pfs dfs rfs "
    "deceased alive dthfl fallecido muerte verstorben tod décès décédé overleden".split()
)
_OTHER_STATUSES = set(
    "marital smoking performance menopausal er pr her receptor nodal node employment insurance "
    "hiv mutation".split()
)
_NUMBER = {"no", "nr", "num", "number", "id", "key", "code"}
_OF_A_PATIENT = set("hospital hosp chart case file folder medical clinic registry ur".split())
_GLUED_ID = re.compile(
    r"(rand|uniq|study|subj|ind|new|child|eye)?id|seqn|(hosp|chart|case)(no|nr|num)"
)


def _parts(name: str) -> set[str]:
    return set(words(without_unit(name)))


def _glued(name: str) -> str:
    return "".join(words(without_unit(name)))


def says_outcome(name: str) -> bool:
    return (bool(_parts(name) & _OUTCOME) or _glued(name) == "y") and not says_before(name)


def says_before(name: str) -> bool:
    return bool(_parts(name) & _BEFORE)


def says_later(name: str) -> bool:
    """That it was measured once treatment had begun."""
    is_later = bool(_parts(name) & _LATER or _LATER_VISIT.search(" ".join(words(name))))
    is_later |= says_end(name)
    return (is_later or says_follow_up(name) or says_harm(name)) and (not says_before(name))


def is_baseline_of(name: str, outcome: str) -> bool:
    """Whether it is named as the outcome is, but with "before" for "after"."""
    stem = [word for word in words(outcome) if word not in _AFTER]
    return says_before(name) and [word for word in words(name) if word not in _BEFORE] == stem


def says_trait(name: str) -> bool:
    return bool(_parts(name) & _TRAITS)


def says_nominal(name: str) -> bool:
    """That its numbers are codes with no order."""
    return bool(_parts(name) & _NOMINAL) and _parts(name) <= _NOMINAL | {"id", "code", "group"}


def says_harm(name: str) -> bool:
    return any(phrase <= _parts(name) for phrase in _HARMS)


def says_bookkeeping(name: str) -> bool:
    return bool(_BOOKKEEPING.fullmatch(name.casefold()))


def says_count(name: str) -> bool:
    return bool(_parts(name) & _COUNT) and _parts(name) <= _COUNT | _OF_COUNTS


def says_total(name: str) -> bool:
    parts = _parts(name) - _OF_COUNTS
    return bool(parts) and (parts <= _TOTAL or _glued(name).endswith(("atrisk", "groupsize")))


def may_be_total(name: str) -> bool:
    """A "size" is more often a tumour's."""
    return says_total(name) or _glued(name) == "size"


def says_the_others(name: str) -> bool:
    """That it counts those without the outcome."""
    return bool(_parts(name) & _OTHERS) and _parts(name) <= _OTHERS | {"n"}


def says_weight(name: str) -> bool:
    return bool(_WEIGHT.fullmatch(_glued(name)))


def may_be_weight(name: str) -> bool:
    return _glued(name).removeprefix("final") in ("weight", "wt", "wgt", "pw")


def says_events(name: str) -> bool:
    """That it counts those with the outcome."""
    return bool(_parts(name) & _EVENTS)


def says_share(name: str) -> bool:
    """That it is worked out from the counts beside it."""
    return "%" in name or bool(
        _parts(name) & {"percent", "percentage", "pct", "proportion", "rate"}
    )


def says_follow_up(name: str, status: str = "") -> bool:
    """A bare "time", or the time to some event, is follow-up only beside a status of that event."""
    glued = "".join(word for word in words(without_unit(name)) if word not in ("mo", "mos"))
    if time_to := _TIME_TO.fullmatch(glued):
        event = time_to["event"]
        return not status or says_status(status) or event[:4] in _glued(status)
    is_a_time = bool(_TIME.fullmatch(glued)) and (not status or says_status(status))
    return is_a_time or bool(_FOLLOW_UP.fullmatch(glued) or _FOLLOW_UP_ABROAD.search(glued))


def says_exposure(name: str) -> bool:
    """That it is the time over which something was counted."""
    return bool(_EXPOSURE.fullmatch(_glued(name)))


def says_time(name: str) -> bool:
    """That it is how long a patient was watched, in some words or other."""
    return says_follow_up(name) or _glued(name) in ("duration", "period", "exposure")


def numbers_visits(name: str, values: int) -> bool:
    """A bare "time" or "period" with a few values does."""
    return values <= 8 and _glued(name) in ("time", "t", "period")


def says_when(name: str) -> bool:
    """That it is the date, time or number of a visit, as "sleep hours" is not."""
    parts = _parts(name)
    is_named = bool(parts & _WHEN) and parts <= _WHEN | _ABOUT_WHEN | _NUMBER
    return is_named or bool(_GLUED_WHEN.fullmatch(_glued(name)))


def says_last_seen(name: str) -> bool:
    """That it is when a patient with no event was last known to have none."""
    return bool(_LAST_SEEN.search(_glued(name)) or _FOLLOW_UP_ABROAD.search(_glued(name)))


def says_just_time(name: str) -> bool:
    return bool(_TIME.fullmatch(_glued(name)))


def may_be_a_time(name: str) -> bool:
    return bool(_TIMELIKE.search(" ".join(words(name))))


def says_time_to_an_event(name: str) -> bool:
    return bool(_TIME_TO.fullmatch(_glued(name))) and not says_last_seen(name)


def says_date_of_event(name: str) -> bool:
    """Of a column of dates."""
    is_named = says_status(name) or says_outcome(name) or bool(_END_DATE.fullmatch(_glued(name)))
    return is_named and not says_last_seen(name)


def says_end(name: str) -> bool:
    """That it is the age, or the day's number, at which follow-up ended."""
    parts = _parts(name) - {"age", "at", "of", "day", "date"}
    return bool(parts) and parts <= _ENDS


def event_of_date(name: str) -> str:
    """A name for the status, such as "Death" for `Date of death`."""
    event = " ".join(word for word in words(name) if word not in _OF_DATES)
    return "Death" if event == "dod" else event.capitalize()


def says_start(name: str, time: str) -> bool:
    """That it is when follow-up began, on the scale on which `time` is when it ended."""
    is_an_age = bool(_AGE_AT_START.fullmatch(_glued(name)))
    return "age" in _parts(time) if is_an_age else bool(_START.fullmatch(_glued(name)))


def kinship(time: str, status: str) -> int:
    """How alike two names are, as `pfs_months` and `pfs_event` are, or `dtime` and `death`."""
    shared = {word[:4] for word in _parts(time)} & {word[:4] for word in _parts(status)}
    return 2 * len(shared) + (_glued(time)[:1] == _glued(status)[:1])


def says_status(name: str) -> bool:
    return bool(_parts(name) & _STATUS) and not _parts(name) & _OTHER_STATUSES


def may_name_the_patient(name: str) -> bool:
    """As "Hospital Number" and `RANDID` may. "Hospital ID" more often names the hospital."""
    parts = _parts(name)
    is_a_number = bool(parts & _OF_A_PATIENT) and bool(parts & (_NUMBER - {"id", "code"}))
    return is_a_number or bool(_GLUED_ID.fullmatch(_glued(name)))

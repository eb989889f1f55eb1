"""Which values of a column say that the patient has died."""

from ..cohort.derived import ANY_VALUE
from ..cohort.name_hints import (
    means_death,
    means_no,
    means_no_event_yet,
    means_yes,
    words_without_numbers,
)
from ..cohort.table import Cohort

type Reading = tuple[str, ...]
"""The values that mean death, on one way to read a column."""

_MOST_STATES = 12
_DATES_OF_DEATH = {"dod", "dthdt", "dthdtc"}
_ALIVE = {"alive", "living", "survived", "surviving", "survivor"}
_EITHER_WAY = {"vital", "os", "survival", "life"}
_MAY_BE_REVERSED = {"cens", "censor", "censored", "cnsr"}
_FILLERS = set(
    "all any at cause current date dt event final flag follow followup fu has ind indicator is "
    "last n no of on or outcome overall patient state status still up y yes yn".split()
)
_BY_A_TIME = set("within by in d day days m month months yr yrs year years".split())


def readings_of_death(cohort: Cohort, name: str) -> list[Reading]:
    """None if the column is about something else, and two if its codes may run either way."""
    title = _title(cohort, name)
    of_death = _words_for_death(title)
    says_when = cohort.kinds[name] == "date" or "to" in title
    if "to" in title:  # As in `Days to death`.
        title -= {"to", "time", *_BY_A_TIME}
    # With any other word, as in `Father died` or `Cardiac death`, it is not every patient's death.
    if title - of_death - _ALIVE - _EITHER_WAY - _MAY_BE_REVERSED - _FILLERS:
        return []
    if of_death and (says_when or ("cause" in title and "all" not in title)):
        return _filled_in(cohort, name)
    levels = cohort.levels(name, _MOST_STATES)
    spoken = cohort.variable(name, levels).spoken
    dead = tuple(level for level in levels if _says_dead(spoken(level)))
    return [dead] if dead else _of_a_flag(title, levels)


def counts_every_death(cohort: Cohort, status: str) -> bool:
    """If only up to a time, as `Death at 5 years` does."""
    levels = cohort.levels(status, _MOST_STATES)
    topic = _title(cohort, status) - _BY_A_TIME - _FILLERS - _MAY_BE_REVERSED
    is_about_life = bool(topic) and topic <= _words_for_death(topic) | _ALIVE | _EITHER_WAY
    return is_about_life or any(
        map(means_death, map(cohort.variable(status, levels).spoken, levels))
    )


def _filled_in(cohort: Cohort, name: str) -> list[Reading]:
    """A time or a cause of death, which for the living is blank, 0 or a word such as "Alive"."""
    levels = cohort.levels(name, _MOST_STATES)
    causes = tuple(level for level in levels if level != "0" and not means_no_event_yet(level))
    if len(causes) < len(levels):
        return [causes] if causes else []
    return [(ANY_VALUE,)] if cohort.frame[name].isna().any() else []


def _of_a_flag(title: set[str], levels: tuple[str, ...]) -> list[Reading]:
    """Any value beside its two, such as "Unknown" or 9, is no death."""
    of_death, of_life = bool(_words_for_death(title)), bool(title & _ALIVE)
    yes = tuple(level for level in levels if level == "1" or means_yes(level))
    no = tuple(level for level in levels if level == "0" or means_no(level))
    is_clear = not title & _MAY_BE_REVERSED and ("0" in levels or "2" not in levels)
    if is_clear and of_death and not of_life and yes:
        return [(*yes, "2") if "2" in levels else yes]  # Deaths from two causes.
    if is_clear and of_life and not of_death and no:
        return [no]
    codes = [level for level in levels if level in yes + no or (len(level) == 1 and level != "9")]
    is_about_life = of_death or of_life or title & _EITHER_WAY
    return [(code,) for code in codes] if is_about_life and len(codes) == 2 else []


def _says_dead(level: str) -> bool:
    """As "1:DECEASED" and "Died of disease" do, and "Not dead" does not."""
    said = words_without_numbers(level)
    return means_death(level) or (bool(said) and means_death(said[0]))


def _title(cohort: Cohort, name: str) -> set[str]:
    return set(words_without_numbers(cohort.title(name)))


def _words_for_death(title: set[str]) -> set[str]:
    return {word for word in title if word in _DATES_OF_DEATH or means_death(word)}

"""What no longer fits when a study is set on a later export, as questions.

Their answers are the keywords of `Changes`.
"""

from collections.abc import Iterable

from ..cohort.column import MOST_LEVELS
from ..cohort.name_hints import evident_time_unit
from ..cohort.names import quoted
from ..cohort.question import Answer, Question
from ..cohort.table import Cohort
from ..cohort.units import factor
from .editing import ROLE_WORDS, UNUSED, role_of
from .roles import Roles

_MOST_BUTTONS = 8


def lost(column: str, roles: Roles, cause: str, candidates: Iterable[str] = ()) -> Question:
    """About a column that the study needs, and that this file lacks or cannot fill."""
    role = role_of(roles, column)
    use = "" if role == UNUSED else f" ({ROLE_WORDS[role]})"
    answers = [Answer(f"It is now {name}", {"renamed": {column: name}}) for name in candidates]
    without = Answer("Go on without it", {"without": [column]})
    text = f"The study uses '{column}'{use}. {cause}"
    return Question("lost", column, text, (*answers[:_MOST_BUTTONS], without))


def unreadable(column: str, cause: str) -> Question:
    text = f"What was said of '{column}' does not fit this file. {cause}"
    return Question("unreadable", column, text, (_afresh(column),))


def now_in_the_file(column: str) -> Question:
    text = f"'{column}' was worked out from other columns, and this file has its own of that name."
    return Question("own", column, text, (Answer("Use the file's", {"unchanged": [column]}),))


def fixed_day(column: str, day: object) -> Question:
    text = f"'{column}' is worked out up to {day}. Is that day right for this file too?"
    answers = (
        Answer("Yes, keep that day", {"unchanged": [column]}),
        Answer("No, leave the column out", {"without": [column]}),
    )
    return Question("day", column, text, answers)


def changed_meaning(
    old: Cohort, column: str, roles: Roles, new: Cohort, name: str
) -> Question | None:
    """If it has another unit or other values. `column` and `roles` are as the old file had them."""
    answers = [Answer("It still holds", {"unchanged": [column]}), _afresh(column)]
    before, now = old.units.get(column), new.units.get(name)
    if column in (roles.time, roles.exposure):
        before = roles.time_unit or evident_time_unit(column, before)
        now = evident_time_unit(name, now)
    if before and now and before != now:
        change = f"was in {before}, and is now in {now}"
        answers = [_afresh(column)]
        if name in new.units and factor(now, before):
            answers.insert(0, Answer(f"Convert it to {before}", {"convert": {name: before}}))
    elif old.kinds[column] != new.kinds[name] and column != roles.patient_id:
        if new.column(name).doubt:  # It is asked as any file's would be.
            return None
        change = f"was read as {old.describe(column)}, and is now {new.describe(name)}"
    elif _is_recoded(old, column, roles, new.levels(name, MOST_LEVELS)):
        levels = (quoted(c.levels(n, MOST_LEVELS)) for c, n in ((old, column), (new, name)))
        change = "held {}, and now holds {}".format(*levels)
    else:
        return None
    text = f"'{name}' {change}. What was said of its values may no longer hold."
    return Question("meaning", column, text, tuple(answers))


def _is_recoded(old: Cohort, column: str, roles: Roles, now: tuple[str, ...]) -> bool:
    """New values matter where one was singled out, merged or labelled: 1 may have become 2."""
    before = old.levels(column, MOST_LEVELS)
    is_coded = old.kinds[column] == "category" or column in roles.categorical or len(before) == 2
    is_coded |= column == roles.outcome and bool(roles.time)
    if not (is_coded and before and now) or column == roles.site or set(now) == set(before):
        return False
    is_compared = column == roles.treatment and roles.control is not None
    if column == roles.outcome or is_compared or len(now) == 1:
        return True
    recipes = old.options.get("derive", {}).items()
    by_value = (name for name, recipe in recipes if recipe[0] in ("merge", "died first"))
    is_read = any(column in old.column(name).sources for name in by_value)
    return bool(is_read or roles.labels.of_values(column)) and not set(now) <= set(before)


def _afresh(column: str) -> Answer:
    return Answer("Set it up afresh", {"afresh": [column]})

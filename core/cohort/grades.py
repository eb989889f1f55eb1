"""Labels that evidently have an order, such as mild, moderate and severe."""

import re
from collections.abc import Sequence
from itertools import pairwise

from .name_hints import evident_good
from .names import fold, natural_order, words, words_and_acronyms

_WORST_TO_BEST = (
    "dead/death/died < very poor/very bad < poor/bad < fair/moderate/average < good < very good "
    "< excellent",
    "dead/death/died < very much worse < much worse/considerable deterioration "
    "< worse/worsened/deteriorated/moderate deterioration < slightly worse/minimally worse "
    "< same/unchanged/no change/stable < slightly better/slightly improved/minimally improved "
    "< better/improved/moderate improvement < much better/much improved/considerable improvement "
    "< very much better/very much improved < cured/resolved",
    "pd/progressive disease/progression < sd/stable disease/stable/none/no response "
    "< pr/partial response/partial/partial remission < vgpr "
    "< cr/complete response/complete/complete remission",
    "dead/death/died < vegetative/vegetative state < severe disability < moderate disability "
    "< good recovery",
    "very dissatisfied < dissatisfied < neutral < satisfied < very satisfied",
)
_LEAST_TO_MOST = (
    "none/no/absent/nil/normal/not at all < minimal/trace < mild/slight/a little/minor "
    "< some/somewhat < moderate/moderately < moderately severe < marked/quite a bit "
    "< severe/a lot/major < very severe/extreme/extremely/very much < life threatening/critical "
    "< dead/death/fatal",
    "no symptoms < no significant disability < slight disability < moderate disability "
    "< moderately severe disability < severe disability < dead/death",
    "never < rarely/seldom < sometimes/occasionally < often/frequently < very often < always",
    "none < very low < low < medium/moderate/intermediate/normal < high < very high",
    "strongly disagree < disagree < neutral < agree < strongly agree",
    "0 < i < ii < iii < iv < v < vi",
)
_EXTENTS = {"none", "partial", "complete"}
"""Of a response or of a paralysis, so the column's name must say which end is best."""
_OFF_A_SCALE = set("unknown other missing applicable hours days weeks months years".split())
_TURNING = set("change reduction free control decrease drop no not without".split())
_FEWER_IS_BETTER = set("mrs rankin ecog nyha ctcae pain severity toxicity disability".split())
_MORE_IS_BETTER = set("gos gose gcs barthel improvement relief satisfaction".split())


def evident_order(levels: Sequence[str]) -> tuple[str, ...] | None:
    """Lowest first: by the numbers that they start with, or else by a scale of words."""
    numbers = [re.match(r"[<>≤≥= ]*-?\d+(\.\d+)?", text) for text in _distinguishing(levels)]
    is_numbered = all(numbers) and len({found[0] for found in numbers if found}) == len(levels)
    if is_numbered and not _OFF_A_SCALE & set(words(" ".join(_distinguishing(levels)))):
        return tuple(natural_order(levels))
    for scale in (*_WORST_TO_BEST, *_LEAST_TO_MOST):
        if ranks := _ranks(levels, scale):
            return tuple(level for _, level in sorted(zip(ranks, levels, strict=True)))
    return None


def higher_is_better(name: str, order: Sequence[str]) -> bool | None:
    """If the labels or the column's name say so."""
    says_only_extent = {fold(level) for level in order} <= _EXTENTS
    for scale in () if says_only_extent else _WORST_TO_BEST:
        if ranks := _ranks(order, scale):
            rises = {after > before for before, after in pairwise(ranks)}
            return rises.pop() if len(rises) == 1 else None
    by_name = _more_is_better(name)
    usual = evident_order(order)
    if by_name is None or usual is None or list(order) not in (list(usual), list(usual)[::-1]):
        return None
    return by_name == (order[0] == usual[0])


def _more_is_better(name: str) -> bool | None:
    parts = words_and_acronyms(name)
    if bool(parts & _FEWER_IS_BETTER) == bool(parts & _MORE_IS_BETTER):
        return evident_good(name, None)
    return None if parts & _TURNING else bool(parts & _MORE_IS_BETTER)


def _ranks(levels: Sequence[str], scale: str) -> list[int] | None:
    """None unless each label has a step of its own."""
    steps = [step.split("/") for step in scale.split(" < ")]
    rank_of = {said: rank for rank, step in enumerate(steps) for said in step}
    for texts in (levels, _distinguishing(levels)):
        spoken = [" ".join(word for word in words(t) if not word.isdigit()) or t for t in texts]
        ranks = [rank_of.get(said, -1) for said in spoken]
        if min(ranks) >= 0 and len(set(ranks)) == len(ranks):
            return ranks
    return None


def _distinguishing(levels: Sequence[str]) -> list[str]:
    """Without a word that all of them have, as in "Grade II" and "Mild pain"."""
    parts = [fold(level).split() for level in levels]
    common = set.intersection(*map(set, parts)) - {"site", "ward", "type", "group", "centre"}
    return [" ".join(word for word in part if word not in common) for part in parts]

"""From a command's files and options to a cohort or an analysis. A saved study may be either."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..errors import DataError
from ..saving.study_file import holds_study
from . import options
from .terminal import note

if TYPE_CHECKING:
    from ..evaluation.analysis import Analysis
    from ..study.study import Source, Study


def check_outputs(outputs: dict[str, str | None], *inputs: str | None) -> None:
    """`outputs` has each option's path. None may take the place of another file of this job."""
    taken = {Path(path).resolve(): "reads" for path in filter(None, inputs)}
    for option, path in outputs.items():
        if path is None:
            continue
        if use := taken.get(Path(path).resolve()):
            raise DataError(f"{option} names a file that this job {use}. Choose another name.")
        taken[Path(path).resolve()] = "also writes"


def source(file: str, given: dict[str, Any]) -> Source:
    """`given` has the options of `options.reading`, and perhaps of `options.like`."""
    like = given.pop("like", None)
    keywords = options.take_reading(given) | options.take_changes(given)
    if like or holds_study(file):
        return _from_study(file, like, keywords).source
    return _source(file, keywords)


def analysis(file: str, given: dict[str, Any]) -> Analysis:
    """`given` has the options of `options.modelling`, `options.reading` and `options.like`.

    A saved study that none of them changes keeps its stored model.
    """
    like = given.pop("like")
    reading = options.take_reading(given) | options.take_changes(given)
    stated = options.stated(given)
    is_study = holds_study(file)
    for name in () if like or is_study else ("outcome", "predictors"):
        if name not in stated:
            raise click.UsageError(f"Missing option '--{name}'.")
    if not (like or is_study):
        return _new_analysis(_source(file, reading), stated)

    from ..evaluation.analysis import Analysis
    from ..evaluation.saved_study import READ_OTHERWISE, open_study
    from ..study.carrying import check_adjusts

    if not (like or reading or stated):
        if stored := open_study(file).analysis():
            return stored
        note(f"{READ_OTHERWISE} It is fitted again here.")
    found = Analysis.of(_from_study(file, like, reading | stated))
    check_adjusts(found.study, found.sample)
    return found


def _source(file: str, reading: dict[str, Any]) -> Source:
    if unused := [name for name in options.CHANGES if name in reading]:
        raise click.UsageError(f"--{unused[0]} needs a saved study, as FILE or with --like.")
    from ..cohort.reader import file_content
    from ..study.source import Source

    source = Source.read(*file_content(file), **reading)
    if doubt := source.cohort.origin.header.doubt:
        raise doubt.error()
    return source


def _new_analysis(source: Source, stated: dict[str, Any]) -> Analysis:
    from ..evaluation.analysis import Analysis
    from ..study.study import Study

    outcome, predictors = stated.pop("outcome"), stated.pop("predictors")
    study = Study.from_keywords(source.cohort, outcome, predictors, stated)
    return Analysis.of(
        replace(study, source=source, answered=frozenset({"design"} & stated.keys()))
    )


def _from_study(file: str, like: str | None, keywords: dict[str, Any]) -> Study:
    from ..cohort.reader import file_content
    from ..evaluation.saved_study import open_study
    from ..study.carrying import carry_over

    if like and holds_study(file):
        raise click.UsageError("--like is for a new export, and FILE is a saved study itself.")
    study = open_study(like or file).study
    if not (like or keywords):
        return study
    content, name = file_content(file) if like else (study.source.content, study.cohort.name)
    carried = carry_over(study, content, name, keywords)
    settled = carried.settled()
    if like:
        note(" ".join(carried.notes))
    return settled

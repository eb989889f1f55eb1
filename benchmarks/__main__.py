"""`python -m benchmarks [PART ...]` prints a Markdown table for each part."""

import click

from . import (
    accuracy,
    advice,
    clinical_sets,
    first_picture,
    grades,
    interfaces,
    python,
    recalibration,
    registries,
    sharing,
    survival,
)
from .measure import HEADER

_RUNS = (
    python.reading,
    python.linear,
    python.splines,
    python.other_shapes,
    python.families,
    python.workflows,
    python.growth,
    python.many_predictors,
    accuracy.truths,
    accuracy.intervals,
    accuracy.shapes,
    accuracy.joint,
    interfaces.command_line,
    interfaces.start_up,
    interfaces.pages,
    first_picture.first_pictures,
    interfaces.load,
    survival.hazards,
    survival.hazard_interfaces,
    survival.hazard_truths,
    grades.grades,
    grades.grade_interfaces,
    grades.grade_truths,
    registries.registries,
    registries.registry_interfaces,
    registries.registry_truths,
    advice.who_benefits,
    advice.refusals,
    advice.advice_interfaces,
    recalibration.recalibration_truths,
    recalibration.recalibration_interfaces,
    sharing.calculator,
    sharing.saved_studies,
    clinical_sets.clinical_sets,
)
PARTS = {run.__name__: run for run in _RUNS}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
def main(parts: tuple[str, ...]) -> None:
    """Run these parts, or all. It needs R and its peers, Chromium, and an idle machine."""
    for name in parts or PARTS:
        click.echo(f"\n### {name.replace('_', ' ').capitalize()}\n\n{HEADER}")
        for row in PARTS[name]():
            click.echo(row)


main()

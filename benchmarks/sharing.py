"""What lasts and what travels: the calculator, the saved study, and a reload."""

import json
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np

import core
from core.reports.spreadsheets import to_csv

from .dashboard import ROOT, Visitor, chromium, serve
from .interfaces import INPUT_TO_PAINT
from .measure import Row, once, timed
from .python import SEED
from .truths import trial

_ANSWERS = """(patients) => patients.map((values) => {
  const { number } = calculator.answers.patient({ values, focus: 0 });
  return ["estimate", "lower", "upper"].map(number);
})"""


def _command(*words: str | Path) -> None:
    subprocess.run(
        [sys.executable, "-m", "core", *words], cwd=ROOT, check=True, capture_output=True
    )


def calculator() -> Iterator[Row]:
    ihh = core.demonstration_cohort().frame
    optional = ["Glow", "Telekinetic-Ability", "Control-Before"]
    wide = trial("saturating", 20_000, SEED, 40).drop(columns="p")
    cases = {
        "the demonstration": (
            core.fit(ihh, "Control-After", ["Age", "Dose"], optional=optional),
            ihh.assign(**{name: ihh[name].where(ihh.index % 3 > 0) for name in optional[:2]}),
        ),
        "40 predictors": (core.fit(wide, "y", list(wide.drop(columns="y"))), wide),
    }
    with TemporaryDirectory() as folder, chromium() as browser:
        model, file = Path(folder, "model.json"), Path(folder, "calculator.html")
        for name, (fit, data) in cases.items():
            seconds, page = timed(partial(core.calculator, fit))
            yield Row(f"Python: {name}", seconds, note=f"{len(page) / 1e6:.1f} MB")
            fit.save(model)
            run = partial(_command, "calculator", model, "--out", file)
            yield Row(f"Command: {name}", once(run)[0])

            tab = browser.new_page(offline=True)
            yield Row(f"Opening it: {name}", once(partial(tab.goto, file.as_uri()))[0])
            for slider in ("Age", "Dose"):
                times = tab.get_by_role("slider", name=slider).evaluate(INPUT_TO_PAINT)
                yield Row(f"{slider} slider, input to paint: {name}", median(times))

            patients = data[list(fit.roles.inputs)][:300]
            as_chosen = {one.name: str for one in fit.variables if one.levels}
            records = patients.astype(as_chosen).to_json(orient="records", double_precision=15)
            entered = json.loads(records)
            expected = 100 * fit.predict(patients)[["estimate", "lower", "upper"]].to_numpy()
            gap = np.nanmax(np.abs(np.array(tab.evaluate(_ANSWERS, entered)) - expected))
            yield Row(f"Furthest from `predict`, 300 patients: {name}", gap, unit="points")


def saved_studies() -> Iterator[Row]:
    with TemporaryDirectory() as folder, chromium() as browser, serve() as server:
        file, study = Path(folder, "cohort.csv"), Path(folder, "cohort.study")
        for rows in (2_000, 200_000):
            file.write_bytes(to_csv(trial("saturating", rows, SEED).drop(columns="p")))
            roles = ["--outcome", "y", "--predictors", "Age,Dose", "--no-validation"]
            save = partial(_command, "fit", file, *roles, "--save-study", study)
            yield Row(f"Command: fit and save a study, {rows:,} rows", once(save)[0])
            opening = timed(lambda: core.open_study(study).analysis())[0]
            yield Row(f"Python: open it, {rows:,} rows", opening)

            visitor = Visitor(browser, server.url)
            visitor.headline()
            visitor.upload(file)
            visitor.fit()
            seconds = once(visitor.page.reload)[0] + once(visitor.headline)[0]
            yield Row(f"Page: reload to the number, {rows:,} rows", seconds)
            visitor.go("Score and share")
            for button in ("Save study", "Calculator"):
                seconds = once(partial(visitor.download, button))[0]
                yield Row(f"Page: {button}, {rows:,} rows", seconds)

"""The saved study's file, and joining a model to its own cohort."""

import io
import json
import zipfile
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import core
from core.cohort.options import Options
from core.evaluation import analysis as analysis_module
from core.evaluation.analysis import Analysis
from core.evaluation.own_cohort import own_analysis
from core.evaluation.saved_study import SavedStudy
from core.saving import study_file, study_schema
from core.study.settings import Settings
from core.study.study import Source

from .conftest import CLINIC
from .studies import ACCOUNT, READING, as_csv, export, fitted, january, study_of

KEPT = Path(__file__).parent / "saved" / "fictional-1.study"
PATIENTS = pd.read_csv(KEPT.with_suffix(".csv"))


def members(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(parts, method=zipfile.ZIP_DEFLATED):
    written = io.BytesIO()
    with zipfile.ZipFile(written, "w", method) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return written.getvalue()


def edited(name, old, new):
    parts = members(KEPT.read_bytes())
    assert old in parts[name]
    return zipped(parts | {name: parts[name].replace(old, new, 1)})


def test_the_first_version_opens_whole_with_the_same_numbers_and_fits_nothing(monkeypatch):
    for function in ("fit_sample", "with_rivals"):
        monkeypatch.delattr(analysis_module, function)
    saved = core.open_study(KEPT)
    analysis = saved.analysis()
    found = analysis.chosen_fit().predict(PATIENTS)
    pd.testing.assert_frame_equal(found, PATIENTS[found.columns], atol=1e-9, rtol=0)
    assert analysis.study.account == ACCOUNT and analysis.unsettled == []
    assert analysis.sample.cohort.title("Age") == "Age in years" and saved.cohort.fictional
    assert (analysis.chosen, analysis.study.settings.degree) == ("polynomial", 2)
    assert saved.cohort.frame.Age.isna().sum() == 3 and "High" in saved.cohort.kinds


def test_a_study_comes_back_as_it_was_and_says_what_it_holds():
    content = january().to_bytes()
    before, after = january().study, SavedStudy.from_bytes(content).study
    assert replace(after.description, reading={}, roles=None) == replace(
        before.description, reading={}, roles=None
    )
    assert after.sample().roles == before.sample().roles
    assert after.cohort.frame.equals(before.cohort.frame)
    assert members(content)["patient-data.csv"] == before.source.content
    assert b"HOLDS PATIENT DATA" in content[:100]
    assert study_file.file_name("../a b/Ward 3.xlsx") == "Ward-3-PATIENT-DATA.study"


def test_the_format_has_every_reading_option():
    assert study_schema.Reading.__struct_fields__ == tuple(field.name for field in fields(Options))


def test_maximum_likelihood_keeps_the_rows_that_it_was_chosen_among():
    chosen = Analysis.of(january().study).choosing("linear", Settings("linear", "mle"))
    for analysis, rows in ((chosen, 160), (Analysis.of(chosen.study), 157)):
        fit = analysis.fit("linear", chosen.study.settings)
        reopened = SavedStudy.from_bytes(SavedStudy.of(analysis, fit).to_bytes()).analysis()
        assert (reopened.sample.size, reopened.fit("linear", fit.settings).n) == (rows, 157)


def test_a_default_that_has_changed_since_gives_way_to_the_models():
    unstated = replace(january().study, roles=replace(january().study.roles, control=None))
    against_new = replace(january().fit, roles=replace(january().fit.roles, control="New"))
    for fit in (january().fit, against_new):
        assert SavedStudy(unstated, fit).analysis().sample.roles.control == fit.roles.control


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: KEPT.read_bytes()[:-300], "damaged"),
        (lambda: edited("patient-data.csv", b"New", b"Usual"), "damaged"),
        (lambda: edited("study.json", b"observational", b"randomised"), "damaged"),
        (lambda: edited("study.json", b'"format_version": 1', b'"format_version": 2'), "newer"),
        (lambda: zipped({"study.json": b"[" * 100_000}), "damaged"),
        (lambda: zipped({"study.json": bytes(11 * 2**20)}), "limit in a saved study is 10 MB"),
        (lambda: zipped(members(KEPT.read_bytes()), zipfile.ZIP_BZIP2), "damaged"),
        (lambda: (CLINIC / "percent.xlsx").read_bytes(), "not a saved study"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(content, cause):
    with pytest.raises(core.DataError, match=cause):
        SavedStudy.from_bytes(content())


def test_an_oversize_member_is_refused_by_its_stated_size():
    content = bytearray(KEPT.read_bytes())
    size_at = content.rindex(b"PK\x01\x02") + 24
    content[size_at : size_at + 4] = (2**31).to_bytes(4, "little")
    with pytest.raises(core.DataError, match="2,048 MB"):
        study_file.decode(bytes(content))


def test_any_changed_byte_is_refused_or_harmless():
    whole = KEPT.read_bytes()
    expected = study_file.decode(whole)
    rng = np.random.default_rng(0)
    refused = 0
    for place in [*range(-300, 0), *rng.integers(len(whole), size=200)]:
        content = bytearray(whole)
        content[place] ^= int(rng.integers(1, 256))
        try:
            assert study_file.decode(bytes(content)) == expected
        except core.DataError:
            refused += 1
    assert refused > 200


def test_a_study_that_was_zipped_again_opens():
    parts = dict(reversed(members(KEPT.read_bytes()).items()))
    parts["study.json"] = json.dumps(json.loads(parts["study.json"])).encode()
    assert study_file.decode(zipped(parts)) == study_file.decode(KEPT.read_bytes())


def test_loading_a_study_as_a_model_takes_only_the_model():
    assert core.load(KEPT).to_bytes() == core.open_study(KEPT).fit.to_bytes()


def test_a_model_that_cannot_be_shared_is_saved_with_its_study_and_stays_so():
    saved = replace(january(), fit=replace(january().fit, with_rare=("Age",)))
    reopened = SavedStudy.from_bytes(saved.to_bytes())
    with pytest.raises(core.DataError, match="cannot be shared"):
        reopened.fit.to_bytes()


def test_a_study_with_rare_values_opens_whole():
    data = export().assign(Ward=["A", "B"] * 79 + ["C", "D"])
    data.loc[9, "Arm"] = "Other"
    saved = fitted(study_of(as_csv(data), inputs=["Age", "Ward"]))
    reopened = SavedStudy.from_bytes(saved.to_bytes()).analysis().chosen_fit()
    assert own(saved.fit, as_csv(data))
    assert reopened.predict(saved.cohort).equals(saved.fit.predict(saved.cohort))


def own(fit, content, name="again.csv", reading=READING):
    return own_analysis(core.Fit.from_bytes(fit.to_bytes()), Source.read(content, name, **reading))


def test_a_model_knows_its_own_cohort_however_it_was_saved():
    fit, workbook = january().fit, io.BytesIO()
    export().to_excel(workbook, index=False)
    reordered = export().iloc[:, ::-1].drop(columns="Visits")
    for content in (as_csv(export(), sep=";"), workbook.getvalue(), as_csv(reordered)):
        analysis = own(fit, content)
        assert analysis.chosen_fit().predict(PATIENTS).equals(fit.predict(PATIENTS))
        assert analysis.sample.variables == fit.variables
        assert analysis.sample.outcome.columns == fit.outcome.columns


@pytest.mark.parametrize(
    "other",
    [
        lambda d: export(1),
        lambda d: d[:-1],
        lambda d: d.assign(Age=d.Age + (d.index == 50)),
        lambda d: d.assign(Status=d.Status.mask(d.index == 50, 3 - d.Status)),
        lambda d: d.assign(Arm=d.Arm.replace("New", "Other drug")),
        lambda d: d.assign(**{"Patient ID": d.index // 2}),
        lambda d: d.drop(columns="Arm"),
    ],
)
def test_another_cohort_is_never_taken_for_its_own(other):
    assert own(january().fit, as_csv(other(export()))) is None


def test_weights_side_effects_and_who_is_who_are_part_of_a_cohort():
    rows = np.arange(160)
    data = export().assign(**{"Patient ID": rows // 2, "W": 1 + rows % 3, "Rash": rows % 5 // 4})
    data["Age"] = 40 + rows // 4
    study = study_of(as_csv(data), inputs=["Age"], weights="W", harm="Rash", model="linear")
    fit = Analysis.of(study).fit("linear", study.settings)
    assert own(fit, as_csv(data))
    regrouped = {"Patient ID": rows // 4 * 2 + rows % 2}
    for change in ({"W": 1 + rows % 4}, {"Rash": rows % 4 // 3}, regrouped):
        assert own(fit, as_csv(data.assign(**change))) is None


def test_a_recalibrated_model_has_no_cohort_of_its_own():
    source = Source.read(as_csv(export()), "again.csv", **READING)
    assert own_analysis(replace(january().fit, recalibrations=("elsewhere",)), source) is None


def test_a_role_that_was_ruled_out_is_not_asked_again():
    content = (CLINIC / "survey-weights.csv").read_bytes()
    cohort = core.read_cohort(content)
    fit = core.fit(cohort, "Response", ["Age", "Dose"], weights=False, model="linear")
    assert "weights" in own(fit, content, reading={}).study.roles.ruled_out


def test_a_study_is_applied_to_a_later_export_in_python(tmp_path):
    (path := tmp_path / "february.csv").write_bytes(as_csv(export(1)))
    later = january().applied_to(path, degree=3)
    expected = fitted(study_of(path.read_bytes(), degree=3)).fit
    assert later.fit.predict(PATIENTS).equals(expected.predict(PATIENTS))
    assert later.study.account == ACCOUNT

"""A study's settings on a later export: all that fits is carried over, and the rest is asked."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import core
from core.study.carrying import carry_over, check_adjusts
from core.study.intake import read_like
from core.study.questions import open_questions
from core.study.roles import Roles
from core.study.study import Source, Study

from .studies import ACCOUNT, READING, as_csv, export, study_of

STUDY = study_of(as_csv(export()))
LATER = export(1)


def carried(frame, like=STUDY, **keywords):
    content = frame if isinstance(frame, bytes) else as_csv(frame)
    return carry_over(like, content, "february.csv", keywords)


def answering(frame, words, like=STUDY):
    """The only question's text, and the study once it has been answered."""
    (question,) = carried(frame, like).questions
    (answer,) = (answer for answer in question.answers if answer.words.startswith(words))
    return question.text, carried(frame, like, **answer.reading).settled()


def workbook(**sheets):
    content = io.BytesIO()
    with pd.ExcelWriter(content) as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, index=False)
    return content.getvalue()


def test_everything_carries_over_and_is_said_to():
    found = carried(LATER.assign(Ward="A").drop(columns="Visits"))
    study = found.settled()
    assert study.roles == replace(STUDY.roles, after_treatment=())
    assert (study.settings, study.account, study.answered) == (STUDY.settings, ACCOUNT, {"design"})
    assert (
        study.cohort.frame.equals(core.read_cohort(study.source.content, **READING).frame)
        and found.is_later_export
    )
    said = " ".join(found.notes)
    assert all(word in said for word in ("labels", "By choice", "Polynomial", "'Visits'", "'Ward'"))
    assert not carried(LATER.drop(columns="Status")).is_later_export


def test_a_renamed_column_keeps_its_answers_and_label():
    text, study = answering(LATER.rename(columns={"Age": "AGE_Y"}), "It is now AGE_Y")
    assert "'Age'" in text and study.cohort.frame.AGE_Y.isna().sum() == 3
    assert study.sample().variables[0].title == "Age in years"
    assert carried(LATER.rename(columns=str.upper)).settled().roles.treatment == "ARM"


def test_the_source_of_a_derived_column_is_asked_for():
    renamed = LATER.rename(columns={"BP": "Pressure"})
    assert "High" in answering(renamed, "It is now")[1].roles.predictors
    assert answering(renamed, "Go on without")[1].roles.predictors == ("Age", "Arm")
    assert "its own" in answering(LATER.assign(High=["No", "Yes"] * 80), "Use the file's")[0]


def test_an_emptied_column_is_asked_about():
    assert "Age" not in answering(LATER.assign(Age=np.nan), "Go on without")[1].roles.predictors


def test_only_a_column_that_could_fill_the_role_is_offered_in_its_place():
    dated = LATER.drop(columns="Age").assign(Born="1950-01-31", Height=170)
    (question,) = carried(dated).questions
    assert [answer.words for answer in question.answers] == ["It is now Height", "Go on without it"]
    assert not carried(dated, renamed={"Age": "Born"}, without=["Age"]).questions


def test_a_recoded_outcome_never_keeps_its_event_unasked():
    like = study_of(as_csv(export().assign(Status=lambda d: d.Status - 1)), event=1, labels={})
    text, study = answering(LATER, "Set it up afresh", like)
    assert "held '0' and '1', and now holds '1' and '2'" in text
    assert any(asked.column == "Status" for asked in open_questions(study.cohort, study.roles))
    assert carried(LATER, like, afresh="Status", event=2).settled().sample().roles.event == "2"


def test_merged_categories_that_are_spelled_otherwise_are_asked_about():
    reading = {"derive": {"Late": ("merge", "Stage", "Late", "II", "III")}}
    stages = export().assign(Stage=["I", "II", "III", "I"] * 40)
    like = study_of(as_csv(stages), reading=reading, inputs=["Late"])
    (question,) = carried(LATER.assign(Stage=["I", "IIa", "III", "I"] * 40), like).questions
    assert "now holds 'I', 'IIa' and 'III'" in question.text


def test_another_unit_is_converted_or_set_up_afresh():
    def with_stay(frame, scale, unit):
        return frame.assign(Stay=[f"{scale * (1 + row % 9)} {unit}" for row in frame.index])

    like = study_of(as_csv(with_stay(export(), 7, "days")), inputs=["Age", "Stay"])
    study = answering(with_stay(LATER, 1, "weeks"), "Convert it to days", like)[1]
    assert study.cohort.frame.Stay.equals(like.cohort.frame.Stay)


def test_a_fixed_day_and_the_order_of_dates_are_checked():
    born = [f"{1 + row % 12:02}/{1 + row % 11:02}/19{40 + row % 50}" for row in range(160)]
    reading = {"dates": "day-first", "derive": {"Years": ("years", "Born", "2025-01-31")}}
    like = study_of(as_csv(export().assign(Born=born)), reading=reading, inputs=["Years"])
    text, study = answering(LATER.assign(Born=born), "Yes, keep", like)
    assert "2025-01-31" in text and study.cohort.frame.Years.equals(like.cohort.frame.Years)
    (question,) = carried(LATER.assign(Born=["01/25/1950", *born[1:]]), like).questions
    assert question.kind == "dates"


def test_a_new_sheet_is_asked_about_and_a_vanished_layout_is_not():
    reading = READING | {"sheet": "Jan"}
    like = study_of(workbook(Notes=LATER[:2], Jan=export()), "a.xlsx", reading)
    study = answering(workbook(Jan=export(), Feb=LATER), "Feb", like)[1]
    assert study.cohort.frame["Patient ID"][0] == 2000 and study.roles == like.roles
    assert not carried(workbook(Feb=LATER), like).questions
    titled = study_of(b"Title\n\n" + as_csv(export()), reading=READING | {"header_row": 3})
    assert len(carried(LATER, titled).settled().cohort.frame) == 160


def test_a_new_doubt_is_asked_though_an_old_one_was_denied():
    like = replace(STUDY, roles=replace(STUDY.roles, ruled_out=frozenset({"weights", "counts"})))
    weights = np.random.default_rng(0).uniform(1, 9, 160).round(2)
    study = carried(LATER.assign(**{"Sampling weight": weights}), like).settled()
    assert study.roles.ruled_out == {"counts"}
    with pytest.raises(core.DataError, match="888"):
        carried(LATER.assign(Age=LATER.Age.replace(999, 888))).settled().sample()


def test_keywords_override_the_study():
    keywords = {"predictors": ["Systolic"], "model": "linear", "keep": [999]}
    study = carried(LATER, **keywords, labels={"Arm": "Care"}).settled()
    assert study.roles.predictors == ("Systolic", "Arm") and study.settings.model == "linear"
    assert study.cohort.frame.Age.max() == 999
    assert dict(study.roles.labels.columns).keys() == {"Status", "Age", "Arm"}
    assert not carried(LATER.drop(columns="Age"), predictors=["High"]).questions
    trial = replace(STUDY, roles=replace(STUDY.roles, design="randomised"))
    other = carried(LATER, trial, treatment="High").settled()
    assert (other.roles.design, other.roles.control, other.answered) == (
        "observational",
        None,
        set(),
    )


def test_a_model_that_leaves_out_a_new_confounder_is_refused():
    like = study_of(as_csv(export()), optional=["Visits"], after_treatment=[])
    study = carried(LATER, replace(like, uses_measurements=False)).settled()
    with pytest.raises(core.DataError, match="'Visits' went with the treatment"):
        check_adjusts(study, study.sample())


@pytest.mark.parametrize(
    ("name", "written"), [("Time", "{:.2f} months"), ("Time (months)", "{}"), ("fu_months", "{}")]
)
def test_follow_up_in_another_unit_is_never_read_in_the_old_one(name, written):
    rng = np.random.default_rng(0)
    days = rng.integers(10, 2000, 200)
    data = pd.DataFrame({"Age": rng.integers(40, 80, 200), "Died": rng.integers(0, 2, 200)})
    source = Source.read(as_csv(data.assign(Time=days)), "january.csv")
    like = Study(source, Roles(outcome="Died", predictors=("Age",), time="Time", time_unit="days"))
    later = data.assign(**{name: [written.format(day / 30) for day in days]})
    (question,) = carried(later, like, renamed={"Time": name}).questions
    assert "was in days, and is now in months" in question.text
    for answer in question.answers:
        study = carried(later, like, renamed={"Time": name}, **answer.reading).settled()
        sample = study.sample()
        in_days = sample.y[1] * {"days": 1, "months": 30}[sample.outcome.clock.column.unit]
        np.testing.assert_allclose(in_days, days, rtol=0.04)


def test_a_list_is_read_with_the_studys_codes_for_missing():
    data = pd.DataFrame({"Age": np.arange(20, 60), "Score": np.arange(40) % 10})
    study = Study(Source.read(as_csv(data), "a.csv", missing={"Score": [9]}), STUDY.roles)
    listed = Source.read(as_csv(data[8:10]), "list.csv")
    assert read_like(listed, study).cohort.frame.Score.isna().tolist() == [False, True]

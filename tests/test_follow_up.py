"""Follow-up as clinics record it: what is asked, and what the patient is told."""

import html
import re
import shlex
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import core
from benchmarks.followed_truths import followed_trial
from core import cli
from core.cohort.variable import Variable
from core.consult.consultation import Consultation
from core.consult.course import take_course
from core.consult.slices import take_slice
from core.evaluation.own_cohort import own_analysis
from core.sentences.times import Clock, usual_horizon
from core.study.proposal import propose_roles
from core.study.questions import open_questions
from core.study.study import Source
from pages.shared.visit import Draft

from .conftest import CLINIC
from .test_pages import assert_every_tab_draws, fit, opened, text, upload
from .test_time_to_event import ROLES

TRIAL = followed_trial("proportional", 400, 0)
DAYS = (365.25 * TRIAL.Years).round()
DIED = TRIAL.Status == 1
BASE = pd.DataFrame({"Age": TRIAL.Age.round(), "Arm": np.where(TRIAL.Drug, "Drug", "Placebo")})
PATIENT = {"Age": 60, "Arm": "Drug"}
START = pd.Timestamp("2010-01-13") + pd.to_timedelta(np.arange(400), "D")
END = pd.Series(START + pd.to_timedelta(DAYS.to_numpy(), "D"))
FILES = {
    "0 and 1": ({"Follow-up (days)": DAYS, "Death": DIED * 1}, []),
    "1 and 2": ({"time": DAYS, "status": DIED + 1}, ["1", "Death", "Days"]),
    "words": ({"os_days": DAYS, "Status": np.where(DIED, "1:DECEASED", "0:LIVING")}, []),
    "two ways to be censored": (
        {
            "Survival days": DAYS,
            "Status": np.where(DIED, "Dead", np.where(DAYS % 2, "Alive", "Lost to follow-up")),
        },
        [],
    ),
    "CNSR": ({"AVAL": DAYS, "CNSR": ~DIED * (1 + DAYS % 2)}, ["Death", "Days"]),
    "a flag for the censored": ({"time": DAYS, "censored": ~DIED * 1}, ["1", "Death", "Days"]),
    "a flag for the living": ({"fu_days": DAYS, "Alive": np.where(DIED, "No", "Yes")}, ["Yes"]),
    "two columns of days": (
        {
            "days_to_death": DAYS.where(DIED),
            "days_to_last_followup": DAYS.mask(DIED),
            "Death": DIED * 1,
        },
        ["days_to_death or else"],
    ),
    "a pair of dates": (
        {
            "Born": START - pd.Timedelta(days=20_000),
            "Diagnosis": START,
            "Last seen": END,
            "Death": DIED * 1,
        },
        ["From Diagnosis to Last seen"],
    ),
    "dates and no status": (
        {"Surgery": START, "Date of death": END.where(DIED), "Last contact": END.mask(DIED)},
        ["Whether Date of death", "From Surgery to Date of death or else Last contact"],
    ),
}


def draft_of(columns, base=BASE):
    source = Source.read(base.assign(**columns).to_csv(index=False).encode(), "clinic.csv")
    return Draft(source, propose_roles(source.cohort))


def asked(draft):
    return [q for q in open_questions(draft.source.cohort, draft.roles) if q.kind != "design"]


def answered(draft, *words):
    for start in words:
        draft.answer(next(a for q in asked(draft) for a in q.answers if a.words.startswith(start)))
    return draft


def fitted(draft):
    return core.fit(draft.source.cohort, **draft.roles.keywords)


def paragraphs(page):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", "", page.split("<main>")[1])).split())


@pytest.mark.parametrize("name", FILES)
def test_every_way_of_recording_follow_up_gives_the_same_chance(name):
    columns, answers = FILES[name]
    draft = answered(draft_of(columns), *answers)
    expected = core.fit(BASE.assign(t=DAYS, y=DIED), "y", ["Age", "Arm"], time="t")
    assert asked(draft) == [] and fitted(draft).horizon == 1826
    pd.testing.assert_frame_equal(fitted(draft).predict(PATIENT), expected.predict(PATIENT, 1826))


def test_follow_up_is_known_by_its_values_and_a_laboratory_value_is_not_taken_for_it():
    rng = np.random.default_rng(0)
    early = np.where(DIED, rng.exponential(300, 400), rng.uniform(0, 5000, 400)).round()
    with pytest.raises(core.DataError, match="time='edrel'"):
        core.fit(BASE.assign(edrel=early, rel=DIED * 1), "rel", ["Age"])
    troponin = np.exp(rng.normal(3 - 2 * DIED, 1.2)).round(1)
    assert core.fit(BASE.assign(trop=troponin, rel=DIED * 1), "rel", ["Age"]).n == 400


def test_a_status_is_a_yes_or_no_only_once_the_user_says_so():
    draft = draft_of({"Follow-up (days)": DAYS.where(DIED, 4000), "Response": DIED * 1})
    assert [question.kind for question in asked(draft)] == ["time"]
    assert fitted(answered(draft, "Everyone was followed equally long")).family == "bernoulli"
    with pytest.raises(core.DataError, match="outcome='Death', time='Follow-up'"):
        core.fit(BASE.assign(**{"Follow-up": DAYS, "Death": DIED}), "Follow-up", ["Age"])


@pytest.mark.parametrize("name", ["censored-follow-up.csv", "cnsr.csv"])
def test_the_clinic_files(name):
    source = Source.read((CLINIC / name).read_bytes(), name)
    fit = fitted(Draft(source, propose_roles(source.cohort)))
    if name == "cnsr.csv":
        assert (fit.roles.outcome, fit.roles.event, fit.roles.time) == ("CNSR", "0", "AVAL")
    else:
        benefit = fit.benefit(PATIENT).iloc[0]
        assert benefit.lower < 0 < benefit.upper and benefit.support != "outside"


def test_a_negative_time_or_an_event_before_entry_is_asked_about_and_a_time_of_0_is_kept():
    odd = DAYS.copy()
    odd[:3] = -12, 0, 0
    draft = draft_of({"Follow-up (days)": odd, "Death": DIED * 1})
    assert "'-12' (row 2)" in asked(draft)[0].text
    assert fitted(answered(draft, asked(draft)[0].answers[0].words)).n == 399
    seen = START + pd.to_timedelta(odd.to_numpy(), "D")
    draft = answered(draft_of({"Entry": START, "Last seen": seen, "Death": DIED * 1}), "From")
    assert "wrong order" in asked(draft)[0].text
    assert fitted(answered(draft, "Yes, take it as missing")).n == 399


@pytest.mark.parametrize(
    ("change", "keywords", "cause"),
    [
        ({"tstart": DAYS // 2}, {}, "delayed entry"),
        ({"tstart": DAYS // 2, "id": np.arange(400) // 2}, {}, "look like start-stop rows"),
        ({"id": np.arange(400) // 2}, {}, "start-stop rows and repeated events"),
        ({"t": DAYS.where(DIED)}, {}, "blank for most patients whose 'y' is '0'"),
        ({"t": 0}, {}, "is 0 for every patient"),
        ({"t": np.where(DIED, "long", "short")}, {}, "must hold numbers"),
        ({"y": 0}, {}, "No patient has had an event"),
        ({"y": DAYS}, {}, "cannot say how follow-up ended"),
        ({"y": DAYS % 3}, {"event": 1}, "censored='0'"),
        ({"y": DAYS % 3}, {"censored": 0}, "event='2'"),
        ({"y": np.where(DIED, "Dead", "Alive")}, {"event": "Alive"}, "cannot be the event"),
        ({}, {"censored": 7}, "never holds '7'"),
        ({}, {"horizon": -1}, "above 0"),
        ({}, {"time_unit": "parsecs"}, "no unit of time"),
        ({}, {"family": "normal"}, "no other family"),
        ({}, {"design": "case-control"}, "followed from the start"),
        ({}, {"time": None, "horizon": 5}, "need a column of follow-up"),
    ],
)
def test_what_cannot_be_modelled_is_refused_with_its_cause(change, keywords, cause):
    data = BASE.assign(t=DAYS, y=DIED * 1).assign(**change)
    with pytest.raises(core.DataError, match=re.escape(cause)):
        core.fit(data, "y", ["Age"], **{"time": "t"} | keywords)


def test_two_eyes_may_be_said_to_count_from_0_and_no_one_need_be_censored():
    data = BASE.assign(t=DAYS, y=1, id=np.arange(400) // 2)
    assert core.fit(data, "y", ["Age"], time="t", entry=False).source.patients == 200


@pytest.mark.parametrize(
    ("limit", "unit", "spoken"),
    [
        (2000, "days", "5 years"),
        (1825, "days", "5 years"),
        (500, "days", "12 months"),
        (160, "days", "90 days"),
        (50, "months", "3 years"),
        (0.7, "years", "6 months"),
        (30, "years", "10 years"),
        (160, "", "time 100"),
    ],
)
def test_the_horizon_is_a_usual_time_within_follow_up(limit, unit, spoken):
    horizon = usual_horizon(limit, unit)
    clock = Clock(Variable("time", unit), horizon)
    assert horizon <= limit and clock.spoken(horizon) == spoken
    assert clock.shown(horizon) in clock.steps(limit, 20)


def test_the_handout_says_pythons_numbers():
    fit = core.fit(
        BASE.assign(Days=DAYS, Death=DIED),
        "Death",
        ["Age", "Arm"],
        time="Days",
        design="randomised",
    )
    treated, control = (
        round(100 * fit.predict(PATIENT | {"Arm": arm}, 1096).estimate[0])
        for arm in ("Drug", "Placebo")
    )
    months = fit.time_gained(PATIENT, 1096).estimate[0] * 12 / 365.25
    page = core.handout(fit, PATIENT, at=1096)
    words = paragraphs(page)
    assert f"By 3 years, {treated} of 100 patients like this have died." in words
    assert f"With “Placebo”, {control} of 100 have died." in words
    assert f"the average time alive is {round(months, 1):g} months longer because of this" in words
    assert page.count("<polyline") == 2


@pytest.mark.parametrize("truth", ["competing", "crossing"])
def test_every_slice_and_curve_holds_pythons_numbers_and_100_icons(truth):
    data = followed_trial(truth, 900, 1)
    data["Drug"] = data.Drug * np.random.default_rng(0).integers(1, 40, 900)
    fit = core.fit(data, **ROLES)
    state = Consultation.of(fit, {"values": {"Age": 80, "Drug": 20, "Years": 4}, "pins": [30]})
    for name, rows in (("Years", [0.5, 4, 7]), ("Age", [45, 80])):
        taken = take_slice(fit, state, name, rows, [0, 20])
        for row, value in enumerate(rows):
            patient = state.values | {name: value}
            at = patient.pop("Years")
            assert taken.numbers["estimate"][row, 1] == pytest.approx(
                100 * fit.predict(patient, at).estimate[0]
            )
            assert taken.said["when"].at(row, 1) == f"By {at:g} years,"
            marks = {kind: counts[row, 1] for kind, counts in taken.numbers.items()}
            if truth == "competing":
                assert marks["competing"] == round(
                    100 * fit.predict_competing(patient, at).estimate[0]
                )
            icons = [
                marks.get(kind, 0) for kind in ("always", "gained", "lost", "competing", "never")
            ]
            assert sum(icons) == 100 and min(icons) >= 0
    course = take_course(fit, state, "Age", [45, 80])
    for curve, dose in enumerate((0, 20, 30)):
        expected = fit.predict(state.patient(fit) | {"Drug": dose}, course.times[6]).estimate[0]
        assert course.chances.value[1, curve, 6] == pytest.approx(100 * expected, rel=1e-4)


def test_the_dose_is_chosen_at_the_horizon():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"Dose": rng.uniform(0, 100, 3000).round()})
    waits = rng.exponential(5 * np.exp(data.Dose / 50))
    fit = core.fit(
        data.assign(Years=waits.clip(0, 8), Death=waits < 8), "Death", ["Dose"], time="Years"
    )
    for at in (2, 5):
        needed = 50 * np.log(at / 5 / -np.log(1 - 0.25))
        assert core.lowest_dose(fit, {}, 0.25, at=at).dose == pytest.approx(needed, abs=8)


def test_the_command_line_fits_and_scores_by_a_time(tmp_path):
    data, file, model = followed_trial("competing", 300, 2), tmp_path / "a.csv", tmp_path / "m.json"
    data.to_csv(file, index=False)
    roles = "--outcome Status --predictors Age,Drug --time Years --censored 0 --event 1 --horizon 3"
    done = CliRunner().invoke(cli.main, ["fit", str(file), *roles.split(), "--out", str(model)])
    assert "Chances and scores are by 3 years." in done.output and "Concordance" in done.output
    CliRunner().invoke(
        cli.main, ["predict", str(model), str(file), "--at", "2", "--out", str(tmp_path / "b.csv")]
    )
    scored = pd.read_csv(tmp_path / "b.csv").dropna(subset="estimate")
    assert set(scored.by) == {"2 years"}
    np.testing.assert_allclose(
        scored.estimate, core.load(model).predict(data, 2).estimate[scored.index]
    )


def test_a_study_with_follow_up_gets_every_page():
    data = followed_trial("competing", 300, 3).rename(columns={"Drug": "Arm"})
    app = fit(
        upload(opened(), "trial.csv", data.to_csv(index=False).encode()),
        "0",
        "1",
        "Relapse",
        "Death",
    )
    assert app.session_state.visit.fit.family == "time-to-event"
    assert_every_tab_draws(app)
    upload(app, "later.csv", data.drop(columns="Status").to_csv(index=False).encode())
    assert not app.exception and "said error" not in text(app)


@pytest.mark.parametrize(("start", "end"), [("age_at_entry", "age_at_exit"), ("diag", "death")])
def test_follow_up_between_two_ages_or_day_numbers_is_offered(start, end):
    began = 40.0 + np.arange(400) % 37
    table = {start: began, end: began + (DAYS / DAYS.max() * 15).round(2), "status": DIED * 1}
    cohort = core.read_cohort(pd.DataFrame(table).assign(sex=np.arange(400) % 2))
    roles = propose_roles(cohort)
    assert roles.outcome == "status" and end not in roles.predictors
    with pytest.raises(core.DataError, match=re.escape(f"('less', '{end}', '{start}')")):
        core.fit(cohort, "status", ["sex"])
    derived = core.read_cohort(pd.DataFrame(table), derive={"Time": ("less", end, start)})
    assert derived.frame.Time.max() == pytest.approx(15)


def test_a_horizon_with_hardly_an_event_is_refused():
    with pytest.raises(core.DataError, match="only 0 patients had the event by then"):
        core.fit(BASE.assign(t=DAYS + 10, y=DIED * 1), "y", list(BASE)[:1], time="t", horizon=5)


def test_another_hospitals_coding_of_the_status_is_asked_about():
    data = BASE.assign(t=DAYS, y=DIED * 1)
    fit = core.fit(data, "y", list(BASE)[:1], time="t")
    theirs = data.assign(y=data.y + 1)
    with pytest.raises(core.DataError, match="censored='1'"):
        core.validate_externally(fit, theirs)
    found = core.validate_externally(fit, theirs, censored=1)
    assert found.scores == core.validate_externally(fit, data).scores
    assert "too low" not in found.verdict
    sicker = core.validate_externally(
        fit, data.assign(t=DAYS // 2, y=(DIED | (DAYS % 2 > 0)) * 1), at=1000
    )
    assert "too low on average" in sicker.verdict


def with_rival_deaths():
    rng = np.random.default_rng(0)
    ends = rng.exponential([[900], [700], [700]], (3, len(BASE)))
    first = ends.argmin(axis=0)
    has_died = (first == 2) | ((first == 1) & (rng.random(len(BASE)) < 0.5))
    return ends.min(axis=0).round() + 1, first, has_died


@pytest.mark.parametrize(
    "deaths",
    [
        lambda died: {"Cardiac death": died * (np.arange(len(died)) % 2), "Died": died * 1},
        lambda died: {"Vital": np.where(died, "Dead", np.resize(["Alive", "Lost"], len(died)))},
        lambda died: {"Date of death": np.where(died, "2021-03-15", "")},
        lambda died: {"Days to death": np.where(died, 100 + np.arange(len(died)), np.nan)},
        lambda died: {"DOD": np.where(died, "2021-03-15", "")},
        lambda died: {"Cause of death": np.where(died, np.resize(["MI", "Stroke"], len(died)), "")},
        lambda died: {"Alive": np.where(died, "No", "Yes")},
        lambda died: {"Died": np.where(died, "Yes", np.resize(["No", "Unknown"], len(died)))},
        lambda died: {"Death (0/1)": died * 1},
        lambda died: {"Death": died * np.resize([1, 2], len(died))},
        lambda died: {"Cause of death": np.where(died, "Cancer", "Alive")},
        lambda died: {
            "Vital": np.where(died, np.resize(["Dead", "Died of MI"], len(died)), "Alive")
        },
        lambda died: {"Survived": ~died * 1},
    ],
)
def test_deaths_in_a_column_of_their_own_compete(deaths):
    days, first, has_died = with_rival_deaths()
    draft = draft_of({"Days": days, "Relapse": (first == 1) * 1, **deaths(has_died)})
    draft.roles = replace(draft.roles, outcome="Relapse", time="Days", event=None, censored=())
    assert f"{(first == 2).sum()} patients died" in " ".join(q.text for q in asked(draft))
    with pytest.raises(core.DataError, match="Did death end"):
        fitted(draft)
    fit = fitted(answered(draft, "Yes, they died first"))
    assert asked(draft) == []
    whole = BASE.assign(t=days, y=first)
    expected = core.fit(whole, "y", ["Age", "Arm"], time="t", time_unit="days", censored=0, event=1)
    pd.testing.assert_frame_equal(fit.predict(PATIENT), expected.predict(PATIENT))
    page = paragraphs(core.handout(fit, PATIENT))
    assert "have had “Relapse”" in page and "have died first" in page


@pytest.mark.parametrize(
    ("name", "alive", "dead"),
    [("Vital status", 0, 1), ("os_event", 0, 1), ("death", 1, 2), ("death_censor", 1, 0)],
)
def test_an_unclear_code_for_death_is_asked_about(name, alive, dead):
    days, first, has_died = with_rival_deaths()
    cells = np.where(has_died, dead, alive)
    draft = draft_of({"Days": days, "Relapse": (first == 1) * 1, name: cells})
    draft.roles = replace(draft.roles, outcome="Relapse", time="Days", event=None, censored=())
    answered(draft, f"Yes, and {dead} means death")
    assert ((draft.source.cohort.frame["Relapse first"] == "Death") == (first == 2)).all()
    either = BASE.assign(Days=days, Progression=(first > 0) * 1, **{name: cells})
    assert core.fit(either, "Progression", ["Age"], time="Days").converged


def test_deaths_are_asked_about_beside_a_third_status_or_as_a_side_effect():
    days, first, has_died = with_rival_deaths()
    data = BASE.assign(Days=days, Relapse=(first == 1) * 1, Died=has_died * 1)
    with pytest.raises(core.DataError, match="Did death end"):
        core.fit(data, "Relapse", ["Age", "Arm"], time="Days", harm="Died")
    data.loc[:20, "Relapse"] = 2
    with pytest.raises(core.DataError, match="Did death end"):
        core.fit(data, "Relapse", ["Age"], time="Days", event=1, censored=0)


@pytest.mark.parametrize(
    ("status", "name", "values"),
    [
        ("Relapse", "Father died", (1, 0)),
        ("Relapse", "Donor", ("Deceased", "Living")),
        ("Relapse", "Living", ("Alone", "With family")),
        ("Death 5y", "Died", (1, 0)),
        ("Death at 5 years", "Died", (1, 0)),
    ],
)
def test_other_deaths_and_later_ones_are_not_asked_about(status, name, values):
    days, first, has_died = with_rival_deaths()
    cells = np.where(has_died, *values)
    data = BASE.assign(Days=days, **{status: (first == 1) * 1, name: cells})
    assert core.fit(data, status, ["Age"], time="Days").converged


def test_a_reopened_studys_report_repeats_its_answers_and_labels(tmp_path, monkeypatch):
    days, first, has_died = with_rival_deaths()
    monkeypatch.chdir(tmp_path)
    BASE.assign(Days=days, Relapse=(first == 1) * 1, Died=has_died * 1).to_csv("a.csv", index=False)
    answers = ["--no-died-first", "--no-treatment", "--value-labels Arm Drug Aspirin"]
    fitting = "fit a.csv --outcome Relapse --time Days --predictors Age,Arm --model linear"
    fitting = f"{fitting} --no-validation --out a.json --save-study a.study {' '.join(answers)}"
    assert CliRunner().invoke(cli.main, fitting).exit_code == 0
    report = CliRunner().invoke(cli.main, "report a.study --folds 2").output
    assert [answer for answer in answers if answer not in report] == []


@pytest.mark.parametrize("status", ["Relapse", "status"])
def test_a_program_must_say_whether_deaths_came_first_and_can_paste_either_answer(status, tmp_path):
    days, first, has_died = with_rival_deaths()
    data = BASE.assign(Days=days, Died=has_died * 1, **{status: (first == 1) * 1})
    data.to_csv(path := tmp_path / "clinic.csv", index=False)
    with pytest.raises(core.DataError, match="Did death end"):
        core.incidence(data, status, "Days")
    with pytest.raises(core.DataError, match=r"died_first=False \(--no-died-first\)") as refusal:
        core.fit(data, status, ["Age"], time="Days")
    hints = re.search(r"with (.*?) \((--.*?)\) and give (.*?) \((--.*?)\)\.", str(refusal.value))
    reading, reading_options, roles, options = hints.groups()

    def command(options):
        words = ["fit", str(path), "--outcome", status, "--time", "Days", "--predictors", "Age"]
        words += ["--no-validation", "--out", str(tmp_path / "model.json")]
        done = CliRunner().invoke(cli.main, [*words, *shlex.split(options)])
        assert done.exit_code == 0, done.output
        return core.load(tmp_path / "model.json")

    pasted = eval(f"core.fit(core.read_cohort(data, {reading}), predictors=['Age'], {roles})")
    whole = BASE.assign(Days=days, y=first)
    competing = core.fit(whole, "y", ["Age"], time="Days", censored=0, event=1)
    alone = core.fit(data.drop(columns="Died"), status, ["Age"], time="Days")
    later = command("--no-died-first")
    for found, expected in [
        (pasted, competing),
        (command(f"{reading_options} {options}"), competing),
        (later, alone),
    ]:
        pd.testing.assert_frame_equal(found.predict(PATIENT), expected.predict(PATIENT))
    assert own_analysis(later, Source.read(path.read_bytes(), path.name))


@pytest.mark.parametrize("answers", [["Relapse", "Yes, they"], ["Yes, they", "Relapse"]])
def test_deaths_and_a_codes_meaning_can_be_settled_in_either_order(answers):
    days, first, has_died = with_rival_deaths()
    draft = draft_of({"Days": days, "status": (first == 1) * 1, "Died": has_died * 1})
    draft.roles = replace(draft.roles, outcome="status", time="Days", event=None, censored=())
    page = paragraphs(core.handout(fitted(answered(draft, *answers)), PATIENT))
    assert asked(draft) == [] and "have had “Relapse”" in page and "have died first" in page


def test_a_death_recipe_refuses_other_codes_and_its_columns_are_no_confounders():
    days, first, has_died = with_rival_deaths()
    data = BASE.assign(Days=days, Relapse=(first == 1) * 1, Died=has_died * 1)
    data["Arm"] = np.where(has_died ^ (np.arange(len(data)) % 5 == 0), "Placebo", "Drug")
    derive = {"First": ("died first", "Relapse", 0, "Died", 1)}
    cohort = core.read_cohort(data, derive=derive)
    fit = core.fit(cohort, "First", ["Age", "Arm"], time="Days", event=1, censored=0)
    assert not fit.left_out.confounders
    with pytest.raises(core.DataError, match="'Died' never holds '1'"):
        core.read_cohort(data.assign(Died=np.where(has_died, "Yes", "No")), derive=derive)


@pytest.mark.parametrize(
    ("answers", "words"),
    [
        (["Relapse", "Death"], "have died first"),
        (["Death", "Relapse"], "have died before any “Relapse”"),
        (["Death", "Death from"], "have died of another cause first"),
    ],
)
def test_a_competing_code_is_asked_about_too(answers, words):
    days, first, _ = with_rival_deaths()
    draft = answered(draft_of({"Days": days, "status": first}), "0", "1", *answers)
    assert asked(draft) == [] and words in paragraphs(core.handout(fitted(draft), PATIENT))


def test_a_change_of_mind_takes_back_the_first_label():
    draft = answered(draft_of({"Days": DAYS, "status": DIED * 1}), "Death")
    draft.roles = replace(draft.roles, event="0", censored=("1",))
    labels = answered(draft, "Death").roles.labels
    assert labels.of_values("status") == {"0": "Death"}


def test_a_saved_model_that_meets_its_cohort_keeps_a_wanted_event_wanted():
    draft = draft_of({"Days": DAYS, "status": DIED * 1})
    fit = core.fit(draft.source.cohort, "status", ["Age"], time="Days", good=True)
    assert own_analysis(fit, draft.source).study.roles.keywords["good"] is True

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import core
from benchmarks.truths import trial
from core.outcomes.families import FAMILIES
from core.saving import model_file
from core.terms.shapes import SHAPES

from .conftest import IHH, MESSY

SAVED = Path(__file__).parent / "saved"


def cohort(family):
    data = trial("saturating", 250, 0, 3).assign(Site=lambda d: np.where(d.index % 3, "A", "B"))
    unit = expit(3 * data.p + data.X3 - 1.5)
    outcomes = {
        "bernoulli": data.y,
        "categorical": data.y + (data.X3 > 0),
        "ordinal": (6 * unit).round(),
        "negative-binomial": (9 * unit**2).round(),
        "amount": np.exp(4 * unit) - 2,
        "normal": 9 * unit,
        "ordered-beta": unit.round(1),
    }
    return data.assign(y=outcomes.get(family, unit))


def assert_round_trip(fit, patients):
    again = core.Fit.from_bytes(fit.to_bytes())
    pd.testing.assert_frame_equal(
        core.score(again, patients), core.score(fit, patients), atol=1e-9, rtol=0
    )
    patient = patients.dropna()[:1]
    assert core.handout(again, patient) == core.handout(fit, patient)
    assert (again.n, again.log_likelihood, again.roles) == (fit.n, fit.log_likelihood, fit.roles)


@pytest.mark.parametrize("model", SHAPES)
@pytest.mark.parametrize("family", [kind.family for kind in FAMILIES])
def test_every_family_and_shape_round_trips(family, model):
    data, keywords = cohort(family), {"family": family, "model": model}
    if family == "time-to-event":
        data, keywords["time"] = data.assign(Until=data.y, y=(data.index % 3 > 0) * 1), "Until"
    assert_round_trip(core.fit(data, "y", ["Age", "Dose", "Site"], **keywords), data)


@pytest.mark.parametrize("method", ["mle", "nuts"])
def test_every_method_round_trips_with_a_joint_model(method):
    data = cohort("bernoulli")
    fit = core.fit(
        data, "y", ["Age", "Dose"], optional=["X3", "Site"], model="linear", method=method
    )
    assert_round_trip(fit, data[["Age", "Dose"]][:10])


@pytest.mark.parametrize("path", sorted(SAVED.glob("*.json")), ids=lambda path: path.stem)
def test_files_of_every_released_format_still_open(path):
    """Never make these files again: they stand for what users have stored."""
    expected = pd.read_csv(path.with_suffix(".csv"))
    found = core.load(path).predict(expected)
    pd.testing.assert_frame_equal(found, expected[found.columns], atol=1e-9)


def test_a_saved_model_holds_no_row_id_or_small_count():
    data = core.simulate_cohort(300, 1).assign(
        **{"Patient ID": lambda d: "MRN" + d.index.astype(str)}
    )
    fit = core.fit(data, **IHH, optional=["Glow"])
    numbers = set()
    json.loads(text := fit.to_bytes(), parse_float=lambda number: numbers.add(float(number)))
    numbers = {number for number in numbers if number != round(number, 2)}
    assert b"MRN" not in text and not numbers & set(
        data[["Age", "Dose", "Glow"]].to_numpy().ravel()
    )
    assert fit.support.neighbours.groups.counts.min() >= 5


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: text[:900], "damaged"),
        (lambda text: text.replace(b'"rows":2000', b'"rows":2001'), "damaged"),
        (lambda text: text.replace(b'"format_version":2', b'"format_version":3'), "newer release"),
        (lambda text: b'{"a": 1}', "not a saved model"),
        (lambda text: b"\x80\x04pickle", "not a saved model"),
    ],
)
def test_a_bad_file_gets_a_clear_message(joint, spoil, cause):
    with pytest.raises(core.DataError, match=cause):
        core.Fit.from_bytes(spoil(joint.to_bytes()))


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    (path := tmp_path / "model.json").write_text("old")
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(core.DataError, match="No space"):
        core.fit(core.read_cohort(MESSY / "clean.csv"), **IHH).save(path)
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("number", [1e30, -1e30, 10**30])
def test_a_huge_number_in_any_field_is_refused(number):
    """Even under a checksum that matches it."""
    envelope = json.loads(core.fit(core.read_cohort(MESSY / "clean.csv"), **IHH).to_bytes())

    def places(node):
        keys = node if isinstance(node, dict) else range(min(len(node), 1))
        for key in keys:
            if isinstance(node[key], dict | list):
                yield from places(node[key])
            elif isinstance(node[key], int | float):
                yield node, key

    found = list(places(envelope["model"]))
    assert len(found) > 40
    for node, key in found:
        before, node[key] = node[key], number
        if isinstance(number, float):
            envelope["checksum"] = model_file._checksum(envelope["model"])
        with pytest.raises(core.DataError, match="damaged"):
            core.Fit.from_bytes(json.dumps(envelope).encode())
        node[key] = before


def test_a_model_that_could_not_be_opened_is_not_saved():
    data = core.simulate_cohort(100, 1).assign(Age=lambda data: 1e30 * data.Age)
    with pytest.raises(core.DataError, match="larger unit"):
        core.fit(data, **IHH, model="linear").to_bytes()


def test_a_file_is_written_in_its_own_folder_with_the_usual_permissions(tmp_path, monkeypatch):
    """On Windows a file keeps the permissions of the folder that it was made in."""
    made_in = []
    monkeypatch.setattr("os.fsync", lambda _: made_in.extend(tmp_path.glob(".saving-*/*")))
    (usual := tmp_path / "usual").touch()
    model_file.write_atomically(path := tmp_path / "model.json", b"new")
    assert not made_in and path.stat().st_mode == usual.stat().st_mode
    path.chmod(0o600)
    private = path.stat().st_mode
    model_file.write_atomically(path, b"newer")
    assert path.stat().st_mode == private and path.read_bytes() == b"newer"

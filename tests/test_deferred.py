"""Small jobs import no JAX, and what is written out in its place gives what it would."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import jax
import numpy as np
import pytest
from numpyro import distributions as dist
from scipy import stats

from benchmarks.dashboard import ROOT
from core.cohort.variable import Variable
from core.intervals import Interval
from core.outcomes import compiled
from core.outcomes.bernoulli import Bernoulli
from core.outcomes.normal import Normal
from core.trees import map_leaves

from .conftest import MESSY

Y = (Variable("y"),)
JOBS = """
import sys
from core.cli import main

for outcome in ("Control-After", "Age"):
    predictors = "Dose" if outcome == "Age" else "Age,Dose"
    roles = ["--outcome", outcome, "--predictors", predictors]
    family = ["--family", "normal"] if outcome == "Age" else []
    main(["fit", sys.argv[1], *roles, *family, "--folds", "2", "--out", "model.json"])
    main(["predict", "model.json", sys.argv[1], "--out", "scored.csv"])
slow = "jax numpyro clevercsv jinja2 plotly.basedatatypes scipy.stats numpy.f2py numpy.testing"
print("Imported:", *(name for name in slow.split() if name in sys.modules))

import jax.numpy
print(jax.numpy.zeros(1).dtype)

from core import deferred
print(deferred.jax.jit is jax.jit and "numpyro" in sys.modules)
"""


def test_fit_and_predict_import_nothing_slow_and_write_only_what_was_asked(tmp_path):
    home = {"HOME": str(tmp_path), "XDG_CACHE_HOME": "", "IHH_DASHBOARD_CACHE": ""}
    environment = os.environ | home | {"PYTHONPATH": str(ROOT), "JAX_ENABLE_X64": "0"}
    command = [sys.executable, "-c", JOBS, MESSY / "clean.csv"]
    printed = subprocess.check_output(command, text=True, cwd=tmp_path, env=environment)
    assert printed.splitlines()[-3:] == ["Imported:", "float64", "True"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model.json", "scored.csv"]


@pytest.mark.parametrize("kind", [Bernoulli, Normal])
def test_the_written_derivatives_are_jaxs(kind):
    rng = np.random.default_rng(0)
    eta = rng.normal(0, 3, (1 + len(kind.shared_priors), 50))
    eta[0, :8] = [0.0, 0.0, -0.0, -0.0, 40, 40, -800, -800]
    y = (np.arange(50) % 2.0 if kind is Bernoulli else rng.normal(size=50))[None]
    expected = compiled.log_density_derivatives(kind.row_distribution, eta, y)
    for ours, theirs in zip(kind(Y).derivatives(eta, y), expected, strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-10, atol=1e-13, strict=True)
    expected = compiled.linked_means(kind.linked_mean, eta)
    for ours, theirs in zip(kind(Y).linked_means(eta), expected, strict=True):
        np.testing.assert_array_equal(ours, theirs, strict=True)


class Heavier(Normal):
    @classmethod
    def distribution(cls, eta):
        return dist.Cauchy(eta[0], jax.numpy.exp(eta[1]))


@pytest.mark.parametrize(("kind", "peer"), [(Normal, stats.norm), (Heavier, stats.cauchy)])
def test_a_subclass_keeps_its_own_distribution(kind, peer):
    eta, y, levels = np.array([[1.0, -2], [0, 1]]), np.array([[4.0, 0]]), np.array([0.1, 0.8])
    expected = peer(eta[0], np.exp(eta[1]))
    np.testing.assert_allclose(kind(Y).derivatives(eta, y).log_density, expected.logpdf(y[0]))
    np.testing.assert_allclose(kind(Y).quantile(eta, levels), expected.ppf(levels))


def test_trees_are_mapped_as_by_jax():
    tree = {"b": Interval(1, 2, 3), "a": [None, (4, {"c": 5})], "d": ()}
    mapped = map_leaves(pow, tree, tree)
    assert mapped == jax.tree.map(pow, tree, tree) and mapped["b"].upper == 27


def test_threads_that_wait_for_jax_share_one_compiled_function(monkeypatch):
    made = []

    def slow_jit(function):
        time.sleep(0.05)
        made.append(function)
        return function

    monkeypatch.setattr(jax, "jit", slow_jit)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(compiled.rowwise(np.negative), np.ones((2, 3))))
    assert len(made) == 1

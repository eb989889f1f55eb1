"""From format version 1 to version 2. No fitted number changes, only where it is kept."""

from itertools import accumulate
from typing import Any

import numpy as np

type Record = dict[str, Any]

_WIDTHS_IN_SPAN = {"normal": 4}
"""Its width is a standard deviation. Any other family's is its whole span."""


def migrate(model: Record) -> Record:
    chain = model["chain"]
    variables = model["variables"]
    outcome = model["outcome"]
    first_measurement = len(variables) - len(chain["measurements"])
    measurements = [
        {"row": row, "inputs": link["inputs"], "regression": _regression(link, variables[row])}
        for row, link in enumerate(chain["measurements"], start=first_measurement)
    ]
    unchanged = ("roles", "settings", "variables", "source", "notes", "validation")
    return {key: model[key] for key in unchanged} | {
        "joint": {
            "regression": _regression(chain["outcome"], outcome),
            "measurements": measurements,
            "treatment": chain["treatment"],
        },
        "tabulates_against_control": False,
        "support": _support(model["support"]),
        "harm": model["harm"] and migrate(model["harm"]),
        "rivals": {name: _regression(link, outcome) for name, link in model["rivals"].items()},
    }


def _regression(link: Record, column: Record) -> Record:
    """Version 1 called it a link. It did not record why a fit had stopped."""
    function = link["function"]
    is_network = function["type"] == "network"
    basis = function["inputs"] if is_network else function
    terms = _terms(basis)
    network = None
    presence = link["presence"][: len(terms)]
    if is_network:
        network = {"units": function["hidden"], "width": basis["blocks"][-1]["stop"]}
        presence.append(1.0)
    unchanged = ("theta", "root", "bayesian", "sampling", "rows", "losses")
    return {key: link[key] for key in unchanged} | {
        "outcome": _outcome(link["response"], column),
        "bases": [_basis(margin) for margin in basis["margins"]],
        "terms": terms,
        "network": network,
        "contrast_root": {"shape": [link["theta"]["shape"][0], 0], "values": []},
        "presence": presence,
        "range_factor": link["stretch"],
        "log_likelihood": link["log_likelihood"],
        "degrees_of_freedom": link["degrees_of_freedom"],
        "status": "peak" if link["converged"] or link["sampling"] else "out-of-steps",
    }


def _outcome(response: Record, column: Record) -> Record:
    width = response["width"]
    return {
        "family": response["family"],
        "columns": [column],
        "origin": response["origin"],
        "width": width,
        "quantiles": response["quantiles"],
        "span": _WIDTHS_IN_SPAN.get(response["family"], 1) * width,
    }


def _basis(margin: Record) -> Record:
    return margin | {"type": "contrasts"} if margin["type"] == "levels" else margin


def _terms(basis: Record) -> list[Record]:
    """Each block is a term. A product named two design columns, and now names two functions."""
    starts = list(accumulate(map(_functions, basis["margins"]), initial=1))
    terms: list[Record] = []
    for block in basis["blocks"]:
        kind = block["kind"]
        if kind == "level":
            terms.append({"type": "intercept"})
        elif kind in ("slope", "curve"):
            functions = block["stop"] - block["start"]
            terms.append({"type": kind, "predictor": block["inputs"][0], "functions": functions})
        else:
            first, second = block["inputs"]
            pairs = basis["products"][block["start"] - starts[-1] : block["stop"] - starts[-1]]
            products = [(left - starts[first], right - starts[second]) for left, right in pairs]
            terms.append(
                {"type": "interaction", "first": first, "second": second, "products": products}
            )
    return terms


def _functions(margin: Record) -> int:
    if margin["type"] == "levels":
        return margin["table"]["shape"][0]
    return 1 if margin["type"] == "line" else 1 + margin["mix"]["shape"][0]


def _support(support: Record) -> Record:
    unchanged = ("predictors", "treatment", "centres", "counts")
    outcomes = np.reshape(support["outcomes"]["values"], support["outcomes"]["shape"])
    mean_outcomes = np.average(outcomes, axis=1, weights=support["counts"]["values"])
    predictor_radii, measured_radii = zip(support["near"], support["far"], strict=True)
    return {key: support[key] for key in unchanged} | {
        "ranges": support["axes"],
        "empty_cells": support["holes"],
        "predictor_radii": predictor_radii,
        "measured_radii": measured_radii,
        "mean_outcomes": mean_outcomes.tolist(),
    }

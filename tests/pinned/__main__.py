import json

from . import CASES, FOLDER, fitted, released_models, sentences


def write(name, cases):
    """A line for each case, so that a change shows where it is."""
    lines = [
        f"{json.dumps(case)}: {json.dumps(found, ensure_ascii=False)}"
        for case, found in cases.items()
    ]
    (FOLDER / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")


def rounded(found):
    return {name: [float(f"{value:.6g}") for value in values] for name, values in found.items()}


write("fits", {case: rounded(fitted(case)) for case in CASES})
write("sentences", {case: sentences(fit) for case, (fit, _) in released_models().items()})

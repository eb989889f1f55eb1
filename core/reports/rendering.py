"""Templates to self-contained HTML, with every value escaped."""

from datetime import date
from pathlib import Path
from typing import Any

import jinja2

from ..sentences.voice import INTENDED_USE
from ..version import VERSION

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(template: str, **values: Any) -> str:
    shared = {"today": date.today().isoformat(), "version": VERSION, "intended_use": INTENDED_USE}
    return _TEMPLATES.get_template(template).render(shared | values)

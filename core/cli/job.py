"""A command that does one job and exits, so that starting and stopping are most of its time."""

import atexit
import gc
from typing import Any

import click

from ..deferred import spare_numpys_tools


class Job(click.Command):
    def invoke(self, context: click.Context) -> Any:
        spare_numpys_tools()
        atexit.register(gc.freeze)  # Or Python would search every module for garbage as it exits.
        return super().invoke(context)

"""Modules that are imported at their first use, since they are slow to import and often unused.

JAX and NumPyro alone take longer than all the rest of a small job, and the commonest models are
fitted and asked with no need of them. So `core` takes them from here, and from nowhere else.
"""

import os
import sys
import threading
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

# Two threads that enter one package by different modules may each be given half of it.
_IMPORTING = threading.RLock()
_loaders: list[Callable[[], Any]] = []


class _Deferred:
    def __init__(self, load: Callable[[], Any]) -> None:
        self._load = cache(load)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._load(), name)


def deferred(name: str, package: str | None = None, first: Callable[[], None] | None = None) -> Any:
    """Stands for `import_module(name, package)`, until one of the module's names is used."""

    def load() -> Any:
        with _IMPORTING:
            if first:
                first()
            return import_module(name, package)

    _loaders.append(load)
    return _Deferred(load)


def load_the_rest() -> None:
    """For a server with nothing else to do, so that no visitor waits for an import."""
    for load in _loaders:
        load()


def spare_numpys_tools() -> None:
    """For our own processes. SciPy copies every name of NumPy's, which would import these too."""
    numpy = import_module("numpy")
    for tool in ("f2py", "testing"):
        vars(numpy).setdefault(tool, deferred(f"numpy.{tool}"))


def _set_up_jax() -> None:
    config = import_module("jax").config
    config.update("jax_enable_x64", True)
    config.update("jax_cpu_enable_async_dispatch", False)
    import_module("numpyro")  # Later, it would make JAX forget all that had been compiled.


# The caller's own program may import JAX, before this module or after it, and trace our models.
os.environ["JAX_ENABLE_X64"] = "1"
if "jax" in sys.modules:
    _set_up_jax()

if TYPE_CHECKING:
    import jax as jax
    import jax.numpy as jnp
    import numpyro as numpyro
    from numpyro import distributions as dist
else:
    jax = deferred("jax", first=_set_up_jax)
    jnp = deferred("jax.numpy", first=_set_up_jax)
    numpyro = deferred("numpyro", first=_set_up_jax)
    dist = deferred("numpyro.distributions", first=_set_up_jax)

__all__ = ["deferred", "dist", "jax", "jnp", "load_the_rest", "numpyro", "spare_numpys_tools"]

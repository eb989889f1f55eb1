"""Arrays nested in tuples, lists and dictionaries, as in `jax.tree` but with no need of JAX."""

from collections.abc import Callable
from typing import Any


def map_leaves(function: Callable[..., Any], tree: Any, *others: Any) -> Any:
    """The same tree, with `function` of each leaf and of those in its place. None stays None."""
    if tree is None:
        return None
    if isinstance(tree, dict):
        return {
            key: map_leaves(function, branch, *(other[key] for other in others))
            for key, branch in tree.items()
        }
    if isinstance(tree, tuple | list):
        branches = [map_leaves(function, *alike) for alike in zip(tree, *others, strict=True)]
        return getattr(tree, "_make", type(tree))(branches)
    return function(tree, *others)

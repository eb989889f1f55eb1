"""Symmetric matrices that should be positive definite, and sometimes are not."""

import numpy as np
from scipy.linalg import lapack

from ..arrays import Array


def inverse(matrix: Array) -> Array:
    """With any downward curvature turned upward."""
    factor, failed = lapack.dpotrf(matrix, lower=True)
    if not failed:
        root, _ = lapack.dtrtri(factor, lower=True)
        return root.T @ root
    values, vectors = np.linalg.eigh(np.nan_to_num(matrix))
    floor = 1e-12 * np.abs(values).max() + 1e-300
    return (vectors / np.maximum(np.abs(values), floor)) @ vectors.T


def solve(matrix: Array, vector: Array) -> Array:
    """`inverse(matrix) @ vector`, in a third of the time."""
    _, solution, failed = lapack.dposv(matrix, vector, lower=True)
    return inverse(matrix) @ vector if failed else solution


def without_downward_curvature(matrix: Array) -> Array:
    """The nearest positive semi-definite matrix."""
    _, failed = lapack.dpotrf(matrix + 1e-9 * np.eye(len(matrix)), lower=True)
    if not failed:
        return matrix
    root = square_root(matrix)
    return root @ root.T


def square_root(matrix: Array) -> Array:
    """R such that R Rᵀ is the matrix, with any negative eigenvalue taken as 0."""
    factor, failed = lapack.dpotrf(matrix, lower=True)
    if not failed and np.isfinite(factor).all():
        return factor
    values, vectors = np.linalg.eigh(np.nan_to_num(matrix))
    return vectors * np.sqrt(np.maximum(values, 0))

"""Validate hyperparameters and other arguments that are not tables."""

from collections.abc import Callable, Collection
from numbers import Integral, Real
from typing import cast

import numpy as np

from knnb._validation.arrays import as_array, as_float_vector
from knnb._validation.types import FloatArray


def check_option(name: str, value: object, options: Collection[object]) -> None:
    if not (value is None or np.isscalar(value)) or value not in options:
        raise ValueError(f"{name}={value!r} is unknown. Choose from {list(options)}.")


def check_number(name: str, value: object, minimum: float, *, integer: bool = False) -> None:
    """Reject anything but a finite number, or an integer, of at least ``minimum``."""
    is_number = isinstance(value, Integral if integer else Real) and not isinstance(value, bool)
    if not (is_number and minimum <= cast(float, value) < np.inf):
        kind = "whole" if integer else "finite"
        raise ValueError(f"{name} must be a {kind} number of at least {minimum}; got {value!r}.")


def check_weights(name: str, values: object, count: int, unit: str) -> FloatArray:
    """Return ``count`` finite numbers >= 0, one per ``unit`` (row, class...), as a new array."""
    is_scalar_weight = unit == "row" and isinstance(values, Real)
    cells = np.full(count, values) if is_scalar_weight else as_array(values)
    if cells.shape != (count,):
        remedy = f"Give {count} numbers, one for each {unit}."
        raise ValueError(f"{name} has shape {cells.shape}. {remedy}")
    weights = as_float_vector(cells, name)
    if not (is_valid := (weights >= 0) & (weights < np.inf)).all():
        i = is_valid.argmin()
        raise ValueError(f"{name} has {weights[i]:g} at position {i}. Use finite numbers >= 0.")
    if weights.max() > 1e308 / count:
        raise ValueError(f"{name} could add up to more than 1e308. Divide it by a constant.")
    return weights


def make_generator[S, G](random_state: S, factory: Callable[[S], G]) -> G:
    """Return ``factory(random_state)``, a random number generator."""
    try:
        return factory(random_state)
    except (TypeError, ValueError):
        remedy = "Pass an int from 0 to 2**32 - 1, or None."
        raise ValueError(f"random_state={random_state!r} is invalid. {remedy}") from None

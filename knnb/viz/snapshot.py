"""Bind functions to a copy of the notebook's globals.

An explorer redraws long after its cell has run. By then a later cell may have reused the name X
for other data, and the slider would silently draw that instead.
"""

import functools
from collections.abc import Callable
from types import FunctionType

_Cached = type(functools.cache(print))


def snapshot_globals(functions: list[Callable[..., object]]) -> list[Callable[..., object]]:
    """Rebind ``functions``, and the notebook functions they call, to a copy of their globals."""
    copies: dict[int, dict[str, object]] = {}
    for function in functions:
        if (namespace := _get_globals(function)) is not None:
            copies[id(namespace)] = dict(namespace)

    def rebind_function(value: Callable[..., object]) -> Callable[..., object]:
        copy = copies.get(id(_get_globals(value)))
        if copy is None:
            return value
        if isinstance(value, functools.partial):
            return functools.partial(rebind_function(value.func), *value.args, **value.keywords)
        if isinstance(value, _Cached):
            return functools.cache(rebind_function(value.__wrapped__))
        assert isinstance(value, FunctionType)
        rebound = FunctionType(value.__code__, copy, None, value.__defaults__, value.__closure__)
        rebound.__kwdefaults__ = value.__kwdefaults__
        return rebound

    for copy in copies.values():
        copy |= {name: rebind_function(value) for name, value in copy.items() if callable(value)}
    return [rebind_function(function) for function in functions]


def _get_globals(value: object) -> dict[str, object] | None:
    if isinstance(value, functools.partial):
        return _get_globals(value.func)
    if isinstance(value, _Cached):
        return _get_globals(value.__wrapped__)
    return value.__globals__ if isinstance(value, FunctionType) else None

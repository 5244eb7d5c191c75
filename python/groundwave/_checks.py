"""Converts arguments, and refuses a bad one with a ValueError that names it."""

import operator
import sys
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]


def reals(name: str, value: ArrayLike) -> Floats:
    """Return an array of real numbers. It stays in single precision if it is in that, and is otherwise in double."""
    if np.ma.is_masked(value):
        raise ValueError(f"`{name}` has masked values; fill them first")
    try:
        array = np.asarray(value)
    except (ValueError, TypeError, RuntimeError) as error:
        raise ValueError(f"`{name}` is not an array of numbers: {error}") from None
    if array.dtype.kind not in "fiu":
        raise ValueError(f"`{name}` must hold real numbers, but holds {array.dtype}")
    return array if array.dtype == np.float32 else array.astype(np.float64, copy=False)


def finite(name: str, value: ArrayLike) -> NDArray[np.float64]:
    """Return an array of finite numbers in double precision."""
    array = reals(name, value).astype(np.float64, copy=False)
    if not np.isfinite(array).all():
        index = np.argwhere(~np.isfinite(array))[0].tolist() if array.ndim else []
        place = f" at index {index}" if index else ""
        raise ValueError(f"`{name}` is {array[tuple(index)]}{place}, but must be finite")
    return array


def number(name: str, value: ArrayLike) -> float:
    """Return one finite number."""
    array = finite(name, value)
    if array.ndim:
        raise wrong_shape(name, array, "one number")
    return float(array)


def positive(name: str, value: ArrayLike) -> float:
    """Return one finite number above zero."""
    result = number(name, value)
    if result <= 0:
        raise ValueError(f"`{name}` is {result:g}, but must be positive")
    return result


def whole(name: str, value: int, least: int = 1) -> int:
    """Return a whole number that is at least `least`."""
    try:
        result = operator.index(value)
    except TypeError:
        raise ValueError(f"`{name}` is {value!r}, but must be a whole number") from None
    if result < least:
        raise ValueError(f"`{name}` is {result}, but must be at least {least}")
    if result > sys.maxsize:
        raise ValueError(f"`{name}` is {result}, which is too large")
    return result


def point(name: str, value: ArrayLike) -> list[float]:
    """Return an x and a y."""
    array = finite(name, value)
    if array.shape != (2,):
        raise wrong_shape(name, array, "an x and a y")
    return [float(array[0]), float(array[1])]


def cell_size(cell: ArrayLike) -> tuple[float, float]:
    """Return the width and the height of a cell, from one number or two."""
    array = finite("cell", cell)
    if array.shape not in ((), (2,)):
        raise wrong_shape("cell", array, "one number, or a width and a height")
    width, height = array.tolist() if array.ndim else (array, array)
    return positive("cell", width), positive("cell", height)


def wrong_shape(name: str, array: Floats, expected: str) -> ValueError:
    """Return the error for an array whose shape is not the expected one."""
    return ValueError(f"`{name}` has the shape {array.shape}, but must be {expected}")

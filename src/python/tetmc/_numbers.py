"""The user's numbers in the types that C takes. The library checks what they mean."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError

Shape = tuple[int | None, ...]  # None stands for any length.


def real_array(value: Any, name: str, shape: Shape | None = None) -> NDArray[Any]:
    """In its own type and order, without a copy."""
    # NumPy would drop the unit of a quantity from pint or astropy.
    if hasattr(type(value), "units") or hasattr(type(value), "unit"):
        raise InputError(f"{name} carries a unit of another library", "give plain numbers in the base unit")
    try:
        array = np.asarray(value)
        array = array.astype(np.float64) if array.dtype == object and array.ndim else array
    except (ValueError, TypeError, RuntimeError, OverflowError) as failure:
        raise InputError(f"{name} is not an array of numbers", str(failure)) from None
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} holds values of type {array.dtype}", "give real numbers")
    if np.ma.is_masked(value):
        raise InputError(f"{name} has masked values", "fill them")
    if shape is not None and (
        array.ndim != len(shape) or any(n not in (None, m) for n, m in zip(shape, array.shape, strict=True))
    ):
        wanted = ", ".join("any" if length is None else str(length) for length in shape)
        raise InputError(f"{name} has the shape {array.shape}", f"give an array of the shape ({wanted})")
    return array


def doubles(value: Any, name: str, shape: Shape | None = None) -> NDArray[np.float64]:
    return np.require(real_array(value, name, shape), np.float64, "CA")


def integers(value: Any, name: str, shape: Shape | None = None) -> NDArray[np.int32]:
    """Whole numbers may come as floats, as they do from MATLAB."""
    array = real_array(value, name, shape)
    with np.errstate(invalid="ignore"):
        whole = np.require(array, np.int32, "CA")
    changed = whole != array
    if changed.any():
        raise InputError(f"{name} holds {array[changed].flat[0]}", "give whole numbers of at most 2^31 - 1")
    return whole


def integer(value: Any, name: str) -> int:
    return int(integers(value, name, ()))


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    array.flags.writeable = False
    return array

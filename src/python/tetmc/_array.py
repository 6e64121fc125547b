"""A result's array, with its errors and units."""

import ctypes
from collections.abc import Iterator
from ctypes import c_char_p, c_int, c_size_t, c_void_p
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import DTypeLike, NDArray

from ._library import Handle, bind, decode
from ._numbers import read_only

array_name = bind("tetmc_array_name", c_char_p, c_void_p)
_units = bind("tetmc_array_units", c_char_p, c_void_p)
_type = bind("tetmc_array_type", c_int, c_void_p)
_rank = bind("tetmc_array_rank", c_int, c_void_p)
_extent = bind("tetmc_array_extent", c_size_t, c_void_p, c_int)
_values = bind("tetmc_array_values", c_void_p, c_void_p)
_relative_errors = bind("tetmc_array_relative_errors", c_void_p, c_void_p)

# By tetmc_type. The one that follows is text.
_DTYPES = dict(enumerate(["float32", "float64", "int32", "int64", "uint8", "uint32", "uint64"], start=1))


@dataclass(frozen=True, eq=False, repr=False)
class Array(NDArrayOperatorsMixin):
    """Read-only values in `units`. NumPy, operators and indexing take its `value`, and give plain arrays."""

    name: str
    value: NDArray[Any]
    relative_error: NDArray[Any] | None  # Each standard error over its value's magnitude; None if exact.
    units: str

    @cached_property
    def error(self) -> NDArray[Any] | None:
        """The standard errors, in the values' units; None if they are exact."""
        return None if self.relative_error is None else read_only(self.relative_error * np.abs(self.value))

    @property
    def shape(self) -> tuple[int, ...]:
        return self.value.shape

    @property
    def ndim(self) -> int:
        return self.value.ndim

    @property
    def dtype(self) -> np.dtype[Any]:
        return self.value.dtype

    def __array__(self, dtype: DTypeLike = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.value, dtype) if copy else np.asarray(self.value, dtype)

    def __len__(self) -> int:
        return len(self.value)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.value)

    def __getitem__(self, index: Any) -> Any:
        return self.value[index]

    def __repr__(self) -> str:
        errors = "" if self.relative_error is None else ", with errors"
        return f"<tetmc.Array {self.name}: {self.value.shape} {self.value.dtype} in {self.units}{errors}>"


class _Memory:
    """Lends NumPy the library's memory, and keeps its owner alive for as long as any view of it."""

    def __init__(self, owner: Handle, address: int, shape: tuple[int, ...], dtype: str) -> None:
        self.owner = owner
        self.__array_interface__ = {
            "version": 3,
            "data": (address, True),
            "shape": shape,
            "typestr": np.dtype(dtype).str,
        }


def is_text(array: int) -> bool:
    return _type(array) not in _DTYPES


def read_text(array: int) -> str:
    return decode(ctypes.string_at(_values(array)))


def view_array(owner: Handle, array: int) -> Array:
    """A `tetmc_array` of numbers, without a copy."""
    shape, dtype = tuple(_extent(array, axis) for axis in range(_rank(array))), _DTYPES[_type(array)]
    values, errors = _values(array), _relative_errors(array)
    return Array(
        decode(array_name(array)),
        np.asarray(_Memory(owner, values, shape, dtype)) if values else np.empty(shape, dtype),
        np.asarray(_Memory(owner, errors, shape, dtype)) if errors else None,
        decode(_units(array)),
    )

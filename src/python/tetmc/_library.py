"""Loads libtetmc and declares its functions. ctypes releases the GIL during each call."""

import ctypes
import functools
import operator
import os
import sys
from collections.abc import Callable, Sequence
from ctypes import POINTER, byref, c_char, c_char_p, c_int, c_long, c_void_p
from pathlib import Path
from typing import Any, ClassVar

from ._errors import InputError, RunError, wrong_type

PathLike = str | os.PathLike[str]
BAD_INPUT = 2


def _find_library() -> str:
    """The variable lets the sources run on a build folder's library. An editable install has two folders."""
    paths = [Path(folder, "libtetmc.so") for folder in sys.modules["tetmc"].__path__]
    return os.environ.get("TETMC_LIBRARY") or str(next(filter(Path.exists, paths), paths[0]))


_library = ctypes.CDLL(_find_library())


class _Error(ctypes.Structure):
    _fields_ = [("file", c_char * 1024), ("line", c_long), ("cause", c_char * 1024), ("remedy", c_char * 512)]


class Sized(ctypes.Structure):
    """A struct that begins with its `size`. A subclass lists the members that follow."""

    _fields_: ClassVar[Sequence[Any]] = [("size", ctypes.c_size_t)]

    def __init__(self, **members: object) -> None:
        super().__init__(size=ctypes.sizeof(self), **members)


def bind(name: str, returns: Any, *parameters: Any) -> Callable[..., Any]:
    """A C function that cannot fail."""
    return ctypes.CFUNCTYPE(returns, *parameters)((name, _library))


def declare(name: str, *parameters: Any) -> Callable[..., None]:
    """A C function that returns a status. Leave out its last parameter, `err`: a failure is raised."""
    function = bind(name, c_int, *parameters, POINTER(_Error))

    def call(*arguments: object) -> None:
        err = _Error()
        status = function(*arguments, byref(err))
        if status:
            kind = InputError if status == BAD_INPUT else RunError
            raise kind(decode(err.cause), decode(err.remedy), decode(err.file), err.line)

    return call


def destructor(name: str) -> Callable[..., Any]:
    return bind(name, None, c_void_p)


free = destructor("free")


class Handle:
    """Owns a C object, and is passed to C in its place. It is freed with the last reference."""

    _release: Callable[[], object] = tuple

    def __init__(self, address: int | None, release: Callable[..., Any]) -> None:
        self._as_parameter_ = c_void_p(address)
        self._release = functools.partial(release, address)

    # No Python code runs here, since a finalizer would swallow a Ctrl-C that arrived in it.
    __del__ = property(operator.attrgetter("_release"))


def create(function: Callable[..., None], release: Callable[..., Any], *arguments: object) -> Handle:
    """Calls a declared function whose last parameter gets a new object."""
    made = c_void_p()
    function(*arguments, byref(made))
    return Handle(made.value, release)


def decode(text: bytes) -> str:
    return text.decode(errors="replace")


def take_text(address: int | c_void_p | None) -> str:
    """Reads and frees a text that the library has handed over."""
    if not address:
        raise MemoryError
    try:
        return decode(ctypes.string_at(address))
    finally:
        free(address)


def encode(value: Any, name: str) -> bytes:
    """Text or a path, for C. `name` is what messages call it."""
    try:
        text = os.fsencode(value)
    except TypeError:
        raise wrong_type(name, value, "text or a path") from None
    except UnicodeError:
        raise InputError(f"{name} is not valid text", "retype it") from None
    if b"\0" in text:
        raise InputError(f"{name} holds a null character", "remove it")
    return text


def encode_optional(value: Any, name: str) -> bytes | None:
    return None if value is None else encode(value, name)


version: str = decode(bind("tetmc_version", c_char_p)())

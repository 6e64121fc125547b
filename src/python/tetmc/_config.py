"""Jobs: a config's sections and keys as a dictionary, or the path of a config."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Set
from contextlib import contextmanager
from ctypes import byref, c_char_p, c_size_t, c_void_p
from typing import Any

import numpy as np

from ._errors import InputError, wrong_type
from ._library import Handle, PathLike, create, declare, destructor, encode, take_text
from ._numbers import doubles, real_array

Job = Mapping[str, Mapping[str, Any]] | PathLike
Changes = Mapping[str, Any]  # By dotted key, as `--set` takes them.

_read = declare("tetmc_config_read", c_char_p, c_void_p)
_parse = declare("tetmc_config_parse", c_char_p, c_char_p, c_void_p)
_set = declare("tetmc_config_set", c_void_p, c_char_p, c_char_p)
_set_table = declare("tetmc_config_set_table", c_void_p, c_char_p, c_void_p, c_size_t, c_size_t)
_json = declare("tetmc_config_json", c_void_p, c_void_p)
free_config = destructor("tetmc_config_free")

# What messages call a dictionary.
NAME = "the job"
_PER_TET = re.compile(r"per_tet\.(dye_|emission_)?mu(a|sp?)|source(\..+)?\.density", re.IGNORECASE)
_SECTION, _KEY, _VALUE = re.compile(r"[^\]\r\n]+"), re.compile(r"\w+"), re.compile(r"[^\r\n]*")


def value_text(value: Any, name: str) -> str:
    """As a config would say it. Numbers keep every bit, and a sequence such as (1, 2, 0, "cm") is joined."""
    if isinstance(value, str | os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, int | np.integer):
        return str(int(value))
    if isinstance(value, list | tuple | range):
        return " ".join(value_text(item, name) for item in value)
    if isinstance(value, np.ndarray) and value.dtype.kind == "U":
        return value_text(value.tolist(), name)
    if value is None or isinstance(value, Mapping | Set):
        raise wrong_type(name, value, "a number, text or a list of them")
    numbers = real_array(value, name).tolist()
    return repr(float(numbers)) if isinstance(numbers, float | np.floating) else value_text(numbers, name)


def _is_table(key: str, value: Any) -> bool:
    """Whether numbers stand in for the key's file. Only those for each tet may be a flat list."""
    if _PER_TET.fullmatch(key):
        return isinstance(value, list | tuple | range) or getattr(value, "ndim", 0) > 0
    if isinstance(value, list | tuple):
        return any(isinstance(row, list | tuple) or getattr(row, "ndim", 0) for row in value)
    return getattr(value, "ndim", 0) > 1


def entries(mapping: Any, name: str) -> list[tuple[str, Any]]:
    """Those whose value is not None."""
    if not isinstance(mapping, Mapping):
        raise wrong_type(name, mapping, "a dictionary")
    return [(str(key), value) for key, value in mapping.items() if value is not None]


class IniText:
    """A dictionary of sections as INI text, so that it follows the rules of a file."""

    def __init__(self, sections: Any, name: str) -> None:
        self.name = name
        self.tables: dict[str, Any] = {}
        self._lines: list[str] = []
        self._places: list[str] = []
        for section, keys in entries(sections, name):
            self._add(section, f"[{section}]", _SECTION.fullmatch(section))
            for key, value in entries(keys, f"the section `{section}`"):
                place = f"{section}.{key}"
                if _is_table(place, value):
                    self.tables[place], value = value, "0"
                text = value_text(value, place).replace('"', '""')
                self._add(place, f'{key} = "{text}"', _KEY.fullmatch(key) and _VALUE.fullmatch(text))

    def _add(self, place: str, line: str, is_one_statement: object) -> None:
        if not is_one_statement:
            raise InputError(
                "a config cannot hold this name or value", "write it plainly, on one line", place
            )
        self._lines.append(line)
        self._places.append(place)

    def encode(self) -> bytes:
        return encode("\n".join(self._lines), self.name)

    @contextmanager
    def naming_keys(self) -> Iterator[None]:
        """Gives errors the dictionary's key as their place, since the user has seen no lines."""
        try:
            yield
        except InputError as error:
            if error.file != self.name or not 0 < error.line <= len(self._places):
                raise
            raise InputError(error.cause, error.remedy, self._places[error.line - 1]) from None


def set_keys(config: Handle, changes: Changes) -> None:
    for key, value in entries(changes, "`set`"):
        if _is_table(key, value):
            table = doubles(value, key)
            table = doubles(table[:, None] if table.ndim == 1 else table, key, (None, None))
            _set_table(config, encode(key, "a key"), table.ctypes.data, *table.shape)
        else:
            _set(config, encode(key, "a key"), encode(value_text(value, key), key))


@contextmanager
def open_config(job: Job, *changes: Changes | None) -> Iterator[Handle]:
    """The job's `tetmc_config`, with the changes applied in order. Use it inside the block."""
    if not isinstance(job, Mapping | str | os.PathLike):
        raise wrong_type("the job", job, "a dictionary of sections, or the path of a config")
    ini = IniText(job if isinstance(job, Mapping) else {}, NAME)
    with ini.naming_keys():
        if isinstance(job, Mapping):
            config = create(_parse, free_config, ini.encode(), NAME.encode())
        else:
            config = create(_read, free_config, encode(job, "the job"))
        for change in (ini.tables, *changes):
            set_keys(config, {} if change is None else change)
        yield config


def config_json(config: Handle) -> str:
    text = c_void_p()
    _json(config, byref(text))
    return take_text(text)


def config_dict(config: Handle) -> dict[str, dict[str, Any]]:
    sections: dict[str, dict[str, Any]] = json.loads(config_json(config))
    for section, keys in sections.items():
        for key, value in keys.items():
            if _is_table(f"{section}.{key}", value):
                keys[key] = (
                    np.ravel(value) if _PER_TET.fullmatch(f"{section}.{key}") else np.array(value, float)
                )
    return sections


def read_job(path: PathLike) -> dict[str, dict[str, Any]]:
    """A config as a dictionary to change and run, with numbers in the base units and absolute paths."""
    return config_dict(create(_read, free_config, encode(path, "the path")))

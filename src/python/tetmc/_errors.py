"""The package's exceptions and its warning."""

import importlib
from types import ModuleType


class Error(Exception):
    """A failure, in the program's own words. `file` and `line` are the place in the input, if it has one."""

    def __init__(self, cause: str, remedy: str = "", file: str = "", line: int = 0) -> None:
        super().__init__(cause, remedy, file, line)
        self.cause, self.remedy, self.file, self.line = cause, remedy, file, line

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        return (f"{place}: " if place else "") + self.cause + (f"; {self.remedy}" if self.remedy else "")


class InputError(Error, ValueError):
    """Bad input, for which the command exits with status 2."""


class RunError(Error, RuntimeError):
    """Any other failure, such as a full disk or a missing GPU."""


class TetmcWarning(UserWarning):
    """What the command prints as a warning."""


def wrong_type(name: str, value: object, wanted: str) -> InputError:
    return InputError(f"{name} is of type {type(value).__name__}", f"give {wanted}")


def import_extra(name: str) -> ModuleType:
    """Imports a package that only some functions need."""
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as missing:
        package = name.partition(".")[0]
        if missing.name != package:
            raise
        raise ModuleNotFoundError(
            f"this needs {package}; run `pip install {package}`", name=package
        ) from None

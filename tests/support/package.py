"""The Python package, from its sources, on the library beside the program under test.

Test modules say `from support.package import package`, since `tetmc` is the fixture that runs the program.
"""

import os
import sys

import pytest

from .program import BINARY, ROOT, SANITIZED

SOURCES, LIBRARY = ROOT / "src/python", BINARY.parent / "libtetmc.so"
# The programs that a test starts, such as TetGen, are not to have the sanitizers too.
if SANITIZED and "asan" not in os.environ.pop("LD_PRELOAD", ""):
    pytest.skip("a running Python cannot load a sanitized library", allow_module_level=True)
if not LIBRARY.exists():
    pytest.skip("needs the build folder's libtetmc.so", allow_module_level=True)

os.environ["TETMC_LIBRARY"] = str(LIBRARY)
sys.path.insert(0, str(SOURCES))

import tetmc as package  # noqa: E402

# For a Python of its own.
ENVIRONMENT = {**os.environ, "PYTHONPATH": str(SOURCES)}

__all__ = ["ENVIRONMENT", "package"]

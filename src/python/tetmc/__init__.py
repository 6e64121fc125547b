"""Monte Carlo simulation of light in tissue on tetrahedral meshes, on NVIDIA GPUs or the CPU."""

from ._array import Array
from ._engine import release_devices
from ._errors import Error, InputError, RunError, TetmcWarning
from ._library import version as __version__
from ._mesh import Mesh, Region
from ._result import Reading, Result
from ._run import run

__all__ = [
    "Array",
    "Error",
    "InputError",
    "Mesh",
    "Reading",
    "Region",
    "Result",
    "RunError",
    "TetmcWarning",
    "__version__",
    "release_devices",
    "run",
]

"""Monte Carlo simulation of light in tissue on tetrahedral meshes, on NVIDIA GPUs or the CPU."""

from ._array import Array
from ._config import read_job
from ._engine import release_devices
from ._errors import Error, InputError, RunError, TetmcWarning
from ._fit import Fit, fit
from ._importing import import_job
from ._library import version as __version__
from ._mesh import Mesh, Region
from ._plan import Plan, plan
from ._pmmc import from_pmmc
from ._probe import Probe
from ._result import Reading, Result
from ._run import check, merge, run
from ._slice import Slice
from ._sweep import sweep
from ._team import rank

__all__ = [
    "Array",
    "Error",
    "Fit",
    "InputError",
    "Mesh",
    "Plan",
    "Probe",
    "Reading",
    "Region",
    "Result",
    "RunError",
    "Slice",
    "TetmcWarning",
    "__version__",
    "check",
    "fit",
    "from_pmmc",
    "import_job",
    "merge",
    "plan",
    "rank",
    "read_job",
    "release_devices",
    "run",
    "sweep",
]

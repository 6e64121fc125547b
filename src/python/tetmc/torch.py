"""A run as a differentiable PyTorch function."""

import re
from collections.abc import Mapping
from ctypes import c_char_p, c_double, c_void_p
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from . import _run
from ._config import Changes, Job, config_dict, entries, open_config
from ._errors import InputError, import_extra
from ._library import declare, encode
from ._mesh import Mesh, mesh_for
from ._result import Result

torch: Any = import_extra("torch")

_slopes = declare("tetmc_job_slopes", c_void_p, c_void_p, c_char_p, c_double, c_void_p)
_PROPERTIES = ("mua", "mus", "g")
_CORRELATION = re.compile(r"/g1(\.[\w-]+)?$")

# For each property and label that a key changes: by how much, for each unit of the key.
Slopes = dict[tuple[str, int], float]


class _Reading(torch.autograd.Function):
    """A value whose derivatives are known. `jacobian` has a first axis for the variables."""

    @staticmethod
    def forward(ctx: Any, variables: Any, value: Any, jacobian: Any) -> Any:
        ctx.save_for_backward(jacobian)
        return value.clone()

    @staticmethod
    def backward(ctx: Any, upstream: Any) -> Any:
        # Without this, the part of a second derivative that the run does not give would count as 0.
        if torch.is_grad_enabled():
            raise NotImplementedError("a run gives only first derivatives; leave out `create_graph`")
        (jacobian,) = ctx.saved_tensors
        return (jacobian * upstream).reshape(len(jacobian), -1).sum(dim=1), None, None


class Readings:
    """Gives a run's readings as tensors: "escaped_by_side.zmin", or a curve, "detectors/top/reflectance".

    `result` is the whole result, with the errors of the readings and of their derivatives.
    """

    def __init__(self, result: Result, tensors: list[Any], variables: dict[str, tuple[Any, Slopes]]) -> None:
        self.result = result
        self._variables = variables
        self._device = tensors[0].device if tensors else None
        dtypes = {tensor.dtype for tensor in tensors if tensor.is_floating_point()}
        self._dtype = dtypes.pop() if len(dtypes) == 1 else torch.float64

    def __iter__(self) -> NoReturn:
        raise TypeError("readings are found by name; `result.summary` and `list(result)` show the names")

    def _find(self, name: str, *by: object) -> NDArray[Any]:
        if "/" in name or name in self.result:
            return self.result["/".join(map(str, (*by, name.lstrip("/"))))].value
        return np.array(self.result.reading(".".join(map(str, (*by, name)))).value)

    def __getitem__(self, name: str) -> Any:
        value = self._find(name)
        place = {"dtype": self._dtype, "device": self._device}
        if not self._variables:
            return torch.tensor(value, **place)
        # The wavelength acts on it through the wavenumber too, which the run's derivatives leave out.
        if _CORRELATION.search(name) and "run.wavelength" in map(str.lower, self._variables):
            raise InputError(f"{name} has no derivative by the wavelength", "detach that tensor")
        jacobian = np.zeros((len(self._variables), *value.shape))
        for row, (_, slopes) in enumerate(self._variables.values()):
            for by, slope in slopes.items():
                try:
                    jacobian[row] += slope * self._find(name, "derivatives", *by)
                except KeyError:
                    raise InputError(f"{name} has no derivatives", "take it from `result`") from None
        variables = torch.stack([tensor.reshape(()).to(**place) for tensor, _ in self._variables.values()])
        return _Reading.apply(variables, torch.tensor(value, **place), torch.tensor(jacobian, **place))


def _plain(key: str, value: Any, tensors: dict[str, Any]) -> Any:
    """Notes a tensor under its key, and gives its numbers."""
    if not isinstance(value, torch.Tensor):
        return value
    if value.requires_grad and value.numel() != 1:
        raise InputError("a run gives derivatives only by single numbers", "detach this tensor", key)
    tensors[key] = value
    return value.item() if value.numel() == 1 else value.detach().cpu().numpy()


def _refuse_variables(job: Job) -> None:
    for section, keys in entries(job, "the job") if isinstance(job, Mapping) else ():
        for key, value in entries(keys, f"the section `{section}`"):
            if getattr(value, "requires_grad", False):
                raise InputError("gradients go only to tensors in `set`", "move it there", f"{section}.{key}")


def run(job: Job, mesh: Mesh | None = None, *, set: Changes | None = None, **options: Any) -> Readings:
    """As `tetmc.run`, but values in `set` may be tensors, to which the readings pass their gradients.

    Those may be a region's `mua`, `mus`, `musp`, `g` or tissue keys, or `run.wavelength`, in the base units.
    """
    _refuse_variables(job)
    tensors: dict[str, Any] = {}
    changes = {
        key: _plain(key, value, tensors) for key, value in entries({} if set is None else set, "`set`")
    }
    variables = {}
    with open_config(job, changes) as config:
        mesh = Mesh._of(mesh_for(config, mesh, job, changes))
        labels = list(mesh.regions)
        for key, tensor in tensors.items():
            if tensor.requires_grad and torch.is_grad_enabled():
                table = np.empty((len(_PROPERTIES), len(labels)))
                _slopes(mesh._handle, config, encode(key, "a key"), changes[key], table.ctypes.data)
                slopes = {(_PROPERTIES[i], labels[j]): table[i, j] for i, j in np.argwhere(table)}
                variables[key] = tensor, slopes
        asked = config_dict(config).get("run", {}).get("derivatives", "").split() if variables else []
    needed = sorted({*asked, *(name for _, slopes in variables.values() for name, _ in slopes)})
    changes = {key: value for key, value in changes.items() if not key.lower().startswith("mesh.")}
    result = _run.run(job, mesh, set=changes | ({"run.derivatives": needed} if needed else {}), **options)
    return Readings(result, list(tensors.values()), variables)

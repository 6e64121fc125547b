"""Dose planning."""

from collections.abc import Mapping
from ctypes import POINTER, byref, c_char_p, c_void_p
from dataclasses import dataclass
from typing import Any

from ._config import Changes, Job, entries, open_config, value_text
from ._engine import Progress, open_session
from ._library import Handle, PathLike, Sized, declare, destructor, encode, encode_optional
from ._mesh import Mesh, mesh_for
from ._result import summary_dict

Doses = Mapping[Any, float | str]

_Texts = POINTER(c_char_p)


class _Options(Sized):
    _fields_ = [("cover", _Texts), ("spare", _Texts), ("max_power", _Texts), ("output", c_char_p)]


_plan = declare("tetmc_engine_plan", c_void_p, c_void_p, c_void_p, POINTER(_Options), c_void_p, c_void_p)
_free_report = destructor("tetmc_summary_free")


@dataclass(frozen=True)
class Plan:
    """What `plan` gives. `tetmc.run(job, set=plan.changes)` runs it."""

    report: dict[str, Any]  # As `tetmc plan --json` prints it.

    @property
    def met(self) -> bool:
        """Whether the powers meet every goal. If not, they are those that come nearest."""
        return bool(self.report["met"])

    @property
    def powers(self) -> dict[str, float]:
        """In W, by the sources' names."""
        return {name: source["power"] for name, source in self.report["sources"].items()}

    @property
    def changes(self) -> dict[str, float]:
        """The powers and the regions' thresholds, by their dotted keys."""
        regions = self.report["regions"].items()
        thresholds = {f"region.{label}.dose_threshold": part["dose_threshold"] for label, part in regions}
        return {f"source.{name}.power": power for name, power in self.powers.items()} | thresholds


def _assignments(values: Doses | None, name: str) -> list[str]:
    given = entries({} if values is None else values, name)
    return [f"{key}={value_text(value, name)}" for key, value in given]


def _texts(texts: list[str]) -> Any:
    return (c_char_p * (len(texts) + 1))(*(encode(text, "a goal or limit") for text in texts))


def plan(
    job: Job,
    mesh: Mesh | None = None,
    *,
    cover: Doses,
    spare: Doses | None = None,
    max_power: float | str | Mapping[str, float | str] | None = None,
    photons: float | None = None,
    seed: int | None = None,
    set: Changes | None = None,
    output: PathLike | None = None,
    device: str = "auto",
    threads: int | None = None,
    progress: Progress = None,
    mpi: bool = True,
) -> Plan:
    """Chooses the least total power that gives some regions a dose and spares others, from one run.

    cover: by region, the dose that 90% of it gets at least: {"tumour": "50 J/cm2"}. A number is in J/mm²,
        and "50 J/cm2 @ 95%" asks for another share.
    spare: likewise, the dose that at most 2% of the region gets.
    max_power: of every source, such as "400 mW/cm"; or of some, by their names.
    output: gets the planned config, if it meets the goals.
    The rest are as for `run`.
    """
    if max_power is None or isinstance(max_power, Mapping):
        limits = _assignments(max_power, "`max_power`")
    else:
        limits = [value_text(max_power, "`max_power`")]
    covered, spared = _assignments(cover, "`cover`"), _assignments(spare, "`spare`")
    options = _Options(
        cover=_texts(covered),
        spare=_texts(spared),
        max_power=_texts(limits),
        output=encode_optional(output, "`output`"),
    )
    with open_config(job, set, {"run.photons": photons, "run.seed": seed}) as config:
        body = mesh_for(config, mesh, job, set)
        with open_session(device, threads, progress, mpi) as session:
            session.agree(config, body, covered, spared, limits)
            made = c_void_p()
            _plan(session.engine, body, config, options, byref(made), None)
            report = Handle(made.value, _free_report)
    return Plan(summary_dict(report))

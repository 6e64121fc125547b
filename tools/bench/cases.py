"""Benchmark cases: found in a folder, or generated."""

import configparser
import itertools
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

Array = Any


@dataclass(frozen=True)
class Case:
    """NAME.ini; beside it, optionally, NAME.case for the yardstick and mmc/MESH.json with MMC's files."""

    config: Path

    @property
    def name(self) -> str:
        return self.config.stem

    @property
    def _parsed(self) -> configparser.ConfigParser:
        parser = configparser.ConfigParser(inline_comment_prefixes=(";", "#"), interpolation=None)
        parser.read(self.config, encoding="utf-8-sig")
        return parser

    @property
    def mesh(self) -> str:
        """Cases that share a mesh share MMC's files too."""
        return Path(self._parsed["mesh"]["file"]).name

    @property
    def tet_count(self) -> int:
        """Of a TetGen mesh."""
        with (self.config.parent / f"{self._parsed['mesh']['file']}.ele").open() as elements:
            return int(elements.readline().split()[0])

    @property
    def power(self) -> float:
        """In W, if it is given so."""
        return float(self.section("source")[1].get("power", "1"))

    def names(self, kind: str) -> list[str]:
        return [name.partition(".")[2] for name in self._parsed.sections() if name.startswith(f"{kind}.")]

    def section(self, kind: str) -> tuple[str, configparser.SectionProxy]:
        """The name and keys of a section, or of the first of a kind, such as `region`."""
        parser = self._parsed
        name = next(name for name in parser.sections() if kind in (name, name.lower().split(".")[0]))
        return name, parser[name]


def find_cases(folder: Path) -> list[Case]:
    return [Case(path) for path in sorted(folder.resolve().glob("*.ini"))]


@dataclass(frozen=True)
class Block:
    """A cube of equal cells, six tets each, in horizontal layers, with a pencil beam just inside its top."""

    name: str
    cells: int
    cell_mm: float
    layers: tuple[tuple[float, float, float, float, float], ...]  # Depth of its top in mm, mua, mus, g, n.
    gates: int = 1
    shuffled: bool = False
    detectors: tuple[int, ...] = ()  # Their distances from the beam in mm, on the top.

    @property
    def tet_count(self) -> int:
        return 6 * self.cells**3


HEAD_LAYERS = ((0, 0.019, 7.8, 0.89, 1.37), (10, 0.004, 0.009, 0.89, 1.37), (12, 0.02, 9, 0.89, 1.37))
STRATA = tuple((0.25 * i, 0.05 + 0.02 * (i % 3), 30, 0.9, 1.36 + 0.04 * (i % 2)) for i in range(8))
GENERATED = (
    Block("cube", 30, 2.0, ((0, 0.005, 1, 0.01, 1),), gates=50),
    Block("layers", 40, 2.0, HEAD_LAYERS, gates=10),
    Block("probe", 40, 2.0, HEAD_LAYERS, detectors=(20, 30)),
    Block("skin", 10, 0.1, ((0, 1.7, 38, 0.9, 1.37), (0.1, 0.05, 36, 0.9, 1.37), (0.6, 23, 9.4, 0.9, 1.37))),
    Block("strata", 24, 0.25, STRATA),
)


def _mesh(block: Block) -> tuple[Array, Array, Array]:
    """Nodes, tets counted from 0, and labels."""
    side = block.cells + 1
    strides = np.array([side * side, side, 1], dtype=np.int32)
    offsets = []
    for steps in itertools.permutations(np.eye(3, dtype=np.int32)):
        corners = np.cumsum([0, *(step @ strides for step in steps)], dtype=np.int32)
        offsets.append(corners if np.linalg.det(steps) > 0 else corners[[0, 2, 1, 3]])
    origins = strides @ np.indices((block.cells,) * 3, dtype=np.int32).reshape(3, -1)
    tets = (origins[:, None, None] + np.array(offsets)).reshape(-1, 4)
    nodes = np.indices((side,) * 3).reshape(3, -1).T * block.cell_mm

    # Inner nodes move a little sideways, so that their coordinates have all their digits, as a mesher's do.
    random = np.random.default_rng(1)
    inner = (nodes[:, :2] > 0) & (nodes[:, :2] < nodes.max())
    nodes[:, :2] += inner * random.uniform(-0.1, 0.1, inner.shape) * block.cell_mm

    depths = nodes[tets[:, 0], 2] + block.cell_mm / 2
    labels = np.searchsorted([layer[0] for layer in block.layers], depths)
    if not block.shuffled:
        return nodes, tets, labels
    node_order, tet_order = random.permutation(len(nodes)), random.permutation(len(tets))
    return nodes[node_order], np.argsort(node_order)[tets[tet_order]], labels[tet_order]


def _write_numbered(path: Path, header: str, rows: Array, style: str) -> None:
    """Several times faster than numpy.savetxt, which matters at ten million rows."""
    line, chunk = "%d" + f" {style}" * rows.shape[1] + "\n", 100_000
    with path.open("w") as file:
        file.write(header + "\n")
        for start in range(0, len(rows), chunk):
            part = rows[start : start + chunk]
            numbered = np.column_stack([np.arange(len(part)) + start + 1, part])
            file.write(line * len(part) % tuple(numbered.ravel().tolist()))


def _write_for_mmc(block: Block, folder: Path, nodes: Array, elements: Array, position: Array) -> None:
    folder.mkdir(exist_ok=True)
    media = np.array(block.layers)[:, 1:]
    # MMC's CUDA back end refuses a job whose media, the air included, number a multiple of four.
    if (len(media) + 1) % 4 == 0:
        media = np.vstack([media, media[-1]])
    for prefix, rows, style in ("node", nodes, "%.17g"), ("elem", elements, "%d"), ("prop", media, "%g"):
        _write_numbered(folder / f"{prefix}_{block.name}.dat", f"1 {len(rows)}", rows, style)
    corners = nodes[elements[:, :4] - 1]
    edges = (corners[:, 1:] - corners[:, :1]).transpose(0, 2, 1)
    weights = np.linalg.solve(edges, (position - corners[:, 0])[:, :, None])[:, :, 0]
    first = int(np.argmax(np.minimum(weights.min(axis=1), 1 - weights.sum(axis=1))))
    job = {
        "Session": {"ID": block.name, "RNGSeed": 1},
        "Mesh": {"MeshID": block.name, "InitElem": first + 1},
        "Forward": {"T0": 0, "T1": 5e-9, "Dt": 5e-9 / block.gates},
        "Optode": {"Source": {"Pos": position.tolist(), "Dir": [0, 0, 1]}},
    }
    (folder / f"{block.name}.json").write_text(json.dumps(job))


def write_case(block: Block, folder: Path, for_mmc: bool) -> Case:
    nodes, tets, labels = _mesh(block)
    elements = np.column_stack([tets + 1, labels])
    _write_numbered(folder / f"{block.name}.node", f"{len(nodes)} 3 0 0", nodes, "%.17g")
    _write_numbered(folder / f"{block.name}.ele", f"{len(tets)} 4 1", elements, "%d")
    position = np.array([block.cells // 2 + 0.3, block.cells // 2 + 0.6, 0.001]) * block.cell_mm
    if for_mmc:
        _write_for_mmc(block, folder / "mmc", nodes, elements, position)
    # MMC plays roulette, at 1e-6, only when there is one gate. Gains are over tetmc's own default.
    roulette = 1e-4 if block.detectors else 1e-6 if block.gates == 1 else 0
    lines = ["[run]", f"roulette = {roulette}", "[mesh]", f"file = {block.name}"]
    lines += ["[source]", f"position = {' '.join(map(str, position))}", "direction = 0 0 1"]
    lines += ["[time]", "stop = 5", f"gates = {block.gates}"]
    for label, (_, mua, mus, g, n) in enumerate(block.layers, 1):
        lines += [f"[region.{label}]", f"mua = {mua}", f"mus = {mus}", f"g = {g}", f"n = {n}"]
    for distance in block.detectors:
        centre = f"{position[0] + distance} {position[1]} 0"
        lines += [f"[detector.at{distance}]", f"position = {centre}", "radius = 1.5"]
    config = folder / f"{block.name}.ini"
    config.write_text("\n".join(lines) + "\n")
    return Case(config)

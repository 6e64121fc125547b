#!/usr/bin/env python3
"""Checks that the sources keep to their layers, and prints each place where they do not.

usage: check_layers.py [ROOT]
"""

import graphlib
import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

# Top first. A folder may use those in later rows, and those in its own row if that makes no cycle.
LAYERS = (
    ("cli", "python"),
    ("api",),
    ("meshing", "import", "picture", "volume"),
    ("study",),
    ("run",),
    ("result",),
    ("backend", "mpi"),
    ("scene",),
    ("tally",),
    ("config", "mesh"),
    ("formats",),
    ("base",),
    ("kernels",),
)
DEPTH = {folder: depth for depth, row in enumerate(LAYERS) for folder in row}
HOSTS = LAYERS[0]
SUFFIXES = {".c", ".h", ".cu", ".cuh", ".cpp", ".def"}

INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<]([^">]+)[">]', re.MULTILINE)
COMMENT_OR_TEXT = re.compile(r"""/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""", re.DOTALL)
# A name before its arguments, which a pointer to a function that returns a tetmc_status is not.
FUNCTION = re.compile(r"\b(tetmc_\w+)\s*\((?!\s*\*[\w\s]*(?:\[\w*\])?\)\s*\()")


@dataclass(frozen=True)
class Source:
    path: Path  # From the root.
    text: str

    @property
    def folder(self) -> str:
        return "kernels" if self.path.parts[0] == "kernels" else self.path.parts[1]

    @property
    def is_public(self) -> bool:
        return self.folder == "api" and self.path.match("tetmc*.h")

    def place(self, offset: int) -> str:
        line = self.text.count("\n", 0, offset) + 1
        return f"{self.path}:{line}"


Sources = dict[Path, Source]


def read_sources(root: Path) -> Sources:
    paths = [
        path for top in ("src", "kernels") for path in (root / top).rglob("*") if path.suffix in SUFFIXES
    ]
    sources = (Source(path.relative_to(root), path.read_text(encoding="utf-8")) for path in sorted(paths))
    return {source.path: source for source in sources}


def includes(source: Source, sources: Sources) -> Iterator[tuple[str, Source]]:
    """The project's files that it includes, each with its place, found as the compiler finds them."""
    for match in INCLUDE.finditer(source.text):
        for start in (source.path.parent, "src", "src/api", "kernels"):
            found = sources.get(Path(os.path.normpath(Path(start, match[1]))))
            if found:
                yield source.place(match.start()), found
                break


def layer_faults(sources: Sources) -> Iterator[str]:
    uses: dict[str, set[str]] = defaultdict(set)
    for source in sources.values():
        if source.folder not in DEPTH:
            yield f"{source.path}: its folder has no layer; give it one in tools/check_layers.py"
            continue
        for place, used in includes(source, sources):
            if used.is_public or used.folder not in DEPTH:
                continue
            if source.is_public:
                yield f"{place}: a public header includes {used.path}, which is not installed"
            elif used.folder == source.folder:
                continue
            elif source.folder in HOSTS:
                yield f"{place}: {source.folder} sees only the public headers, and {used.path} is none"
            elif DEPTH[used.folder] < DEPTH[source.folder]:
                yield f"{place}: {source.folder} uses {used.folder}, which is above it"
            else:
                uses[source.folder].add(used.folder)
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as cycle:
        yield f"these folders use each other in a cycle: {' -> '.join(reversed(cycle.args[1]))}"


def name_faults(sources: Sources) -> Iterator[str]:
    first: dict[str, Path] = {}
    for path in sources:
        if first.setdefault(path.name, path) != path:
            yield f"{path}: {first[path.name]} has the same name"


def public_function_faults(sources: Sources) -> Iterator[str]:
    """Outside src/api a tetmc_* function is defined nowhere, and only the hosts call one."""
    for source in sources.values():
        code = COMMENT_OR_TEXT.sub(lambda match: re.sub(r"[^\n]", " ", match[0]), source.text)
        for match in FUNCTION.finditer(code) if source.folder != "api" else ():
            is_at_file_level = code.count("{", 0, match.start()) == code.count("}", 0, match.start())
            if is_at_file_level or source.folder not in HOSTS:
                deed = "defined or declared" if is_at_file_level else "called"
                yield f"{source.place(match.start())}: {match[1]} is {deed} outside src/api"


def main() -> int:
    sources = read_sources(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parents[1])
    faults = [*layer_faults(sources), *name_faults(sources), *public_function_faults(sources)]
    for fault in faults if sources else ["there are no sources to check"]:
        print(fault, file=sys.stderr)
    return 1 if faults or not sources else 0


if __name__ == "__main__":
    sys.exit(main())

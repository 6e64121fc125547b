"""docs/config.md and --help list exactly the keys of options.def."""

import re

from support import ROOT

UNITS = {"LENGTH": "mm", "COEFFICIENT": "/mm", "TIME": "ns", "DURATION": "s", "POWER": "W", "ANGLE": "deg"}
UNITS |= {"FREQUENCY": "GHz", "WAVELENGTH": "nm", "CONCENTRATION": "uM", "DOSE": "J/mm2"}
UNITS |= {"POWER_PER_LENGTH": "W/mm", "IRRADIANCE": "W/mm2", "DIFFUSIVITY": "mm2/s", "NUMBER_DENSITY": "/mm3"}
SHAPES = {
    "BOOL": "true, false",
    "TEXT": "text",
    "PATH": "path",
    "UNIT": "a unit or its size",
    "SEED": "whole number",
}
SHAPES |= {
    "VECTOR": "x y z",
    "TRIPLE": "1 or 3 numbers",
    "PAIR": "2 numbers",
    "COUNT_PAIR": "2 whole numbers",
}
SHAPES |= {"COUNT": "whole number", "LIST": "numbers", "SERIES": "numbers"}
OPTION = re.compile(r'OPTION\((\w+), +(\w+), +(\w+), +(?:NULL|"(.*?)"), +(\S+), +(\S+), +"(.*)"\)')


def values_of(kind, domain, lowest, highest):
    if kind in ("CHOICE", "FLAGS"):
        words = re.search(
            rf"words_{domain}\[\] = {{(.*?)}}", (ROOT / "src/config/options.c").read_text(), re.S
        )
        return ", ".join(re.findall(r'"(\w+)"', words[1]))
    if lowest == highest:
        return SHAPES[kind]
    limits = "" if kind == "VECTOR" else f"{lowest} to {highest}"
    return ", ".join(filter(None, [SHAPES.get(kind), f"{limits} {UNITS.get(domain, '')}".strip()]))


def declared_rows():
    rows = {}
    for line in (ROOT / "src/config/options.def").read_text().splitlines():
        if line.startswith("SECTION("):
            section = rows.setdefault(re.search(r"\((\w+)", line)[1], [])
        elif line.startswith("OPTION("):
            key, kind, domain, default, lowest, highest, meaning = OPTION.fullmatch(line).groups("")
            section.append(
                f"| `{key}` | {values_of(kind, domain, lowest, highest)} | {default} | {meaning} |"
            )
    return rows


def test_the_manual_has_every_key_as_declared():
    parts = re.findall(r"^### `\[(\w+)(.*?)(?=^#|\Z)", (ROOT / "docs/config.md").read_text(), re.M | re.S)
    documented = {name: re.findall(r"^\| `\w+` \|[^|]*\|[^|]*\|[^|]*\|$", text, re.M) for name, text in parts}
    assert documented == declared_rows()


def test_help_has_every_key(tetmc):
    listed = re.findall(r"^  (\w+) ", tetmc("--help", "keys").stdout, re.M)
    assert listed == [row.split("`")[1] for rows in declared_rows().values() for row in rows]

"""The public headers: each works alone, none has changed what it released, and no function minds a null."""

import re
import subprocess

import pytest
from support import BINARY, ROOT, SANITIZED, Result

TODAY, RELEASE_1 = ROOT / "src/api", ROOT / "tests/stored/release-1/include"
LIBRARY = BINARY.parent / "libtetmc.so"
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
pytestmark = pytest.mark.skipif(not LIBRARY.exists(), reason="needs the build folder's libtetmc.so")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=100, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def build_and_run(source, headers, folder, compiler=("cc", "-xc", "-std=c11")):
    program = folder / "program"
    sanitizers = ["-fsanitize=address,undefined"] if SANITIZED else []
    linking = ["-xnone", LIBRARY, f"-Wl,-rpath,{LIBRARY.parent}", "-o", program]
    run(*compiler, *STRICT, *sanitizers, f"-I{headers}", "-", *linking, input=source)
    return run(program, cwd=folder)


def code_of(*headers):
    return re.sub(r"/\*.*?\*/", "", "".join(path.read_text() for path in headers), flags=re.DOTALL)


def prototypes(code):
    """Each function's name, with its whole declaration."""
    return {
        match[1]: match[0] for match in re.finditer(r"^\w[\w *]*?\b(tetmc_\w+)\([^;]*\);", code, re.MULTILINE)
    }


def structs(headers):
    """Each struct's name, with those of its members."""
    found = {}
    for body, name in re.findall(
        r"typedef struct \{(.*?)\} (\w+);", code_of(*headers.glob("*.h")), re.DOTALL
    ):
        plain = re.sub(r"\(\*(\w+)\)\([^)]*\)", r"\1", body)
        found[name] = re.findall(r"(\w+)(?:\[\w+\])*[,;]", plain)
    return found


@pytest.mark.skipif(SANITIZED, reason="the plain build has the same headers")
@pytest.mark.parametrize("header", sorted(TODAY.glob("tetmc*.h")), ids=lambda path: path.name)
def test_a_header_works_alone_from_c_and_links_from_cxx(header, tmp_path):
    uses = "".join(f"used = (void (*)(void)){name};" for name in prototypes(code_of(header)))
    source = f"#include <{header.name}>\nvoid (*volatile used)(void);\nint main(void) {{ {uses} }}\n"
    run("cc", "-xc", "-std=c99", *STRICT, "-fsyntax-only", f"-I{TODAY}", "-", input=source)
    build_and_run(source, TODAY, tmp_path, ("c++", "-xc++", "-std=c++11"))


def test_the_library_exports_just_what_the_headers_declare():
    exported = {line.split()[-1] for line in run("nm", "-D", "--defined-only", LIBRARY).splitlines()}
    assert exported == prototypes(code_of(*TODAY.glob("*.h"))).keys()


def test_what_was_released_keeps_its_layout_values_and_prototypes(tmp_path):
    released, code = structs(RELEASE_1), code_of(*RELEASE_1.glob("*.h"))
    # A new member in the padding would move nothing, but an old program would leave it unset.
    assert len(released) == 16 and {name: structs(TODAY)[name] for name in released} == released
    numbers = re.findall(r"\bTETMC_\w+", "".join(re.findall(r"typedef enum \{.*?\}", code, re.DOTALL)))
    for name, members in released.items():
        numbers += [f"sizeof({name})", *(f"offsetof({name}, {member})" for member in members)]
        numbers += [f"sizeof(({name} *)0)->{member}" for member in members]
    prints = "".join(f'printf("{number} %d\\n", (int)({number}));\n' for number in numbers)
    # The compiler refuses a released prototype that differs from today's.
    declared = "\n".join(prototypes(code).values())
    source = f"#include <stdio.h>\n#include <tetmc.h>\n{declared}\nint main(void) {{\n{prints}}}\n"
    assert build_and_run(source, TODAY, tmp_path) == build_and_run(source, RELEASE_1, tmp_path)


def test_a_program_built_against_release_1_runs_on_this_library(tmp_path):
    source = (ROOT / "tools/library_example.c").read_text()
    table = build_and_run(source, RELEASE_1, tmp_path)
    absorbed = [float(row.split(",")[1]) for row in table.splitlines()[1:]]
    assert 0 < absorbed[0] < absorbed[1] < absorbed[2] < 1
    assert table == build_and_run(source, TODAY, tmp_path)


def test_the_manuals_program_prints_what_it_saves(tetmc):
    source = re.search(r"```c\n(.*?)```", (ROOT / "docs/library.md").read_text(), re.DOTALL)[1]
    tetmc("init", ".")
    printed = re.findall(r"(\S+) \+- (\S+)", build_and_run(source, TODAY, tetmc.folder))
    saved = Result(tetmc.folder / "tissue.hdf")
    expected = [saved.quantity("fractions.absorbed"), saved.cells()[saved.cells().value.argmax()]]
    for pair, estimate in zip(printed, expected, strict=True):
        assert [*map(float, pair)] == pytest.approx([estimate.value, estimate.error], rel=1e-5)

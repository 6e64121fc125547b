"""The packages that CPack makes from the build under test work away from the checkout."""

import csv
import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from support import (
    BINARY,
    SANITIZED,
    Estimate,
    Result,
    assert_agrees,
    assert_ledger_closes,
    box,
    medium,
    pencil,
)

CPACK_CONFIG = BINARY.parent / "CPackConfig.cmake"
pytestmark = [
    pytest.mark.skipif(SANITIZED, reason="a sanitized build is not packaged"),
    pytest.mark.skipif(
        not (CPACK_CONFIG.exists() and shutil.which("cpack")), reason="needs the build folder and CPack"
    ),
    # One worker takes them all, so that the packages are made once.
    pytest.mark.xdist_group("package"),
]


def output_of(*command, cwd=None, **environment):
    done = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env={**os.environ, **environment},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, f"{command}\n{done.stdout}\n{done.stderr}"
    return done.stdout


def package(generator: str, pattern: str, folder: Path) -> Path:
    output_of("cpack", "--config", CPACK_CONFIG, "-G", generator, cwd=folder)
    (path,) = folder.glob(pattern)
    return path


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """The .tar.gz, unpacked where it was not built to be."""
    folder = tmp_path_factory.mktemp("tarball")
    (folder / "opt").mkdir()
    output_of("tar", "-xf", package("TGZ", "*.tar.gz", folder), "--strip-components=1", "-C", folder / "opt")
    return folder / "opt"


def assert_runs_the_main_job(program: Path, folder: Path) -> None:
    output_of(program, "init", "new/job", cwd=folder)
    output_of(program, "tissue.ini", "-n", 2000, cwd=folder / "new/job")
    result = Result(folder / "new/job/tissue.hdf")
    assert_ledger_closes(result)
    assert result.cells().value.max() > 0


@pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="not a Debian system")
def test_the_deb_names_its_libraries_and_runs_the_main_job(tmp_path):
    deb = package("DEB", "*.deb", tmp_path)
    assert "libhdf5" in output_of("dpkg-deb", "--field", deb, "Depends")
    output_of("dpkg-deb", "--extract", deb, tmp_path / "root")
    assert_runs_the_main_job(tmp_path / "root/usr/bin/tetmc", tmp_path)


def test_the_tarball_runs_the_main_job_and_has_its_examples(prefix, tmp_path):
    assert_runs_the_main_job(prefix / "bin/tetmc", tmp_path)
    output_of(prefix / "bin/tetmc", "check", prefix / "share/tetmc/configs/tissue.ini")


def test_the_program_starts_without_a_driver_or_mpi(prefix):
    needed = [
        line.split("[")[1]
        for line in output_of("readelf", "-d", prefix / "bin/tetmc").splitlines()
        if "NEEDED" in line
    ]
    assert needed and not [name for name in needed if "cuda" in name or "mpi" in name or "stdc++" in name]


@pytest.mark.skipif(not shutil.which("dpkg-query"), reason="not a Debian system")
def test_the_package_has_the_terms_of_all_that_is_built_in(prefix):
    notices = prefix / "share/doc/tetmc/notices"
    texts = {path.name: path.read_text(errors="replace") for path in notices.iterdir() if path.is_file()}
    symbols = output_of("nm", "--defined-only", BINARY)
    notice_by_symbol = {
        "H5Fopen": "libhdf5",
        "json_loads": "libjansson",
        "nifti_image_free": "libnifti2",
        "znzopen": "libznz",
        "png_read_info": "libpng",
        "inflate": "zlib",
        "stbtt_InitFont": "libstb",
        "aec_decode": "libaec",
        "GOMP_parallel": "libgcc",
        "__gxx_personality_v0": "libstdc++",
        "cudaMalloc": "cuda",
    }
    built_in = [name for symbol, name in notice_by_symbol.items() if f" {symbol}\n" in symbols]
    assert len(built_in) > 5
    assert [name for name in (*built_in, "dejavu") if not any(name in file for file in texts)] == []
    assert any("GCC RUNTIME LIBRARY EXCEPTION" in text for text in texts.values())
    assert "GNU GENERAL PUBLIC LICENSE" in (notices / "common-licenses/GPL-3").read_text()


def test_the_library_exports_only_its_own_names(prefix):
    (library,) = prefix.glob("lib*/**/libtetmc.so")
    names = [line.split()[-1] for line in output_of("nm", "-D", "--defined-only", library).splitlines()]
    assert "tetmc_engine_run" in names and all(name.startswith("tetmc_") for name in names)


def test_a_c_program_sweeps_a_mesh_in_memory(prefix, simulate_cpu, tmp_path):
    (description,) = prefix.glob("lib*/**/tetmc.pc")
    flags = shlex.split(output_of("pkg-config", "--cflags", "--libs", description))
    source = prefix / "share/tetmc/tools/library_example.c"
    output_of(
        "cc",
        "-std=c11",
        "-Wall",
        "-Wextra",
        "-Wpedantic",
        "-Werror",
        source,
        *flags,
        "-o",
        tmp_path / "sweep",
    )
    rows = list(
        csv.DictReader(
            output_of(tmp_path / "sweep", LD_LIBRARY_PATH=str(description.parents[1])).splitlines()
        )
    )
    assert [row["mua"] for row in rows] == ["0.01", "0.05", "0.1"]
    for row in rows:
        config = {
            "run": {"photons": 10_000, "seed": 2},
            "region.1": medium(row["mua"], 1, 0.9, 1.4),
            "source": pencil((5, 5, -1)),
        }
        alone = simulate_cpu(box(0, 10), config).quantity("fractions.absorbed")
        assert_agrees(Estimate(float(row["absorbed"]), float(row["error"])), alone)


def test_a_cxx_project_finds_the_library_with_cmake(prefix, tmp_path, tetmc):
    (tmp_path / "main.cpp").write_text(
        "#include <cstdio>\n#include <tetmc.h>\nint main() { std::puts(tetmc_version()); }\n"
    )
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.22)\nproject(user CXX)\nfind_package(tetmc 0.1 REQUIRED)\n"
        "add_executable(user main.cpp)\ntarget_link_libraries(user tetmc::tetmc)\n"
    )
    output_of("cmake", "-S", tmp_path, "-B", tmp_path / "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    output_of("cmake", "--build", tmp_path / "build")
    assert "tetmc " + output_of(tmp_path / "build/user") == tetmc("--version").stdout


def test_the_manual_and_the_completion_know_the_commands(prefix, tmp_path):
    manual = (prefix / "share/man/man1/tetmc.1").read_text()
    assert ".SS import\n" in manual and r"\-\-sweep" in manual

    def complete(*words):
        script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); '
        script += '_tetmc "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}"'
        completion = prefix / "share/bash-completion/completions/tetmc"
        return output_of("bash", "-c", script, completion, prefix / "bin/tetmc", *words, cwd=tmp_path).split()

    (tmp_path / "implant.ini").touch()
    assert complete("imp") == ["implant.ini", "import"]
    assert complete("import", "--f") == ["--force"]
    assert complete("implant.ini", "--device", "cu") == ["cuda"]

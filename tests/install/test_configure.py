"""The build's set-up on systems that differ from this one, which small scripts on the PATH stand in for."""

import os
import subprocess

import pytest
from support import ROOT, SANITIZED

pytestmark = pytest.mark.skipif(SANITIZED, reason="nothing is built")


def write_script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def run(*command, first_on_path, **environment):
    environment = {**os.environ, "PATH": f"{first_on_path}:{os.environ['PATH']}", **environment}
    return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True, check=False)


def configure(folder, *options, **environment):
    """What CMake says, on one line, and the build that it makes."""
    command = [
        "cmake",
        "-GNinja",
        "-B",
        folder / "build",
        "--log-level=WARNING",
        "-DTETMC_MPI=OFF",
        "-DTETMC_TESTS=OFF",
    ]
    done = run(*command, *options, first_on_path=folder / "bin", **environment)
    assert done.returncode == 0, done.stderr
    return " ".join(done.stderr.split()), (folder / "build/build.ninja").read_text()


@pytest.mark.skipif(not os.path.exists("/usr/include/hdf5/serial"), reason="needs Debian's HDF5")
def test_another_hdf5_on_the_path_is_left_alone(tmp_path):
    other = tmp_path / "conda"
    write_script(
        tmp_path / "bin/h5cc", f"echo cc -I{other}/include -L{other}/lib {other}/lib/libhdf5.so -lhdf5"
    )
    for name in ("include/hdf5.h", "include/H5pubconf.h", "lib/libhdf5.so"):
        write_script(other / name, "")
    _, build = configure(tmp_path, "-DTETMC_CUDA=OFF", CMAKE_PREFIX_PATH=str(other))
    assert "libhdf5_serial" in build and str(other) not in build


@pytest.mark.parametrize(
    ("behaviour", "reason"),
    [
        ("echo 'Cuda compilation tools, release 11.5, V11.5.119'", "CUDA 11.5; install CUDA 11.8"),
        ("echo 'release 11.8'; echo 'error: #error -- unsupported GNU version!' >&2", "older g++"),
    ],
)
def test_too_old_an_nvcc_gives_a_cpu_build_that_says_so(tmp_path, behaviour, reason):
    nvcc = write_script(tmp_path / "bin/nvcc", behaviour)
    said, build = configure(
        tmp_path, "-DCMAKE_IGNORE_PATH=/usr/local/cuda/bin", CUDA_PATH=str(nvcc.parents[1])
    )
    assert "CPU only" in said and reason in said and "TETMC_HAS_CUDA=0" in build


def test_missing_libraries_are_named_with_their_packages(tmp_path):
    nowhere = [f"-DCMAKE_FIND_ROOT_PATH={tmp_path}", "-DCMAKE_FIND_ROOT_PATH_MODE_LIBRARY=ONLY"]
    done = run("cmake", "-GNinja", "-B", tmp_path, "-DTETMC_CUDA=OFF", *nowhere, first_on_path=tmp_path)
    assert done.returncode != 0 and "apt install" in done.stderr
    assert {"libjansson-dev", "libpng-dev"} <= set(done.stderr.split())


def test_a_package_is_refused_while_a_notice_is_missing(tmp_path):
    font = write_script(tmp_path / "Home-made.ttf", "")
    configure(tmp_path, "-DTETMC_CUDA=OFF", f"-DTETMC_FONT={font}")
    assert "refuse_package.cmake" in (tmp_path / "build/CPackConfig.cmake").read_text()
    done = run("cmake", "-P", tmp_path / "build/generated/refuse_package.cmake", first_on_path=tmp_path)
    assert done.returncode != 0 and font.name in done.stderr and "TETMC_NOTICES" in done.stderr


@pytest.mark.parametrize(("offered", "installed"), [("clang", "clang"), ("*", "clang libclang-rt-dev")])
def test_a_package_that_the_release_lacks_is_not_asked_for(tmp_path, offered, installed):
    write_script(tmp_path / "dpkg-query", "exit 1")
    write_script(tmp_path / "sudo", 'exec "$@"')
    write_script(tmp_path / "apt-cache", f'case "$2" in {offered}) echo "$2 | 1.0";; esac')
    write_script(tmp_path / "apt-get", f'echo "$@" >{tmp_path}/asked')
    script = "set -euo pipefail; source tools/packages.sh; install_missing clang libclang-rt-dev"
    assert run("bash", "-c", script, first_on_path=tmp_path).returncode == 0
    assert (tmp_path / "asked").read_text().endswith(f"=600 {installed}\n")

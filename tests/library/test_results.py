"""Results, meshes and tables in a program's memory. The program is result_host.c."""

import json
import shutil
import struct
import subprocess
from types import SimpleNamespace

import numpy as np
import pytest
from support import BINARY, ROOT, Result, assert_same_bits, cube, medium, merged, write_config
from support.workshop import JOB, contents

HOST = BINARY.parent / "result_host"
pytestmark = pytest.mark.skipif(not HOST.exists(), reason="needs the build folder's result_host")

EVERYTHING = {
    "run": {"separate_sources": True},
    "time": {"stop": 0.2, "gates": 3},
    "dose": {"exposure": "10 s"},
    "detector.near": {"time_bins": 5, "jacobian": "mua mus", "save_photons": True},
    "detector.rings": {"type": "rings", "position": (0, 0, 10), "radius": 4, "rings": 6},
    "detector.eye": {
        "type": "camera",
        "position": (-9, 0, 5),
        "direction": (1, 0, 0),
        "size": (10, 10),
        "pixels": (7, 2),
    },
}
# The workshop's phase.txt and lamp.png.
PHASE = ("table", "region.1.phase_function", 3, 2, 0, 2.5, 90, 1.5, 180, 0.5)
LAMP = ("table", "source.lamp.image", 2, 2, 1, 64 / 255, 0, 128 / 255)
# The bytes of tetmc_simulate_options up to its `output`, up to `summary_only` as first released, and all.
THROUGH_OUTPUT, RELEASED, TODAY = map(struct.calcsize, ("NP", "NPii", "NPiii0N"))


@pytest.fixture
def host(workshop):
    """`host(*steps)` gives what it prints, parsed; or with a `status`, its message."""

    def take(*steps, status=0):
        command = [HOST, *map(str, steps)]
        done = subprocess.run(
            command, cwd=workshop.folder, capture_output=True, text=True, timeout=100, check=False
        )
        assert done.returncode == status and bool(done.stderr) == bool(status), done.stderr
        return done.stderr if status else json.loads(done.stdout or "null")

    return take


@pytest.fixture
def written(workshop):
    """What the command writes for a job with every kind of array."""
    write_config(workshop.folder / "job.ini", merged(JOB, EVERYTHING))
    workshop("job.ini", "--device", "cpu")
    return Result(workshop.folder / "job.hdf")


def assert_same_files(workshop, first, second):
    assert_same_bits(Result(workshop.folder / first), Result(workshop.folder / second))


def decoded(printed):
    def numbers(array, part):
        if part not in array:
            return None
        data = bytes.fromhex(array[part])
        return data if array["type"] == "S1" else np.frombuffer(data, array["type"]).reshape(array["shape"])

    return {
        name: SimpleNamespace(
            values=numbers(array, "values"), errors=numbers(array, "errors"), units=array["units"]
        )
        for name, array in printed.items()
    }


def paths_by_name(result):
    """The arrays that docs/library.md promises."""
    paths = {
        "mesh/nodes": "/VTKHDF/Points",
        "mesh/tets": "/VTKHDF/Connectivity",
        "gate_ends": "/VTKHDF/Steps/Values",
        "surface/nodes": "/surface/Points",
        "surface/triangles": "/surface/Connectivity",
    }
    for path in result.arrays:
        name = path.removeprefix("/VTKHDF/CellData").replace("/VTKHDF/PointData", "/nodes")
        is_structure = name.startswith(("/VTKHDF", "/surface")) and "CellData/" not in name
        if not (is_structure or name.startswith(("/state", "/summary")) or name.endswith("_rel_error")):
            paths[name[1:].replace("CellData/", "").replace("PointData/", "")] = path
    return {name: path for name, path in paths.items() if path in result.arrays}


def assert_arrays_are_those_of(result, arrays):
    paths, tets = paths_by_name(result), len(result.mesh.tets)
    assert arrays.keys() == paths.keys()
    assert arrays.pop("config").values.decode() == result.text("/config")
    columns = {"mesh/tets": 4, "surface/triangles": 3, "fluence_gated": tets}
    for name, array in arrays.items():
        values, width = result[paths[name]], columns.get(name.split(".")[0])
        assert array.values.shape == ((values.size // width, width) if width else values.shape), name
        assert (array.values.dtype, array.values.tobytes()) == (values.dtype, values.tobytes()), name
        assert array.units == np.bytes_(result.attributes[paths[name]]["units"]).decode(), name
        errors = result.arrays.get(paths["fluence" if name in ("absorbed", "dose") else name] + "_rel_error")
        assert (array.errors is None) == (errors is None), name
        is_curve = name.split("/")[-1].startswith(("time_of_flight", "reflectance"))
        assert errors is None or array.values.dtype == (np.float64 if is_curve else np.float32), name
        assert errors is None or array.errors.tobytes() == errors.tobytes(), name


@pytest.mark.parametrize("way", [("simulate",), ("load", "job.hdf")], ids=["simulated", "loaded"])
def test_every_array_is_what_the_command_writes(workshop, host, written, way):
    before = contents(workshop.folder)
    arrays = decoded(host(*way, "arrays"))
    assert contents(workshop.folder) == before
    assert_arrays_are_those_of(written, arrays)
    assert arrays["fluence_gated.lamp"].values.shape == (3, 48)
    assert (arrays["gate_ends"].values.shape, arrays["volume"].values.shape) == ((3,), (48,))
    assert arrays["detectors/eye/image"].errors.shape == (2, 7)
    assert arrays["jacobian_mus.near"].errors.any() and arrays["grid/fluence"].values.any()


@pytest.mark.parametrize("way", [("simulate",), ("load", "job.hdf")], ids=["simulated", "loaded"])
def test_a_saved_result_is_the_commands_and_can_be_extended(workshop, host, written, way):
    summary = host(*way, "save", "saved.hdf", "summary")
    saved = Result(workshop.folder / "saved.hdf")
    assert_same_bits(saved, written)
    assert saved.summary == summary and saved.arrays.keys() == written.arrays.keys()
    np.testing.assert_equal(saved.attributes, written.attributes)
    assert all((workshop.folder / f"saved.{view}.hdf").exists() for view in ("surface", "grid"))
    workshop("job.ini", "--device", "cpu", "-n", 2500, "-o", "saved.hdf", "--resume")
    workshop("job.ini", "--device", "cpu", "-n", 2500)
    assert_same_files(workshop, "saved.hdf", "job.hdf")


@pytest.mark.parametrize("folder", sorted(ROOT.glob("tests/stored/format-*")), ids=lambda path: path.name)
def test_a_result_of_any_format_is_loaded_and_saved_whole(workshop, host, folder):
    shutil.copytree(folder, workshop.folder, dirs_exist_ok=True)
    arrays = decoded(host("load", "job.hdf", "save", "saved.hdf", "arrays"))
    assert_arrays_are_those_of(Result(folder / "job.hdf"), arrays)
    assert_same_files(workshop, "saved.hdf", "job.hdf")
    for name in ("saved.hdf", "job.hdf"):
        workshop("job.ini", "--device", "cpu", "-n", 2100, "-o", name, "--resume")
    assert_same_files(workshop, "saved.hdf", "job.hdf")


@pytest.mark.parametrize("name", ["absent.hdf", "job.ini", "cut.hdf", "a.surface.hdf", "marked.hdf"])
def test_what_is_no_result_is_not_loaded(workshop, host, name):
    (workshop.folder / "cut.hdf").write_bytes((workshop.folder / "a.hdf").read_bytes()[:20_000])
    workshop("check", "body", "-o", "marked.hdf")
    assert name in host("load", name, status=2)


def test_a_results_config_repeats_the_run_without_its_tables_files(workshop, host):
    workshop("job.ini", "--device", "cpu", "--seed", 2, "-o", "b.hdf")
    for name in ("phase.txt", "lamp.png"):
        (workshop.folder / name).unlink()
    host("load", "b.hdf", "take-config", "simulate", "save", "again.hdf")
    assert_same_files(workshop, "again.hdf", "b.hdf")


def test_tables_as_numbers_give_the_bits_of_their_files(workshop, host):
    for name in ("phase.txt", "lamp.png"):
        (workshop.folder / name).unlink()
    host(*PHASE, *LAMP, "simulate", "save", "numbers.hdf")
    assert_same_files(workshop, "numbers.hdf", "a.hdf")
    workshop("merge", "numbers.hdf", "b.hdf", "-o", "mixed.hdf")
    workshop("merge", "a.hdf", "b.hdf", "-o", "files.hdf")
    assert_same_files(workshop, "mixed.hdf", "files.hdf")


def test_the_last_of_a_table_and_a_file_counts(workshop, host):
    other = ("table", "source.lamp.image", 1, 2, 0, 1)
    host(*other, "set", "source.lamp.image", "lamp.png", "simulate", "save", "file.hdf")
    assert_same_files(workshop, "file.hdf", "a.hdf")
    host(*other, "simulate", "save", "other.hdf")
    assert "has changed" in workshop("merge", "other.hdf", "b.hdf", "-o", "all.hdf", status=2).stderr


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (("region.1.mua", 1, 1, 0.5), "takes no table"),
        (("region.1.phase_function", 0, 2), "0 numbers"),
        (("region.1.phase_function", 2, 3, 0, 1, 1, 180, 1, 1), "column"),
        (("region.1.phase_function", 3, 2, 0, 1, 190, 1, 180, 1), "angle"),
        (("region.1.phase_function", 3, 2, 0, 1, "nan", 1, 180, 1), "angle"),
        (("region.1.phase_function", 2, 2, 0, 1, 180, -1), "intensity"),
        (("region.1.phase_function", 2, 2, 0, 1, 180, "inf"), "finite"),
        (("source.lamp.image", 1, 2, 0, 0), "dark"),
        (("source.lamp.image", 1, 2, 2, -1), "level"),
        (("source.lamp.image", 1, 2, 1, "nan"), "level"),
        (("source.lamp.image", 1, 2, 1, "inf"), "level"),
    ],
)
def test_a_faulty_table_is_refused(host, table, cause):
    message = host("table", *table, "simulate", status=2)
    assert message.startswith(table[0]) and cause in message


def test_a_mesh_is_read_back_as_it_is_traced(workshop, host):
    body = cube(2, lambda at: np.where(at[:, 2] > 5, 7, 1) * (at[:, 0] > 0))
    inside_out = type(body)(body.nodes, body.tets[:, [1, 0, 2, 3]], body.regions)
    inside_out.write(workshop.folder / "body")
    write_config(workshop.folder / "job.ini", merged(JOB, {"mesh": {"unit": "cm"}, "region.7": medium(0.1)}))
    printed = host("mesh")
    xyz = np.frombuffer(bytes.fromhex(printed["xyz"])).reshape(-1, 3)
    corners, labels = (np.frombuffer(bytes.fromhex(printed[key]), "i4") for key in ("corners", "labels"))
    tets, kept = xyz[corners.reshape(-1, 4)], body.regions > 0
    assert labels.tolist() == body.regions[kept].tolist()
    assert tets.mean(axis=1) == pytest.approx(10 * body.nodes[body.tets[kept]].mean(axis=1))
    assert np.linalg.det(tets[:, 1:] - tets[:, :1]) / 6 == pytest.approx(1000 * np.abs(body.volumes[kept]))


def test_a_mesh_made_of_those_arrays_gives_the_same_run(workshop, host):
    host("remake-mesh", "simulate", "save", "remade.hdf")
    assert_same_files(workshop, "remade.hdf", "a.hdf")


@pytest.mark.parametrize(
    "options",
    [
        (THROUGH_OUTPUT, "out.hdf", 1, 1, 1),
        (RELEASED, "out.hdf", 0, 0, 1),
        (TODAY, "out.hdf", 0, 0, 1),
        (TODAY + 8, "out.hdf", 0, 0, 0),
    ],
    ids=["shorter", "released", "today's", "longer"],
)
def test_options_count_as_far_as_their_size(workshop, host, options):
    host("options", *options, "simulate")
    assert_same_files(workshop, "out.hdf", "a.hdf")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ((0, "out.hdf", 0, 0, 0), "TETMC_SIMULATE_OPTIONS"),
        ((THROUGH_OUTPUT - 4, "out.hdf", 0, 0, 0), "TETMC_SIMULATE_OPTIONS"),
        ((2**40, "out.hdf", 0, 0, 0), "TETMC_SIMULATE_OPTIONS"),
        ((TODAY + 8, "out.hdf", 0, 0, 1), "newer libtetmc"),
        ((TODAY, "out.hdf", 0, 1, 0), "summary_only"),
    ],
    ids=["no size", "half a pointer", "garbage", "a later option", "nothing to write"],
)
def test_options_that_cannot_be_followed_are_refused(workshop, host, options, cause):
    assert cause in host("options", *options, "simulate", status=2)
    assert not (workshop.folder / "out.hdf").exists()


def test_a_resumed_run_gives_the_whole_result(workshop, host):
    resuming = ("options", TODAY, "a.hdf", 1, 0, 0)
    assert "run.seed" in host(*resuming, "set", "run.seed", 2, "simulate", status=2)
    arrays = decoded(host(*resuming, "set", "run.photons", 2500, "simulate", "arrays"))
    workshop("job.ini", "--device", "cpu", "-n", 2500)
    assert_arrays_are_those_of(Result(workshop.folder / "job.hdf"), arrays)
    assert_same_files(workshop, "a.hdf", "job.hdf")


def test_a_summary_alone_has_no_arrays_and_is_not_saved(workshop, host):
    alone = ("options", TODAY, "-", 0, 1, 0, "simulate")
    printed = json.loads(workshop("job.ini", "--device", "cpu", "--no-output", "--json").stdout)
    assert host(*alone, "summary")["detectors"] == printed["detectors"]
    assert host(*alone, "arrays") == {}
    assert "only a summary" in host(*alone, "save", "out.hdf", status=2)
    assert "only a summary" in host(*alone, "take-config", status=2)


def test_points_need_no_report(workshop, host):
    host("points")
    for name in ("first.hdf", "second.hdf"):
        assert_same_files(workshop, name, "a.hdf")

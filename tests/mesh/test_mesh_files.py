"""Mesh files in every format, sound and broken, as `tetmc check` sees them."""

import os
import re
import resource
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from mesh_reports import report, volumes
from support import Mesh, box

HERE = Path(__file__).parent
BASE = HERE / "valid" / "base.1"


@pytest.mark.parametrize("path", sorted(HERE.glob("valid/*.ele")), ids=lambda path: path.stem)
def test_every_form_of_tetgen_file_is_the_same_box(tetmc, path):
    mesh = report(tetmc, path)
    regions = {"odd_regions.1": {"-7": 1, "1000": 1}, "no_regions.1": {"1": 2}}.get(
        path.stem, {"1": 1, "2": 1}
    )
    assert volumes(mesh) == pytest.approx(regions)
    assert mesh["tets"] == {"no_regions.1": 136, "tetgen16.1": 24}.get(path.stem, 72)
    assert mesh["bounds"] == {"min": [0, 0, 0], "max": [2, 1, 1]}
    assert mesh["surface"]["area"] == pytest.approx(10)
    assert (mesh["pieces"], mesh["cavities"]["count"]) == (1, 0)


BROKEN = {
    "empty": r"node: .*no header",
    "truncated_node": r"node:31: the file ends early, after 30 of 43",
    "truncated_ele": r"ele:42: the file ends early",
    "extra_rows": r"ele:62: .*count of 60 disagrees",
    "huge_node_count": r"node:1: .*2000000000 nodes cannot fit",
    "huge_ele_count": r"ele:1: .*2000000000 tets cannot fit",
    "index_too_big": r"ele:11: .*44, out of the range 1 to 43",
    "index_zero": r"ele:11: .* 0, out of the range",
    "index_wraps_32bit": r"ele:11: .*4294967314, out of the range",
    "nan_coordinate": r"node:21: the y coordinate .*not finite",
    "inf_coordinate": r"node:21: the y coordinate .*not finite",
    "junk_token": r"node:21: .*'0.5x', which is not a number",
    "fractional_region": r"ele:11: the region is 1.5, which is not a whole number",
    "repeated_vertex": r"ele:11: tet 10 is degenerate",
    "zero_volume": r"ele:74: tet 73 has zero volume",
    "duplicate_tet": r"ele:74: tet 73 is a duplicate of tet 10",
    "three_tets_on_face": r"ele:74: .*7, 14 and 24 has 3 tets: 1, 31 and 73",
    "folded": r"ele:\d+: .*two tets lie on one side of a shared face .*: 8\)",
    "crack": r"ele:\d+: .*coincident nodes: 9.*mesh.weld",
}


@pytest.mark.parametrize("path", sorted(HERE.glob("broken/*.ele")), ids=lambda path: path.stem)
def test_broken_file_is_refused_with_place_and_cause(tetmc, path):
    message = tetmc("check", path.with_suffix(""), status=2).stderr
    assert re.search(rf"{path.stem}\.{BROKEN[path.stem]}", message), message


def edited_base(folder, edit):
    for suffix in (".node", ".ele"):
        (folder / f"edited{suffix}").write_bytes(edit(Path(f"{BASE}{suffix}").read_bytes()))
    return "edited"


@pytest.mark.parametrize(
    "edit", [lambda text: b"\xef\xbb\xbf" + text, lambda text: text.replace(b"\n", b"\r")]
)
def test_byte_order_mark_and_line_ends_make_no_difference(tetmc, tmp_path, edit):
    assert report(tetmc, edited_base(tmp_path, edit)) == report(tetmc, BASE)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda text: text.decode().encode("utf-16"), "UTF-16"),
        (lambda text: text.replace(b"0.5", b"0,5"), "decimals with a point"),
        (lambda text: text.replace(b"72  4  1", b"72  4  0"), "too many columns"),
        (lambda text: text.replace(b"72  4  1", b"72  8  1"), "8 nodes each"),
        (lambda text: text.replace(b"\n   5 ", b"\n   6 "), "node 6 stands where node 5 should"),
    ],
)
def test_file_that_could_be_misread_names_the_cause(tetmc, tmp_path, edit, cause):
    assert cause in tetmc("check", edited_base(tmp_path, edit), status=2).stderr


def test_wrong_names_get_advice(tetmc):
    assert "add .1" in tetmc("check", HERE / "valid" / "base", status=2).stderr
    assert "tetmc mesh" in tetmc("check", HERE / "box.poly", status=2).stderr


def test_large_file_reports_its_earliest_fault_whatever_the_threads(tetmc, tmp_path):
    box(0, 1, 18).write(tmp_path / "large")
    path = tmp_path / "large.ele"
    lines = path.read_text().splitlines()
    lines[16000] = lines[17000] = lines[34000] = "1 2 x 4 5 1"
    path.write_text("\n".join(lines))
    for threads in "1", "5":
        assert (
            "large.ele:16001:"
            in tetmc("check", path, status=2, env=os.environ | {"OMP_NUM_THREADS": threads}).stderr
        )


@pytest.mark.skipif("TETMC_SANITIZED" in os.environ, reason="the sanitizers need their address space")
@pytest.mark.parametrize(
    ("count", "megabytes", "cause"),
    [(2 * 10**7, 130, "loading the mesh needs"), (10**8, 5000, "reading the file needs")],
)
def test_mesh_too_large_for_a_memory_cap_is_refused(tetmc, tmp_path, count, megabytes, cause):
    shutil.copy(f"{BASE}.node", tmp_path / "huge.node")
    with open(tmp_path / "huge.ele", "w") as file:
        file.write(f"{count} 4 1\n")
        file.truncate(megabytes * 10**6)
    done = tetmc(
        "check", "huge", status=2, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**29, 2**29))
    )
    assert cause in done.stderr


# ---- MMC and TIM-OS ----


def with_air():
    """A row of five cells: air, tissue 1, tissue 2, MMC's source label and its detector label."""
    mesh = box(0, (5, 1, 1), (5, 1, 1), lambda centres: centres[:, 0].astype(int) + 1)
    return Mesh(mesh.nodes, mesh.tets, np.array([0, 1, 2, -1, -2])[mesh.regions - 1])


def write_mmc(folder, mesh):
    for name, rows in ("node", mesh.nodes), ("elem", np.column_stack([mesh.tets + 1, mesh.regions])):
        table = np.column_stack([np.arange(1, len(rows) + 1), rows])
        np.savetxt(folder / f"{name}_row.dat", table, "%g", "\t", header=f"1\t{len(rows)}", comments="")
    return "elem_row.dat"


def write_timos(folder, mesh):
    with open(folder / "row.mesh", "w") as file:
        file.write(f"{len(mesh.nodes)}\n{len(mesh.tets)}\n")
        np.savetxt(file, mesh.nodes)
        np.savetxt(file, np.column_stack([mesh.tets + 1, mesh.regions]), "%d")
    return "row.mesh"


@pytest.mark.parametrize("write", [write_mmc, write_timos])
def test_air_elements_are_dropped(tetmc, tmp_path, write):
    mesh = report(tetmc, write(tmp_path, with_air()))
    assert volumes(mesh) == pytest.approx({"1": 1, "2": 1})
    assert (mesh["tets"], mesh["air_tets"]) == (12, 18)
    assert mesh["bounds"] == {"min": [1, 0, 0], "max": [3, 1, 1]}


def test_label_zero_is_tissue_in_a_tetgen_file(tetmc, tmp_path):
    assert set(report(tetmc, with_air().write(tmp_path / "row"))["regions"]) == {"-2", "-1", "0", "1", "2"}


def test_medit_mesh_is_told_from_timos(tetmc, tmp_path):
    (tmp_path / "a.mesh").write_text(" MeshVersionFormatted 2\n Dimension\n 3\n")
    assert "Medit" in tetmc("check", "a.mesh", status=2).stderr


# ---- tetmc's own files ----


def test_damaged_result_file_is_refused(tetmc, tmp_path):
    tetmc("check", BASE, "-o", "a.hdf")
    with h5py.File(tmp_path / "a.hdf", "r+") as file:
        file["VTKHDF/Connectivity"][5] = 43
    assert "tet 1 uses node 43" in tetmc("check", "a.hdf", status=2).stderr

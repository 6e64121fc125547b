"""VTK, Abaqus, Medit, Toast, JMesh and MATLAB: the same three cubes from each."""

import json
import shlex
import subprocess
import sys

import format_samples as samples
import meshio
import numpy as np
import pytest
from format_samples import ROW, VOLUMES, rows
from mesh_reports import volumes
from scipy.io import savemat

ELEM = np.column_stack([ROW.tets + 1, ROW.regions])


@pytest.fixture
def check(tetmc):
    """Writes the file if it is given content. The report gains the `warnings`; a refusal is its message."""

    def run(name, content=None, status=0, **keys):
        if content is not None:
            (tetmc.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        done = tetmc(
            "check", name, "--json", *(f"--set=mesh.{key}={keys[key]}" for key in keys), status=status
        )
        return done.stderr if status else {**json.loads(done.stdout)["mesh"], "warnings": done.stderr}

    return run


def assert_is_row(mesh, expected=VOLUMES):
    assert volumes(mesh) == pytest.approx(expected) and not mesh["warnings"]
    assert mesh["bounds"] == {"min": [0, 0, 0], "max": [3, 1, 1]}


def names(mesh):
    return {label: region["name"] for label, region in mesh["regions"].items()}


# ---- VTK ----


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.vtu", {"binary": False}),
        ("a.vtu", {"compression": None}),
        ("a.vtu", {"compression": "zlib", "header_type": "UInt64"}),
        ("a.vtu", {"compression": "lzma"}),
        *(
            ("a.vtk", {"file_format": kind, "binary": binary})
            for kind in ("vtk42", "vtk51")
            for binary in (0, 1)
        ),
    ],
)
def test_vtk_of_meshio_with_cells_that_have_no_volume(check, tmp_path, name, options):
    samples.with_triangles(fluence=np.linspace(0.1, 1, 18), region=ROW.regions).write(
        tmp_path / name, **options
    )
    assert_is_row(check(name))


@pytest.mark.parametrize("encoding", ["raw", "base64"])
@pytest.mark.parametrize(
    "layout", [(None, "<", "u4"), ("ZLib", ">", "u8"), ("LZ4", "<", "u8"), ("LZMA", "<", "u4")], ids=str
)
def test_appended_vtu(check, encoding, layout):
    content = samples.appended_vtu(encoding, *layout)
    assert_is_row(check("a.vtu", content))
    assert "export the file again" in check("a.vtu", content[:-40], status=2)


def test_xml_may_be_named_vtk(check):
    assert_is_row(check("a.vtk", samples.appended_vtu()))


def test_pieces_of_a_vtu_are_joined(check):
    assert volumes(check("a.vtu", samples.appended_vtu(pieces=2))) == pytest.approx({"3": 4, "7": 2})


@pytest.mark.parametrize("name", ["a.vtu", "a.vtk", "a.inp"])
def test_second_order_tets_count_as_their_corners(check, tmp_path, name):
    nodes, tets = samples.second_order()
    meshio.Mesh(nodes, [("tetra10", tets)]).write(tmp_path / name)
    assert_is_row(check(name), {"1": 3})


@pytest.mark.parametrize("name", ["a.vtu", "a.vtk", "a.inp", "a.mesh", "a.meshb"])
def test_a_hexahedron_among_tets_is_refused(check, tmp_path, name):
    meshio.Mesh(ROW.nodes, [("tetra", ROW.tets[:6]), ("hexahedron", [range(8, 16)])]).write(tmp_path / name)
    assert "cells that are not tets" in check(name, status=2)


def test_labels_of_one_byte_that_vtk_saves_as_colours(check):
    data = f"CELL_DATA 18\nCOLOR_SCALARS region 1\n{rows([ROW.regions / 255])}VECTORS v float\n{'0 ' * 54}"
    assert_is_row(check("a.vtk", samples.legacy_vtk(data)))


def test_labels_by_point(check):
    labels = rows([np.where(ROW.nodes[:, 0] < 2.5, 3, 7)])
    data = f"POINT_DATA 16\nSCALARS region float\nLOOKUP_TABLE default\n{labels}"
    assert "`highest`" in check("a.vtk", samples.legacy_vtk(data))["warnings"]
    assert_is_row(check("a.vtk", labels="highest"))


def test_choice_among_arrays(check, tmp_path):
    samples.with_triangles(zone=ROW.regions * 2, material=ROW.regions).write(tmp_path / "a.vtu")
    mesh = check("a.vtu")
    assert set(mesh["regions"]) == {"3", "7"} and "could be those of `zone`" in mesh["warnings"]
    assert_is_row(check("a.vtu", labels="zone"), {"6": 2, "14": 1})
    assert_is_row(check("a.vtu", labels="none"), {"1": 3})
    assert "zone" in check("a.vtu", labels="zones", status=2)


def test_an_array_of_another_name_is_taken_with_a_warning(check):
    mesh = check(
        "a.vtk", samples.legacy_vtk(f"CELL_DATA 18\nFIELD f 1\nmy%20id 1 18 int\n{rows([ROW.regions])}")
    )
    assert set(mesh["regions"]) == {"3", "7"} and "taken from `my id`" in mesh["warnings"]


def test_gmsh_volumes_stand_in_for_missing_groups(check, tmp_path):
    arrays = {"gmsh:physical": 0 * ROW.regions, "gmsh:geometrical": ROW.regions}
    samples.with_triangles(**arrays).write(tmp_path / "a.vtu")
    assert set(check("a.vtu")["regions"]) == {"3", "7"}


# ---- Abaqus ----


@pytest.mark.parametrize("kind", ["C3D4", "C3D10MH"])
def test_abaqus_materials_and_sets(check, kind):
    mesh = check("a.inp", samples.abaqus_cells(kind) + samples.ABAQUS_SECTIONS)
    assert_is_row(mesh, {"1": 2, "2": 1})
    assert names(mesh) == {"1": "Fat", "2": "Tumour"}
    mesh = check("a.inp", labels="set")
    assert_is_row(mesh, {"1": 1, "2": 2})
    assert names(mesh) == {"1": "far end", "2": "All"}


def test_abaqus_blocks_keep_their_numbers_and_may_be_included(check, tmp_path):
    (tmp_path / "nodes.txt").write_text(rows(samples.numbered(ROW.nodes), between=","))
    elements = samples.numbered(ROW.tets + 1)
    text = "*NODE\n*INCLUDE, INPUT=nodes.txt\n*ELEMENT, TYPE=S3R, ELSET=Skin\n50, 1, 2, 3\n"
    for label in (7, 3):
        text += (
            f"*ELEMENT, ELSET=Tetra{label}, TYPE=C3D4\n{rows(elements[ROW.regions == label], between=',')}"
        )
    assert_is_row(check("a.inp", text + "*ELSET, ELSET=All\nTetra3, Tetra7\n"))
    mesh = check("a.inp", text + "*ELSET, ELSET=lesion\n1, 2\n")
    assert set(mesh["regions"]) == {"3", "7"} and "could be those of `set`" in mesh["warnings"]


def test_calculix_names_its_mesh_msh_and_leaves_zeros_blank(check):
    nodes = "1\n2, 2.\n3, , 3.,\n4,,, 5.\n"
    mesh = check("all.msh", f"*NODE\n{nodes}*ELEMENT, TYPE=C3D4\n1, 1, 2, 3, 4\n")
    assert mesh["bounds"] == {"min": [0, 0, 0], "max": [2, 3, 5]} and mesh["volume"] == pytest.approx(5)


def test_abaqus_instances_are_shifted_and_then_turned(check):
    mesh = check("a.inp", samples.abaqus_assembly("", "10., 0., 0.\n0., 0., 0., 0., 0., 2., 90.\n"))
    assert volumes(mesh) == pytest.approx({"1": 4, "2": 2})
    assert [*mesh["bounds"]["min"], *mesh["bounds"]["max"]] == pytest.approx([-1, 0, 0, 3, 13, 1])


# ---- Medit, Toast and JMesh ----


@pytest.mark.parametrize("name", ["a.mesh", "a.meshb"])
@pytest.mark.parametrize(("real", "whole"), [("f4", "i4"), ("f8", "i8")])
def test_medit_of_meshio(check, tmp_path, name, real, whole):
    cells = [("triangle", ROW.tets[:1, :3].astype(whole)), ("tetra", ROW.tets.astype(whole))]
    meshio.Mesh(ROW.nodes.astype(real), cells, cell_data={"medit:ref": [[1], ROW.regions]}).write(
        tmp_path / name
    )
    assert_is_row(check(name))


def test_medit_of_second_order_from_gmsh_or_with_its_own_order_of_nodes(check):
    nodes, tets = samples.second_order()
    corners = np.eye(4, dtype=int)
    ordering = np.vstack([2 * corners, corners[samples.EDGES,].sum(axis=1)])
    text = f"MeshVersionFormatted 2 Dimension 3 Vertices {len(nodes)}\n{rows(nodes, '{} 0')}"
    assert_is_row(check("a.mesh", f"{text}Tetrahedra 18\n{rows(np.column_stack([tets + 1, ROW.regions]))}"))
    text += f"TetrahedraP2 18\n{rows(np.column_stack([tets[:, ::-1] + 1, ROW.regions]))}"
    assert_is_row(check("a.mesh", f"{text}TetrahedraP2Ordering 10\n{rows(ordering[::-1])}"))


def test_toast_regions_by_element_or_by_node(check):
    assert_is_row(check("a.msh", samples.toast()))
    assert_is_row(check("a.msh", samples.toast(by_node=True), labels="highest"))


@pytest.mark.parametrize(
    "members",
    [
        {"MeshElem": ELEM},
        {"MeshElem": samples.annotated(ELEM, "lzma", "F")},
        {
            "MeshTet4": {
                "Data": samples.annotated(ROW.tets + 1),
                "Properties": {"Value": ROW.regions[:, None]},
            }
        },
        {
            f"MeshTet4({label})": {"Data": ROW.tets[ROW.regions == label] + 1, "Properties": {"Tag": label}}
            for label in (3, 7)
        },
    ],
)
def test_jmesh(check, members):
    assert_is_row(check("a.jmsh", samples.jmesh(**members)))


def test_jmesh_parts_and_unit(check):
    parts = {"MeshTet4(fat)": ROW.tets[:12] + 1, "MeshTet4(tumour)": ROW.tets[12:] + 1}
    mesh = check("a.json", samples.jmesh(**parts, _DataInfo_={"LengthUnit": "cm"}))
    assert volumes(mesh) == pytest.approx({"1": 2000, "2": 1000}) and names(mesh) == {
        "1": "fat",
        "2": "tumour",
    }
    assert check("a.json", unit="cm")["volume"] == pytest.approx(3000)
    assert "leave mesh.unit out" in check("a.json", unit="m", status=2)


# ---- MATLAB ----


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize(
    "variables",
    [
        {"node": np.column_stack([ROW.nodes, np.ones(16)]), "elem": ELEM.astype("u2"), "notes": ["a", "b"]},
        {"cfg": {"node": ROW.nodes * 2, "elem": ROW.tets + 1.0, "elemprop": ROW.regions, "unitinmm": 0.5}},
        {"head": {"pos": ROW.nodes / 1000, "tet": ROW.tets + 1, "tissue": ROW.regions, "unit": "m"}},
        {
            "Nodes": samples.second_order()[0].T,
            "Elements": samples.second_order()[1].T + 1,
            "region": ROW.regions,
        },
    ],
    ids=["iso2mesh", "MMC", "FieldTrip", "transposed"],
)
def test_matlab(check, tmp_path, variables, packed):
    savemat(tmp_path / "a.mat", variables, do_compression=packed)
    assert_is_row(check("a.mat"))
    assert "cut short" in check("a.mat", (tmp_path / "a.mat").read_bytes()[:-12], status=2)


def test_matlab_73_with_two_meshes(check, tmp_path):
    samples.save_mat_73(
        tmp_path / "a.mat", node=2 * ROW.nodes, elem=ELEM, **{"b/node": ROW.nodes, "b/elem": ELEM}
    )
    assert "FILE.mat:NAME" in check("a.mat", status=2)
    assert_is_row(check("a.mat:b"))
    assert check("a.mat:elem")["volume"] == pytest.approx(24)


def test_matlab_73_with_a_heap_that_has_no_end(check, tmp_path):
    samples.save_mat_73(tmp_path / "a.mat", **{"cfg/node": ROW.nodes, "cfg/elem": ELEM})
    content = bytearray((tmp_path / "a.mat").read_bytes())
    first_object = content.index(b"GCOL") + 16
    content[first_object : first_object + 16] = bytes(16)
    assert "damaged" in check("a.mat", bytes(content), status=2)


def test_label_zero_is_air_only_in_a_mesh_for_mmc(check, tmp_path):
    labels = np.where(ROW.regions == 3, 0, 1)
    savemat(tmp_path / "a.mat", {"node": ROW.nodes, "elem": np.column_stack([ROW.tets + 1, labels])})
    assert_is_row(check("a.mat"), {"0": 2, "1": 1})
    savemat(tmp_path / "a.mat", {"node": ROW.nodes, "elem": ROW.tets + 1, "elemprop": labels})
    mesh = check("a.mat")
    assert mesh["air_tets"] == 12 and "as air" in mesh["warnings"]


@pytest.mark.parametrize(
    ("variables", "words"),
    [
        ({"node": ROW.nodes, "elem": ROW.tets}, "count the nodes from 1"),
        ({"node": samples.numbered(ROW.nodes), "elem": ELEM}, "numbers its rows"),
        ({"node": ROW.nodes, "elem": np.ones((2, 8))}, "8 columns"),
        ({"node": ROW.nodes, "elem": ELEM + [0, 0, 0, 0, 0.5]}, "not a whole number"),
        ({"cells": np.array([ROW.nodes, ELEM], object)}, "outside cells"),
        ({"p": ROW.nodes}, "`p` (16 x 3)"),
    ],
)
def test_matlab_faults(check, tmp_path, variables, words):
    savemat(tmp_path / "a.mat", variables)
    assert words in check("a.mat", status=2)


# ---- Refusals ----

FAULTS = {
    "count.mesh": (samples.medit().replace("Tetrahedra 18", "Tetrahedra 17"), "more numbers follow"),
    "count.msh": (samples.toast().replace("ElementList 18", "ElementList 17"), "more follow"),
    "count.vtk": (samples.legacy_vtk("").replace("CELLS 18", "CELLS 17"), "disagree"),
    "huge.vtk": (samples.legacy_vtk("").replace("POINTS 16", "POINTS 400000000"), "ends early"),
    "deep.vtu": ("<a>" * 40, "32 levels"),
    "entity.vtu": ('<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "declarations"),
    "self.inp": ("*Include, input=self.inp\n", "8 levels"),
    "cut.inp": ("*Part, name=Row\n" + samples.abaqus_cells(), "before *End Part"),
    "unplaced.inp": (samples.abaqus_assembly("").partition("*End Instance")[0], "before *End Assembly"),
    "lost.inp": ("**\n*Include, input=all.msh\n", "lost.inp:2: the included file `all.msh`"),
    "voxels.vtk": ("# vtk DataFile Version 3.0\n\nASCII\nDATASET STRUCTURED_POINTS\n", "SimpleITK"),
    "made.inp": (samples.abaqus_cells() + "*NGEN\n1, 5\n", "made.inp:37: *NGEN"),
    "node.inp": (samples.abaqus_cells() + "190, 10, 20, 30, 5\n", "node.inp:37: element 190 uses node 5"),
    "both.inp": (
        samples.abaqus_cells() + samples.ABAQUS_SECTIONS + "*Solid Section, elset=All, material=x",
        "two materials",
    ),
    "mmc.inp": ("1000000 # photons\n1648335518\n", "tetmc import"),
    "mmc.json": ('{"Session": {}, "Mesh": {"MeshNode": []}}', "tetmc import"),
    "pointer.inp": ("version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n", "git lfs pull"),
    "fluent.msh": ('(0 "grid")\n', "'ansys'"),
    "octave.mat": ("# Created by Octave\n", "save -v7"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_faults_are_named(check, name):
    content, words = FAULTS[name]
    assert words in check(name, content, status=2)


@pytest.mark.parametrize(("name", "labels"), [("my $mesh.xdmf", "region"), ("a.nas", "nastran:ref")])
def test_the_command_that_converts_another_format_works(check, tmp_path, name, labels):
    meshio.Mesh(ROW.nodes, [("tetra", ROW.tets)], cell_data={labels: [ROW.regions]}).write(tmp_path / name)
    command = check(name, status=2).partition("convert it with: python3")[2]
    subprocess.run(shlex.quote(sys.executable) + command, shell=True, cwd=tmp_path, check=True)
    assert_is_row(check(f"{name}.vtu"))

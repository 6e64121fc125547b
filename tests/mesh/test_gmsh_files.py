"""Gmsh files, as Gmsh and other programs write them."""

import math
import shutil
import struct
import subprocess

import pytest
from mesh_reports import FOREIGN, escaped, report, volumes
from support import box

TWO_BOXES = (
    'SetFactory("OpenCASCADE"); Box(1) = {0,0,0,1,1,1}; Box(2) = {1,0,0,2,1,1}; Mesh.MeshSizeMin = 1;\n'
)
JOINED = TWO_BOXES + "BooleanFragments{Volume{1,2}; Delete;}{}\n"
NAMED = JOINED + 'Physical Volume("grey matter", 7) = {1}; Physical Volume("crâne #2", 3) = {2};\n'
VERSIONS = ["msh22", "msh41"]


@pytest.fixture
def gmsh(tmp_path):
    if not shutil.which("gmsh"):
        pytest.skip("Gmsh is not installed")

    def run(script, version="msh41", options="-3"):
        (tmp_path / "a.geo").write_text(script, encoding="utf-8")
        command = ["gmsh", "a.geo", "-format", version, *options.split(), "-o", "a.msh"]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
        return "a.msh"

    return run


@pytest.mark.parametrize("options", ["-3", "-3 -bin -order 2"])
@pytest.mark.parametrize("version", VERSIONS)
def test_gmsh_physical_groups_become_named_regions(tetmc, gmsh, version, options):
    mesh = report(tetmc, gmsh(NAMED + 'Physical Surface("top", 7) = {1};\n', version, options))
    assert volumes(mesh) == pytest.approx({"7": 1, "3": 2})
    assert {label: region["name"] for label, region in mesh["regions"].items()} == {
        "7": "grey matter",
        "3": "crâne #2",
    }
    assert mesh["surface"]["area"] == pytest.approx(14)


@pytest.mark.parametrize(("version", "options"), [("msh22", "-3 -bin"), ("msh41", "-3 -save_parametric")])
def test_gmsh_without_groups_uses_volume_tags(tetmc, gmsh, version, options):
    assert volumes(report(tetmc, gmsh(JOINED, version, options))) == pytest.approx({"1": 1, "2": 2})


@pytest.mark.parametrize(
    ("script", "version", "options", "cause"),
    [
        (NAMED + "Physical Volume(9) = {1,2};\n", "msh22", "-3", "more than one physical group"),
        (NAMED + "Physical Volume(9) = {1,2};\n", "msh41", "-3", "more than one physical group"),
        (JOINED, "msh41", "-2", "gmsh -3"),
        (JOINED + "Mesh.SubdivisionAlgorithm = 2;\n", "msh41", "-3", "tets only"),
        (TWO_BOXES + "Box(3) = {2,.3,.3,.2,.2,.2}; Delete{Volume{1};}\n", "msh41", "-3", "BooleanFragments"),
    ],
    ids=["two groups 2.2", "two groups 4.1", "surface only", "hexahedra", "box in a box"],
)
def test_gmsh_mistakes_are_explained(tetmc, gmsh, script, version, options, cause):
    assert cause in tetmc("check", gmsh(script, version, options), status=2).stderr


def test_gmsh_volume_left_out_of_the_groups_is_warned_of(tetmc, gmsh):
    assert (
        "volume 2 is in no physical group"
        in tetmc("check", gmsh(JOINED + "Physical Volume(1) = {1};\n")).stderr
    )


def test_gmsh_node_tags_may_have_gaps_and_any_order(tetmc, tmp_path):
    (tmp_path / "a.msh").write_text(
        "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Comments\n$Nodes\n$EndComments\n"
        "$Nodes\n4\n90 0 0 0\n7 6 0 0\n8 0 2 0\n2000000000 0 0 1\n$EndNodes\n"
        "$Elements\n1\n5 4 2 4 1 7 90 2000000000 8\n$EndElements\n"
    )
    assert volumes(report(tetmc, "a.msh")) == pytest.approx({"4": 2})


def test_marked_file_loads_as_the_same_mesh(tetmc, gmsh):
    first = report(tetmc, gmsh(NAMED), "-o", "a.hdf")
    again = report(tetmc, "a.hdf")
    assert [again[key] for key in ("regions", "bounds", "surface")] == [
        first[key] for key in ("regions", "bounds", "surface")
    ]
    assert "never overwritten" in tetmc("check", "a.hdf", "-o", "./a.hdf", status=2).stderr
    assert "leave mesh.unit out" in tetmc("check", "a.hdf", "--set", "mesh.unit=cm", status=2).stderr


@pytest.mark.parametrize(
    ("version", "options"),
    [
        ("msh1", "-3"),
        ("msh40", "-3"),
        ("msh41", "-3 -bin -part 3"),
        ("msh22", "-3 -save_parametric -order 6"),
    ],
)
def test_rarer_forms_keep_their_groups(tetmc, gmsh, version, options):
    assert volumes(report(tetmc, gmsh(NAMED, version, options))) == pytest.approx({"7": 1, "3": 2})


def test_one_partition_is_not_taken_for_the_mesh(tetmc, gmsh):
    gmsh(NAMED, "msh41", "-3 -part 2 -part_split")
    assert "only one of the mesh's 2 partitions" in tetmc("check", "a_1.msh", status=2).stderr


@pytest.mark.parametrize("version", VERSIONS)
def test_volumes_can_be_the_regions_where_groups_overlap(tetmc, gmsh, version):
    mesh = report(
        tetmc, gmsh(NAMED + "Physical Volume(1) = {1,2};\n", version), "--set", "mesh.labels=entity"
    )
    assert volumes(mesh) == pytest.approx({"1": 1, "2": 2})


# ---- Files of other programs ----


def test_iso2mesh_breaks_the_line_inside_an_element(tetmc):
    assert escaped(tetmc, "split_rows") == (pytest.approx(math.exp(-0.8), rel=2e-6), "")


def test_line_ends_are_only_blanks_but_a_decimal_comma_is_seen(tetmc, tmp_path):
    text = (FOREIGN / "split_rows/body.msh").read_text()
    start, end = text.index("$Nodes\n") + len("$Nodes\n"), text.index("\n$EndNodes")
    (tmp_path / "a.msh").write_text(
        f"$Comments\n$EndComments\n{text[:start]}{' '.join(text[start:end].split())}{text[end:]}"
    )
    assert volumes(report(tetmc, "a.msh")) == pytest.approx({"1": 200, "2": 300})
    (tmp_path / "a.msh").write_text(text.replace(".0000", ",0000"))
    assert "a.msh:11: the line has too many columns" in tetmc("check", "a.msh", status=2).stderr


BAR = box(0, (3, 1, 1), (3, 1, 1), lambda centres: 1 + (centres[:, 0] > 1))


def version_2(groups, fields, order=None):
    """BAR with these physical groups and scalar fields. A byte order makes it binary, as SimNIBS
    writes it, with no line end after the data. The fields list the elements backwards."""

    def rows(layout, table):
        if order:
            return b"".join(struct.pack(order + layout, *row) for row in table)
        return "".join(" ".join(map(str, row)) + "\n" for row in table).encode()

    count, numbers = len(BAR.tets), range(10, 10 + 2 * len(BAR.tets), 2)
    each = () if order else (4, 2)
    tets = [(i, *each, group, 0, *tet) for i, group, tet in zip(numbers, groups, BAR.tets + 1, strict=True)]
    text = b"$MeshFormat\n2.2 " + (b"1 8\n" + rows("i", [[1]]) + b"\n" if order else b"0 8\n")
    text += b"$EndMeshFormat\n$Nodes\n%d\n" % len(BAR.nodes)
    text += rows("i3d", [(i + 1, *node) for i, node in enumerate(BAR.nodes)])
    text += b"$EndNodes\n$Elements\n%d\n" % count + (rows("3i", [(4, count, 2)]) if order else b"")
    text += rows("7i", tets) + b"$EndElements\n"
    for name, values in fields.items():
        text += b'$ElementData\n1\n"%s"\n1\n0.0\n4\n0\n1\n%d\n0\n' % (name.encode(), len(values))
        text += rows("id", list(zip(numbers, values, strict=False))[::-1]) + b"$EndElementData\n"
    return text


@pytest.mark.parametrize("order", "<>")
def test_simnibs_results_load_in_silence(tetmc, tmp_path, order):
    fields = {"magnE": BAR.regions + 0.25, "tag": BAR.regions, "J": BAR.regions * math.nan}
    (tmp_path / "a.msh").write_bytes(version_2(BAR.regions, fields, order))
    assert tetmc("check", "a.msh").stderr == ""
    assert volumes(report(tetmc, "a.msh")) == pytest.approx({"1": 1, "2": 2})


@pytest.mark.parametrize("order", [None, "<"])
@pytest.mark.parametrize("group", [0, 5])
def test_labels_in_element_data_are_offered(tetmc, tmp_path, group, order):
    fields = {"quality": BAR.regions / 3, "tissue type": BAR.regions, "some": BAR.regions[:4]}
    (tmp_path / "a.msh").write_bytes(version_2([group] * len(BAR.tets), fields, order))
    warning = tetmc("check", "a.msh").stderr
    assert f"(all {group}), but could be those of `tissue type` (1 to 2; the first tet has 1) or" in warning
    assert "`some` (for only 4 of the 18 tets); choose with mesh.labels" in warning
    chosen = ("a.msh", "--set", "mesh.labels=tissue type")
    assert tetmc("check", *chosen).stderr == ""
    assert volumes(report(tetmc, *chosen)) == pytest.approx({"1": 1, "2": 2})
    for name, cause in (
        ("quality", "not a whole number"),
        ("some", "no value for tet 18"),
        ("x", "tissue type"),
    ):
        assert cause in tetmc("check", "a.msh", "--set", f"mesh.labels={name}", status=2).stderr

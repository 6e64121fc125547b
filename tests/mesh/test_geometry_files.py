"""The surfaces and volumes that `tetmc mesh` takes from other programs, and where it puts them."""

import json

import format_samples as samples
import meshio
import nibabel
import numpy as np
import pytest
from format_samples import rows
from mesh_reports import volumes
from nibabel import freesurfer, gifti
from scipy.io import savemat

CORNERS = np.indices((2, 2, 2)).reshape(3, -1).T * (2.0, 3.0, 5.0)
SQUARES = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])
TRIANGLES = np.vstack([SQUARES[:, :3], SQUARES[:, [0, 2, 3]]]).astype("i4")


@pytest.fixture
def make(tetmc):
    """The report of the mesh, with the `warnings` and the `table` of the command."""

    def run(*arguments):
        done = tetmc("mesh", *arguments, "-o", "made", "--no-config")
        mesh = json.loads(tetmc("check", "made", "--json").stdout)["mesh"]
        return {**mesh, "warnings": done.stderr, "table": done.stdout}

    return run


def assert_spans(mesh, points):
    assert mesh["bounds"]["min"] == pytest.approx(points.min(axis=0), abs=1e-4)
    assert mesh["bounds"]["max"] == pytest.approx(points.max(axis=0), abs=1e-4)


def assert_is_box(mesh, corners=CORNERS):
    assert_spans(mesh, corners)
    assert mesh["volume"] == pytest.approx(30)


# ---- Surfaces ----


def test_squares_that_repeat_a_corner_are_triangles(make, tmp_path):
    repeats = [(0, 1, 2, 2), (0, 1, 2, 0), (0, 0, 1, 2)]
    faces = np.array([triangle[list(repeats[i % 3])] for i, triangle in enumerate(TRIANGLES)])
    (tmp_path / "a.obj").write_text(rows(CORNERS, "v {}") + rows(faces + 1, "f {}"))
    assert_is_box(make("a.obj", "--size", 9))


def test_obj_with_squares_normals_and_indices_from_the_end(make, tmp_path):
    faces = "".join("f " + " ".join(f"{corner - 8}//1" for corner in square) + "\n" for square in SQUARES[1:])
    text = f"mtllib a.mtl\no box\n{rows(CORNERS, 'v {} 1 0 0')}vn 0 0 1\nf 1/1 2/1 \\\n 4/1 3/1\n{faces}"
    (tmp_path / "a.obj").write_text(text)
    assert_is_box(make("a.obj", "--size", 9))


@pytest.mark.parametrize("binary", [False, True])
def test_ply_of_meshio(make, tmp_path, binary):
    surface = meshio.Mesh(CORNERS, [("quad", SQUARES.astype("i4"))], point_data={"red": np.ones(8, "u1")})
    surface.write(tmp_path / "a.ply", binary=binary)
    assert_is_box(make("a.ply", "--size", 9))


def test_big_endian_ply_with_its_properties_in_another_order(make, tmp_path):
    header = "ply\nformat binary_big_endian 1.0\nelement vertex 8\n"
    header += "".join(f"property float {axis}\n" for axis in "zyx")
    header += (
        "element face 12\nproperty list short short uv\nproperty list short short vertex_index\nend_header\n"
    )
    faces = np.column_stack([np.tile([1, 77, 3], (12, 1)), TRIANGLES])
    (tmp_path / "a.ply").write_bytes(
        header.encode() + CORNERS[:, ::-1].astype(">f4").tobytes() + faces.astype(">i2").tobytes()
    )
    assert_is_box(make("a.ply", "--size", 9))


def scan_and_corners():
    """A scan that is not in FreeSurfer's usual orientation, and where NiBabel puts the corners in it."""
    affine = np.array([[0, 0, 2, -30], [1, 0, 0, 11], [0, -1, 0, 7], [0, 0, 0, 1.0]])
    header = freesurfer.MGHImage(np.zeros((4, 6, 8), "u1"), affine).header
    return header, nibabel.affines.apply_affine(affine @ np.linalg.inv(header.get_vox2ras_tkr()), CORNERS)


def test_freesurfer_surface_goes_to_the_scanner_unless_it_is_there(make, tmp_path):
    header, moved = scan_and_corners()
    info = {"head": [2, 0, 20], "valid": "1  # volume info valid", "filename": "a.mgz", "volume": (4, 6, 8)}
    info |= dict(
        zip(("xras", "yras", "zras"), header["Mdc"], strict=True),
        cras=header["Pxyz_c"],
        voxelsize=header["delta"],
    )
    path = tmp_path / "lh.pial"
    freesurfer.write_geometry(path, CORNERS, TRIANGLES, volume_info=info)
    mesh = make("lh.pial", "--size", 9)
    assert_is_box(mesh, moved)
    assert "c_ras" in mesh["warnings"] and "lh_pial" in mesh["table"]
    tags = [np.array([2, flag, 20], ">i4").tobytes() for flag in (0, 1)]
    path.write_bytes(path.read_bytes().replace(*tags))
    mesh = make("lh.pial", "--size", 9)
    assert_is_box(mesh)
    assert not mesh["warnings"]


def test_freesurfer_surface_as_text(make, tmp_path):
    text = f"#!ascii version of lh.white\n8 12\n{rows(CORNERS, '{} 0')}{rows(TRIANGLES, '{} 0')}"
    (tmp_path / "skin.asc").write_text(text)
    mesh = make("skin.asc", "--size", 9)
    assert_is_box(mesh)
    assert " skin " in mesh["table"]


def save_gifti(path, encoding="B64GZ", **of_points):
    points = gifti.GiftiDataArray(CORNERS.astype("f4"), "pointset", encoding=encoding, **of_points)
    nibabel.save(
        gifti.GiftiImage(darrays=[points, gifti.GiftiDataArray(TRIANGLES, "triangle", encoding=encoding)]),
        path,
    )


@pytest.mark.parametrize(("encoding", "ordering"), [("ASCII", "C"), ("B64BIN", "F"), ("B64GZ", "C")])
def test_gifti(make, tmp_path, encoding, ordering):
    save_gifti(tmp_path / "pial.surf.gii", encoding, ordering=ordering)
    mesh = make("pial.surf.gii", "--size", 9)
    assert_is_box(mesh)
    assert " pial " in mesh["table"] and not mesh["warnings"]


def test_gifti_is_moved_once(make, tmp_path):
    header, moved = scan_and_corners()
    vectors = zip("XYZC", [*header["Mdc"], header["Pxyz_c"]], strict=True)
    meta = {
        f"VolGeom{name}_{axis}": str(vector[k]) for name, vector in vectors for k, axis in enumerate("RAS")
    }
    to_scanner = header.get_affine() @ np.linalg.inv(header.get_vox2ras_tkr())
    for spaces, matrix, expected in [
        ((0, 3), None, moved),
        ((0, 1), to_scanner, moved),
        ((3, 3), None, CORNERS),
    ]:
        save_gifti(tmp_path / "a.gii", meta=meta, coordsys=gifti.GiftiCoordSystem(*spaces, matrix))
        assert_is_box(make("a.gii", "--size", 9), expected)


# ---- Volumes ----

LABELS = np.zeros((5, 6, 7), "i2")
LABELS[1:3, 0:3, 2:7] = 4
LABELS[1, 0, 2] = 9


def assert_is_block(mesh, affine):
    assert_spans(mesh, nibabel.affines.apply_affine(affine, CORNERS + (0.5, -0.5, 1.5)))
    assert volumes(mesh) == pytest.approx({"4": 29 * 6, "9": 6})


@pytest.mark.parametrize(("order", "origin", "name"), [("<", (0, 0, 0), "a.hdr"), (">", (2, 5, 3), "a.img")])
def test_analyze_lies_where_nibabel_puts_it(make, tmp_path, order, origin, name):
    header = nibabel.Spm2AnalyzeHeader(endianness=order)
    header.set_data_dtype("i2"), header.set_data_shape(LABELS.shape), header.set_zooms((1, 2, 3))
    header["origin"][:3], header["scl_slope"] = origin, 0.5
    (tmp_path / "a.hdr").write_bytes(header.binaryblock)
    (tmp_path / "a.img").write_bytes((2 * LABELS).astype(order + "i2").tobytes("F"))
    mesh = make(name, "--smoothing", 0)
    assert_is_block(mesh, nibabel.load(tmp_path / "a.hdr").affine)
    assert "mirrored" in mesh["warnings"]


@pytest.mark.parametrize("dropped", ["M", "mat"])
def test_analyze_with_the_affine_of_spm(make, tmp_path, dropped):
    affine = np.array([[0, 2, 0, 5], [1, 0, 0, -7], [0, 0, 3, 1], [0, 0, 0, 1.0]])
    nibabel.Spm2AnalyzeImage(LABELS, affine).to_filename(tmp_path / "a.img")
    from_one = affine @ nibabel.affines.from_matvec(np.eye(3), [-1, -1, -1])
    both = {"mat": from_one, "M": np.diag([-1, 1, 1, 1]) @ from_one}
    savemat(tmp_path / "a.mat", {name: both[name] for name in both if name != dropped})
    assert nibabel.load(tmp_path / "a.hdr").affine == pytest.approx(affine)
    mesh = make("a.hdr", "--smoothing", 0)
    assert_is_block(mesh, affine)
    assert not mesh["warnings"]


def test_matlab_volumes(make, tetmc, tmp_path):
    affine = nibabel.affines.from_matvec(np.diag([1.0, 2, 3]), [0.5, 1, 1.5])
    savemat(
        tmp_path / "a.mat", {"seg": LABELS, "cfg": {"vol": LABELS > 0, "unitinmm": 2}}, do_compression=True
    )
    assert "FILE.mat:NAME" in tetmc("mesh", "a.mat", "-o", "x", status=2).stderr
    assert "--voxel" in tetmc("mesh", "a.mat:seg", "-o", "x", status=2).stderr
    assert_is_block(make("a.mat:seg", "--voxel", "1,2,3", "--smoothing", 0), affine)
    assert volumes(make("a.mat:cfg", "--smoothing", 0)) == pytest.approx({"1": 30 * 8})
    samples.save_mat_73(tmp_path / "b.mat", seg=LABELS)
    assert_is_block(make("b.mat", "--voxel", "1,2,3", "--smoothing", 0), affine)


FAULTS = {
    "a.obj": (b"v 0 0 0\nv 1 0 0\nf 1 2 3\n", "a.obj:3: the corner '3'"),
    "comma.obj": (b"v 0,5 1,5 2,5\n", "not a number"),
    "a.ply": (
        b"ply\nelement vertex 2000000000\nproperty int x\nproperty int y\nproperty int z\nend_header\n1",
        "ends early",
    ),
    "lh.white": (b"\xff\xff\xfe\n\n\0\0\1\0\0\0\1\0", "ends early"),
    "lh.curv": (b"\xff\xff\xff\0\0\0\0", "curvature"),
    "a.asc": (b"#!ascii\n1 1\n0 0 0 0\n0 0 1 0\n", "a.asc:4: a triangle's vertex"),
    "voxels.vtk": (b"# vtk DataFile Version 3.0\n\nASCII\nDATASET STRUCTURED_POINTS\n", "SimpleITK"),
    "a.gii": (b"<GIFTI></GIFTI>", "0 arrays"),
    "mimics.inp": (b"*HEADING\n", "write(f + '.stl')"),
    "a.mgz": (b"", "import nibabel"),
    "a.gii.gz": (b"", "gunzip -k a.gii.gz"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_faults_are_named(tetmc, tmp_path, name):
    content, words = FAULTS[name]
    (tmp_path / name).write_bytes(content)
    assert words in tetmc("mesh", name, "-o", "made", status=2).stderr

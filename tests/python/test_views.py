"""Results and meshes in other libraries' types, and as pictures."""

import matplotlib.pyplot as plt
import nibabel
import numpy as np
import pytest
from support import merged
from support.package import package

from .jobs import BODY, PLAIN, RICH, body, run

plt.switch_backend("agg")


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    """On a grid that is turned and mirrored."""
    like = tmp_path_factory.mktemp("grid") / "like.nii"
    affine = np.array([[0, 2, 0, -4], [1, 0, 0, -4.5], [0, 0, 2.5, 1.25], [0, 0, 0, 1]])
    nibabel.Nifti1Image(np.zeros((10, 5, 4), np.uint8), affine).to_filename(like)
    return run(merged(RICH, {"grid": {"spacing": None, "like": like}, "region.1": {"name": "<b>$_$"}}))


@pytest.fixture
def named():
    return package.Mesh(BODY.nodes, BODY.tets, BODY.regions, {2: "deep"})


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")


@pytest.mark.parametrize("name", ["fluence", "fluence_gated"])
def test_a_nifti_image_is_the_commands(result, tetmc, name):
    result.save(tetmc.folder / "a.hdf")
    tetmc("export", "a.hdf", "--array", name, "-o", "a.nii")
    exported, image = nibabel.load(tetmc.folder / "a.nii"), result.to_nibabel(name)
    assert np.array_equal(image.dataobj, exported.dataobj) and image.affine == pytest.approx(exported.affine)
    assert image.header.get_zooms() == pytest.approx(exported.header.get_zooms())
    assert np.array_equal(result.to_nibabel(name, error=True).dataobj, result[f"grid/{name}"].error.T)


def test_a_mesh_goes_to_meshio_and_back(named, tmp_path):
    meshio = pytest.importorskip("meshio")
    back = package.Mesh.from_meshio(named.to_meshio())
    assert (back.digest, back.names) == (named.digest, {2: "deep"})
    cells = [
        ("tetra", BODY.tets[:100]),
        ("triangle", BODY.tets[:2, :3]),
        ("tetra10", np.pad(BODY.tets[100:], [(0, 0), (0, 6)])),
    ]
    mixed = meshio.Mesh(
        BODY.nodes, cells, cell_data={"tissue": [BODY.regions[:100], [8, 9], BODY.regions[100:]]}
    )
    assert package.Mesh.from_meshio(mixed, "tissue").digest == named.digest
    assert list(package.Mesh.from_meshio(mixed, False, unit="cm").regions.values()) == [
        (None, pytest.approx(1e6))
    ]
    with pytest.raises(package.InputError, match="usual name.*tissue"):
        package.Mesh.from_meshio(mixed)
    with pytest.raises(package.InputError, match="hexahedron"):
        package.Mesh.from_meshio(meshio.Mesh(BODY.nodes, [*cells, ("hexahedron", [range(8)])]))


def test_regions_that_meshio_keeps_elsewhere_are_not_lost(named):
    meshio = pytest.importorskip("meshio")
    cells, volumes = [("tetra", BODY.tets)], {"gmsh:geometrical": [BODY.regions]}
    for ungrouped in (volumes, volumes | {"gmsh:physical": [0 * BODY.regions]}):
        assert (
            package.Mesh.from_meshio(meshio.Mesh(BODY.nodes, cells, cell_data=ungrouped)).digest
            == named.digest
        )
    sets = {name: [np.flatnonzero(BODY.regions == label)] for label, name in ((1, "skin"), (2, "deep"))}
    from_abaqus = meshio.Mesh(BODY.nodes, cells, cell_sets=sets)
    with pytest.raises(package.InputError, match="skin.*may be regions.*cell_sets_to_data"):
        package.Mesh.from_meshio(from_abaqus)
    from_abaqus.cell_sets_to_data()
    assert np.array_equal(
        package.Mesh.from_meshio(from_abaqus, *from_abaqus.cell_data).labels, BODY.regions - 1
    )


def test_a_mesh_goes_to_pyvista_and_back(named):
    pyvista = pytest.importorskip("pyvista")
    back = package.Mesh.from_pyvista(named.to_pyvista())
    assert (back.digest, back.names) == (named.digest, {2: "deep"})
    cells = {
        pyvista.CellType.TRIANGLE: BODY.tets[:2, :3],
        pyvista.CellType.QUADRATIC_TETRA: np.pad(BODY.tets, [(0, 0), (0, 6)]),
    }
    assert package.Mesh.from_pyvista(pyvista.UnstructuredGrid(cells, BODY.nodes)).regions[
        1
    ].volume == pytest.approx(1000)
    cubes = pyvista.ImageData(dimensions=(3, 3, 3)).cast_to_unstructured_grid()
    with pytest.raises(package.InputError, match="VOXEL"):
        package.Mesh.from_pyvista(cubes)
    assert package.Mesh.from_pyvista(cubes.triangulate()).regions[1].volume == pytest.approx(8)


def test_pyvista_finds_a_results_power_where_it_belongs(result):
    pytest.importorskip("pyvista")
    tets, surface, grid = map(result.to_pyvista, ("mesh", "surface", "grid"))
    assert tets.integrate_data()["absorbed"][0] == pytest.approx(
        result.reading("fractions.absorbed").value, rel=1e-5
    )
    assert surface.integrate_data()["exitance"][0] == pytest.approx(
        result.reading("fractions.escaped").value, rel=1e-5
    )
    assert np.array_equal(tets["fluence_gated"][:, 1], result["fluence_gated"].value[1])
    assert grid.points[grid["fluence"].argmax()] == pytest.approx([0, 0.5, 1.25])
    assert np.array_equal(grid["region"], np.where(grid.points[:, 2] < 5, 1, 2))


def pixel_centres(plane):
    left, right, bottom, top = plane.extent
    rows, columns = (np.indices(plane.cells.shape) + 0.5) / np.reshape(plane.cells.shape, (2, 1, 1))
    coordinates = (
        left + columns * (right - left),
        top + rows * (bottom - top),
        np.full_like(rows, plane.offset),
    )
    return np.stack(coordinates, axis=-1) @ plane.axes


def test_each_pixel_of_a_slice_lies_in_its_tet_or_voxel(result):
    plane = body().slice((1, 2, 0.5), (0.3, 0, 4), pixels=100)
    points, inside = pixel_centres(plane), plane.cells >= 0
    assert np.array_equal(inside, (np.abs(points - [0, 0, 5]) < 5).all(axis=-1)) and not inside.all()
    corners = BODY.nodes[BODY.tets[plane.cells[inside]]]
    shares = np.linalg.solve(
        (corners[:, 1:] - corners[:, :1]).swapaxes(1, 2), (points[inside] - corners[:, 0])[..., None]
    )
    assert shares.min() > -1e-9 and shares.sum(axis=1).max() < 1 + 1e-9

    plane = result.slice("y", pixels=100, grid=True)
    index = np.rint(nibabel.affines.apply_affine(np.linalg.inv(result.affine), pixel_centres(plane))).astype(
        int
    )
    assert np.array_equal(
        plane.take(result["grid/fluence"]), result["grid/fluence"].value[tuple(index.T[::-1])].T
    )


def test_maps_images_and_curves_are_drawn_with_their_values_and_units(result):
    ax = result.plot("fluence_gated", gate=1)
    assert np.array_equal(ax.images[0].get_array(), result.slice().take(result["fluence_gated"].value[1]))
    assert (ax.get_title(), ax.get_ylabel(), ax.get_ylim()) == ("y = 0.2 mm", "z (mm)", (10, 0))
    assert (
        ax.figure.axes[1].get_ylabel() == "fluence_gated (W/mm^2)" and ax.figure.axes[1].get_yscale() == "log"
    )
    picture = result.plot("detectors/eye/image").images[0]
    assert np.array_equal(picture.get_array(), result["detectors/eye/image"].value)
    assert picture.get_extent() == pytest.approx((-5, 5, -3, 3))
    x, y = result.plot("detectors/rings/reflectance").lines[0].get_data()
    assert list(x) == [0.5, 1.5, 2.5, 3.5] and np.array_equal(y, result["detectors/rings/reflectance"].value)
    assert result.plot("jacobian_mua.probe", normal="z", through=(0, 0, 1)).images[0].norm.vmin < 0
    for ax in (result.plot("dose/volume_fraction"), result.mesh.plot()):
        assert "deep" in ax.get_legend().get_texts()[1].get_text()
        ax.figure.canvas.draw()


def test_a_correlation_curve_is_drawn_against_its_lags():
    moving = {
        "region.1": {"brownian": 1e-6},
        "run": {"wavelength": 785},
        "detector.probe": {"lags": "1 10 100 us"},
    }
    result = run(merged(RICH, moving))
    ax = result.plot("detectors/probe/g1")
    assert np.array_equal(
        ax.lines[0].get_data(), [result[f"detectors/probe/{name}"].value for name in ("lags", "g1")]
    )
    assert (ax.get_xscale(), ax.get_yscale()) == ("log", "linear")


def test_a_result_shows_its_summary(result):
    absorbed = result.reading("fractions.absorbed")
    line = next(line for line in repr(result).splitlines() if line.startswith("  absorbed"))
    value, error = map(float, line.split()[1::2])
    assert abs(value - absorbed.value) < error / 10 and error == pytest.approx(absorbed.error, rel=0.05)
    page = result._repr_html_()
    assert "2,000 photons" in page and "region 1 &lt;b&gt;$_$" in page and "detector probe" in page
    assert "±" in repr(run(photons=1, summary_only=True))


def test_phases_are_drawn_on_a_linear_scale_and_signed_maps_about_zero(result):
    modulated = run(set={"time.frequencies": "1 GHz"})
    assert modulated.plot("fluence_phase.0").figure.axes[1].get_yscale() == "linear"
    assert result.plot("jacobian_mua.probe", log=False).images[0].norm(0) == pytest.approx(0.5)


def test_a_long_list_of_arrays_is_cut_short(result):
    line = repr(result).splitlines()[-1]
    assert " fluence," in line and line.endswith(f"and {len(list(result)) - 20} more in list(result)")


@pytest.mark.filterwarnings("ignore::tetmc.TetmcWarning")
def test_a_probes_result_shows_its_channels(tmp_path):
    (tmp_path / "optodes.csv").write_text("name,type,x,y,z\ns,source,0,0,0\nd,detector,3,0,0\n")
    probe = {"file": tmp_path / "optodes.csv", "radius": 1}
    result = run({**PLAIN, "source": None, "probe": probe}, photons=300)
    assert "channel s.d: power" in repr(result) and "channel s.d" in result._repr_html_()
    pytest.importorskip("pyvista")
    assert result.to_pyvista().active_scalars_name == "region"

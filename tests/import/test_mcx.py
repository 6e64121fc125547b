"""`tetmc import` of MCX's jobs: the volume, the media and the surface."""

import json
import math
import os

import numpy as np
import pytest
from mcx_jobs import ABSORBER, AIR, listed, mcx_job, voxels_of
from support import assert_agrees

ONE_PASS, REFLECTED = math.exp(-1), 0.04
BETWEEN_FACES = (1 - ONE_PASS) / (1 - REFLECTED * ONE_PASS)
LABELS = np.random.default_rng(1).integers(0, 4, (4, 3, 5))


def test_a_block_is_five_tets_and_is_tallied_on_its_voxels(importer):
    job = mcx_job({"Pos": [3.5, 8.5, 1]}, Domain={"OriginType": 0, "LengthUnit": 2})
    assert importer(job).stderr == ""
    result = importer.run()
    assert len(result.mesh.tets) == 5
    fluence = result["/grid/PointData/fluence"]
    assert (
        fluence.shape == (10, 10, 10)
        and np.count_nonzero(fluence) == np.count_nonzero(fluence[:, 7, 2]) == 10
    )
    assert_agrees(result.quantity("fractions.absorbed"), 1 - math.exp(-2), slack=1e-4)


@pytest.mark.parametrize("form", ["byte", "short", "array", "jnii", "nifti"])
def test_each_form_of_volume_gives_its_voxels(importer, form):
    folder, domain = importer.folder, {"Dim": LABELS.shape, "LengthUnit": 0.5}
    if form in ("byte", "short"):
        LABELS.T.astype({"byte": "u1", "short": "<u2"}[form]).tofile(folder / "v.bin")
        domain |= {"VolumeFile": "v.bin", "MediaFormat": form}
    elif form == "jnii":
        (folder / "v.jnii").write_text(json.dumps({"NIFTIData": listed(LABELS)}))
        domain["VolumeFile"] = "v.jnii"
    elif form == "nifti":
        pytest.importorskip("nibabel").Nifti1Image(LABELS.astype("u1"), np.eye(4)).to_filename(
            folder / "v.nii.gz"
        )
        domain["VolumeFile"] = "v.nii.gz"
    warnings = importer(mcx_job(shapes=listed(LABELS) if form == "array" else None, Domain=domain)).stderr
    assert ("header gives its voxels an edge of 1 mm" in warnings) == (form == "nifti")
    assert np.array_equal(voxels_of(folder, LABELS.shape, 0.5), LABELS)


def test_size_gives_a_lean_mesh_in_the_place_of_the_voxels(importer):
    labels = np.ones((12, 12, 12))
    inside = np.linalg.norm(np.indices(labels.shape).T - 5.5, axis=-1) < 4
    labels[inside] = 2
    job = mcx_job({"Pos": [6, 6, 0]}, listed(labels), Domain={"Dim": labels.shape, "LengthUnit": 0.5})
    assert "--size smooths the voxels' faces" in importer(job, "--size", 4).stderr
    result = importer.run()
    mesh = result.mesh
    assert len(mesh.tets) < labels.size
    assert [*mesh.nodes.min(axis=0), *mesh.nodes.max(axis=0)] == pytest.approx([0, 0, 0, 6, 6, 6])
    assert mesh.volumes[mesh.regions == 2].sum() == pytest.approx(inside.sum() * 0.5**3, rel=0.02)
    assert result["/grid/PointData/fluence"].shape == labels.shape
    assert_agrees(result.quantity("fractions.absorbed"), 1 - math.exp(-0.6), slack=1e-4)


X, Y, Z = np.indices((6, 7, 8)) + 0.5


@pytest.mark.parametrize(
    ("shape", "inside"),
    [
        ({"Sphere": {"O": [3, 3.5, 4.5], "R": 2.5}}, (X - 3) ** 2 + (Y - 3.5) ** 2 + (Z - 4.5) ** 2 <= 6.25),
        ({"Box": {"O": [2, 1, 3], "Size": [2, 9, 1.5]}}, (X > 1) & (X < 3) & (Z > 2) & (Z < 4)),
        ({"Subgrid": {"O": [3, 2, 2], "Size": [1, 0, 20]}}, (X > 1) & (X < 3) & (Y < 1)),
        (
            {"Cylinder": {"C0": [4, 4, 2], "C1": [4, 4, 6], "R": 2}},
            (np.hypot(X - 3, Y - 3) <= 2) & (abs(Z - 3) < 2),
        ),
        ({"UpperSpace": {"Coef": [1, -1, 0, 1]}}, X - Y > 1),
        ({"YSlabs": {"Bound": [[2, 3], [6, 30]]}}, (abs(Y - 2) < 1) | (Y > 5)),
        ({"ZLayers": [[2, 3, 2], [8, 8, 2]]}, (abs(Z - 2) < 1) | (Z > 7)),
    ],
)
def test_shapes_take_the_voxels_that_they_do_in_mcx(importer, shape, inside):
    """The first voxel's corner is at 1, which only some shapes heed."""
    tagged = {name: {**body, "Tag": 2} if isinstance(body, dict) else body for name, body in shape.items()}
    importer(mcx_job(shapes=[{"Grid": {"Tag": 1, "Size": X.shape}}, tagged], Domain={"OriginType": 0}))
    assert np.array_equal(voxels_of(importer.folder, X.shape), 1 + inside)


@pytest.mark.parametrize(
    ("session", "height", "absorbed"),
    [
        ({"DoMismatch": 1}, 0, BETWEEN_FACES),
        ({"DoMismatch": 1}, -3, BETWEEN_FACES),
        ({"DoMismatch": 1, "DoSpecular": 1}, 0, BETWEEN_FACES),
        ({"DoMismatch": 1, "DoSpecular": 1}, -3, (1 - REFLECTED) * BETWEEN_FACES),
        ({"BCFlags": "_____m"}, 0, 1 - ONE_PASS**2),
        ({"BCFlags": "__r__r"}, 0, BETWEEN_FACES),
    ],
)
def test_the_surface_keeps_its_meaning(importer, session, height, absorbed):
    warnings = importer(mcx_job({"Pos": [4, 3, height]}, Session=session)).stderr
    assert ("1 - missed - specular" in warnings) == (height < 0 and "DoSpecular" in session)
    assert_agrees(importer.run().quantity("fractions.absorbed"), absorbed, slack=1e-5)


def test_light_comes_round_through_cyclic_sides(importer):
    importer(mcx_job({"Dir": [0.8, 0, 0.6]}, Session={"BCFlags": "cc_cc_"}))
    assert_agrees(importer.run().quantity("escaped_by_side.zmax"), math.exp(-1 / 0.6), slack=1e-5)


def test_light_from_outside_enters_unrefracted_and_on_time(importer):
    detector = {"Detector": [{"Pos": [8.5, 5, 10], "R": 0.1}]}
    job = mcx_job(
        {"Pos": [-2, 5, -4], "Dir": [3, 0, 4]},
        Session={"DoMismatch": 1, "BCFlags": "_____a"},
        Optode=detector,
    )
    assert importer(job).stderr == ""
    result = importer.run()
    assert_agrees(result.quantity("detectors.d1.power"), math.exp(-1.25), slack=1e-5)
    assert_agrees(result.quantity("detectors.d1.mean_time"), (5 + 1.5 * 12.5) / 299.792458, slack=1e-6)


def test_a_wide_beam_enters_whole_or_its_difference_is_named(importer):
    oblique = {
        "Type": "planar",
        "Pos": [-2, 4, -4],
        "Dir": [3, 0, 4],
        "Param1": [1, 0, 0],
        "Param2": [0, 1, 0],
    }
    session = {"DoMismatch": 1, "BCFlags": "_____a"}
    assert importer(mcx_job(oblique, Session=session)).stderr == ""
    assert_agrees(importer.run().quantity("escaped_by_side.zmax"), math.exp(-1.25), slack=1e-5)
    for source in {"Type": "disk", "Param1": [5.5]}, {**oblique, "Type": "disk"}:
        warnings = importer(mcx_job(source, Session=session), "-f").stderr
        assert "1 - missed - specular" in warnings and "only with DoSpecular" in warnings


def test_light_ends_in_label_0(importer):
    importer(mcx_job(shapes=[{"ZLayers": [[1, 5, 1], [8, 10, 1]]}], Domain={"Dim": [10, 10, 10]}))
    assert_agrees(importer.run().quantity("fractions.absorbed"), 1 - math.exp(-0.5), slack=1e-5)


def test_a_side_and_a_ring_detect(importer):
    ring = {"Detector": [{"Pos": [5, 5, 10], "R": -1}, {"Pos": [5, 5, 10], "R": 2}]}
    source = {"Type": "disk", "Param1": [4], "Frequency": 1e9}
    assert importer(mcx_job(source, Session={"BCFlags": "______000001"}, Optode=ring)).stderr == ""
    result = importer.run()
    assert_agrees(result.quantity("detectors.zmax.power"), ONE_PASS, slack=1e-5)
    assert_agrees(result.quantity("detectors.d2.power"), ONE_PASS * 3 / 16)
    assert result.summary["detectors"]["d2"]["frequencies"][0]["phase"]["value"] == pytest.approx(
        360 * 15 / 299.79, 1e-3
    )


@pytest.mark.parametrize("in_file", [False, True])
def test_each_voxel_may_have_its_own_properties(importer, in_file):
    properties = np.tile(np.float32([0.1, 0, 0, 1.5]), (2, 3, 4, 1))
    properties[1, 2, :, 0] = [0.5, 0.25, np.nan, 9]
    properties[0, 0, 0, 2] = 0.5
    properties.transpose(2, 1, 0, 3).tofile(importer.folder / "v.bin")
    array = json.loads(json.dumps(listed(properties)).replace("NaN", '"_NaN_"'))
    domain = {"MediaFormat": "asgn_float", "Dim": [2, 3, 4], "VolumeFile": "v.bin" * in_file}
    importer(mcx_job({"Pos": [1.3, 2.4, 0]}, None if in_file else array, Domain=domain))
    result = importer.run()
    assert len(result.summary["regions"]) == 2
    assert_agrees(result.quantity("fractions.absorbed"), 1 - math.exp(-0.75), slack=1e-4)


@pytest.mark.numeric
def test_a_tabulated_phase_function_scatters_as_its_formula(importer):
    g, shares = 0.6, np.linspace(0, 1, 401)[1:-1]
    cosines = (1 + g * g - ((1 - g * g) / (1 - g + 2 * g * shares)) ** 2) / (2 * g)
    found = []
    for seed, domain in enumerate(
        [{"Media": [AIR, [0.1, 1, g, 1]]}, {"Media": [AIR, [0.1, 1, 0, 1]], "InverseCDF": cosines.tolist()}]
    ):
        importer(mcx_job(Domain=domain, Session={"RNGSeed": seed, "DoSaveVolume": 0}), "-f")
        found.append(importer.run("-n", 5e4).quantity("escaped_by_side.zmin"))
    assert_agrees(*found, sees=0.06)


def test_mie_spheres_give_their_scattering(importer):
    """Bohren and Huffman give these spheres an efficiency of 3.1054."""
    domain = {
        "Media": [AIR, AIR],
        "MieScatter": [{"mua": 0.01, "radius": 0.525, "rho": 1e-4, "nsph": 1.55, "nmed": 1}],
    }
    importer(mcx_job({"WaveLength": 632.8}, Domain=domain))
    region = importer.run().summary["regions"]["1"]
    assert (region["mua"], region["mus"]) == pytest.approx((0.01, 3.1054 * math.pi * 0.525**2 * 0.1), 1e-4)


@pytest.mark.parametrize(
    "source",
    [
        {},
        {"Pos": [5, 5, 9], "Dir": [0, 0, -1]},
        {"Type": "planar", "Param1": [1e-3, 2e-3, 0], "Param2": [-2e-3, 1e-3, 0]},
    ],
)
def test_light_is_polarised_between_x_and_y(importer, source):
    """A small sphere scatters least along the field, which a positive U puts midway between x and y."""
    domain = {"Media": [AIR, [0, 0.05, 1, 1]], "MieScatter": [[0, 0.001, 1, 1.5, 1]]}
    sides = {"Detector": [{"Pos": [10, 10, 5], "R": 4}, {"Pos": [10, 0, 5], "R": 4}]}
    importer(mcx_job({"WaveLength": 600, "IQUV": [2, 0, 2, 0], **source}, Domain=domain, Optode=sides))
    along, across = importer.run("-n", 2e4).quantities("detectors.{}.power", ["d1", "d2"]).value
    assert across > 2 * along > 0


def test_a_flat_volume_and_unknown_keys_are_named(importer):
    job = mcx_job({"Pos": [0.5, 5, 0]}, [{"Grid": {"Tag": 1, "Size": [1, 9, 9]}}], Domain={"VoxelSize": {}})
    warnings = importer(job).stderr
    assert "one voxel thick" in warnings and "Domain.VoxelSize is not carried over" in warnings


@pytest.mark.parametrize(
    ("job", "message"),
    [
        (mcx_job(Domain={"MediaFormat": "svmc"}), "Domain.MediaFormat has no equal"),
        (mcx_job(Domain={"Step": [1, 1, 2]}), "Domain.Step must be the same"),
        (mcx_job(Domain={"VolumeFile": "v.bin"}), "and not both"),
        (
            mcx_job(shapes=None, Domain={"VolumeFile": "job.ini", "Dim": [2, 2, 2]}),
            "Domain.MediaFormat, which is byte",
        ),
        (mcx_job(shapes=listed(LABELS), Domain={"Media": [AIR, ABSORBER]}), "for which there is no medium"),
        (mcx_job(shapes=listed(LABELS / 2)), "no whole number"),
        (mcx_job(shapes=[{"Grid": {"Size": [2000] * 3}}]), "more than 2^30 voxels"),
        (
            mcx_job(
                shapes=[{"Grid": {"Size": [200] * 3}}]
                + [{"Box": {"Tag": 1, "O": [0] * 3, "Size": [200] * 3}}] * 1300
            ),
            "cover more than 1e+10 voxels",
        ),
        (mcx_job(shapes=[{"Grid": {"Size": [2] * 3}}]), "every voxel is air"),
        (mcx_job(shapes=[{"Sphere": {"O": [1, 1, 1], "R": 1}}]), "the volume has no size"),
        (mcx_job(shapes=[{"Sphere": {"O": [1, 1, 1]}}]), "Shapes[0].Sphere.R is missing"),
        (mcx_job(shapes=[{"Cone": {}}]), "Shapes[0] is no shape of MCX"),
        (mcx_job(Session={"BCFlags": "xx"}), "Session.BCFlags must be"),
        ({"Shapes": []}, "and no job"),
    ],
)
def test_a_faulty_mcx_job_is_refused_with_its_field(importer, job, message):
    assert message in importer(job, status=2).stderr
    assert os.listdir(importer.folder) == ["job.json"]

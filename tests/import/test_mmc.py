"""`tetmc import` of MMC's jobs: the jobs that it writes run, and give known answers."""

import base64
import gzip
import json
import math
import os
import zlib

import numpy as np
import pytest
from mmc_jobs import AIR, BLOCK, CLEAR, REFLECTED, elements, mmc_job, with_air
from support import assert_agrees, box, mean_of

ONE_PASS = math.exp(-1)
BETWEEN_FACES = (1 - ONE_PASS) / (1 - REFLECTED * ONE_PASS)


@pytest.mark.parametrize(
    ("session", "absorbed"),
    [
        ({}, BETWEEN_FACES),
        ({"DoMismatch": 0}, 1 - ONE_PASS),
        ({"DoMismatch": 2}, 1 - ONE_PASS),
        ({"DoMismatch": 3}, 1),
    ],
)
def test_mmc_surfaces_keep_their_meaning(importer, session, absorbed):
    assert importer(mmc_job(Session=session)).stderr == ""
    result = importer.run()
    # The source starts 1e-4 mm deep, which shortens its path.
    assert_agrees(result.quantity("fractions.absorbed"), absorbed, slack=1e-5)
    assert (result.summary["photons"], result.summary["seed"]) == (2000, 5)
    assert result["/VTKHDF/Steps/Values"] == pytest.approx([1, 2, 3, 4, 5])


def test_mmc_files_in_another_unit_with_air(importer):
    mesh = box((0, 0, -5), (10, 10, 10), (2, 2, 3), lambda centres: np.where(centres[:, 2] < 0, 9, 1))
    rows = elements(mesh)
    rows[rows[:, 4] == 9, 4] = -1
    (importer.folder / "in").mkdir()
    for kind, table in ("node", mesh.nodes), ("elem", rows), ("prop", [[0.5, 0, 0, 1]]):
        numbered = np.column_stack([np.arange(len(table)) + 1, table])
        np.savetxt(
            importer.folder / f"in/{kind}_m.dat", numbered, "%g", header=f"1 {len(table)}", comments=""
        )
    job = mmc_job({"Pos": [5, 5, -2], "Type": "disk", "Param1": [2, 0, 0, 0]}, Session={"RayTracer": "g"})
    job |= {"Mesh": {"MeshID": "m", "lengthunit": 0.2}, "Domain": {"Step": [5, 5, 5]}}
    job["Optode"]["Detector"] = [{"Pos": [5, 5, 10], "R": 1}]
    (importer.folder / "in/job.json").write_text(json.dumps(job))
    importer.tetmc("import", "in/job.json")
    result = importer.run()
    assert_agrees(result.quantity("fractions.absorbed"), 1 - ONE_PASS)
    assert_agrees(result.quantity("detectors.d1.power"), ONE_PASS / 4)
    assert result["/grid/PointData/fluence"].shape == (2, 2, 2)
    assert importer.config()["ambient"]["reentry"] == "false"


def annotated(array, kind, packed):
    fields = {"_ArrayType_": kind, "_ArraySize_": list(array.shape)}
    if not packed:
        return {**fields, "_ArrayData_": array.ravel().tolist()}
    data = base64.encodebytes(zlib.compress(array.astype(kind).tobytes())).decode()
    return {**fields, "_ArrayZipType_": "zlib", "_ArrayZipSize_": [1, array.size], "_ArrayZipData_": data}


@pytest.mark.parametrize(
    ("kind", "packed"), [("single", True), ("double", True), ("single", False), ("uint8", True)]
)
def test_jdata_arrays_give_the_same_mesh_as_lists(importer, kind, packed):
    importer(mmc_job(), "-o", "lists")
    importer(
        mmc_job(
            Mesh={
                "MeshNode": annotated(BLOCK.nodes, kind, packed),
                "MeshElem": annotated(elements(), "int32", packed),
            }
        )
    )
    for suffix in "node", "ele":
        assert (importer.folder / f"job.{suffix}").read_text() == (
            importer.folder / f"lists.{suffix}"
        ).read_text()


def mean_entry(importer, source):
    """The mean position and squared distance from the block's axis, of light that goes straight through."""
    detector = {"Detector": {"Pos": [5, 5, 10], "R": 9}}
    session = {"DoMismatch": 0, "DoPartialPath": 1, "Photons": 5000}
    importer(mmc_job(source, Session=session, Optode=detector))
    offsets = importer.run().photons("d1")["position"][:, :2] - 5
    return mean_of(np.column_stack([offsets, (offsets**2).sum(axis=1)]))


# One cycle of 1 + sin over an 8 mm edge has its centroid 4/pi before the middle.
SINUSOID = {"Type": "fourier", "Pos": [1, 1, 0]}

# Pixels of 2 mm around the axis, indexed [x][y]. Those that shine are at (-1, 0) and (1, -2).
PATTERN = {"Type": "pattern", "Pos": [3, 2, 0], "Param1": [4, 0, 0, 2], "Param2": [0, 6, 0, 3]}
PIXELS = np.array([[0, 1, 0], [3, 0, 0]])


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ({"Type": "gaussian", "Pos": [5, 5, 0], "Param1": [1]}, (0, 0, 1)),
        ({"Type": "cone", "Pos": [5, 5, 0], "Param1": [0.1]}, (0, 0, 100 * (1 / math.cos(0.1) - 1))),
        (
            {"Type": "planar", "Pos": [5, 5, 0], "Param1": [3, 0, 0], "Param2": [0, -1, 0]},
            (1.5, -0.5, 10 / 3),
        ),
        ({**SINUSOID, "Param1": [8, 0, 0, 1.75], "Param2": [0, 8, 0, 0]}, (-4 / math.pi, 0, 32 / 3)),
        ({**SINUSOID, "Param1": [8, 0, 0, 0.75], "Param2": [0, 8, 0, 1.5]}, (0, -2 / math.pi, 32 / 3)),
        ({"Pos": [[6, 5, 0, 3], [5, 7, 0, 1]]}, (0.75, 0.5, 1.75)),
        ({"Pos": [[6, 5, 0], [5, 7, 0]], "ID": 2, "Type": "Pencil"}, (0, 2, 4)),
        ({**PATTERN, "Pattern": {"Nx": 2, "Ny": 3, "Data": PIXELS.T.ravel().tolist()}}, (0.5, -1.5, 14 / 3)),
        ({**PATTERN, "Pattern": annotated(PIXELS, "single", True)}, (0.5, -1.5, 14 / 3)),
        (
            {
                **PATTERN,
                "Param1": [0, 4, 0, 2],
                "Param2": [6, 0, 0, 3],
                "Pos": [2, 3, 0],
                "Pattern": PIXELS.tolist(),
            },
            (-1.5, 0.5, 14 / 3),
        ),
    ],
)
def test_mmc_sources_keep_their_shape(importer, source, expected):
    assert_agrees(mean_entry(importer, source), expected, slack=1e-4)


def test_a_pattern_lights_its_detector(importer):
    assert importer.stored("pattern.json") == ""
    assert_agrees(importer.run("-n", 4e4).quantity("detectors.d1.power"), 0.176451)


def test_each_of_several_patterns_is_a_source(importer):
    patterns = annotated(np.array([PIXELS, [[0, 0, 1], [0, 0, 0]]]), "single", True)
    detector = {"Detector": [{"Pos": [4, 7, 10], "R": 1.42}]}  # Around the second pattern's only pixel.
    importer(mmc_job({**PATTERN, "Pattern": patterns}, Session={"DoMismatch": 0}, Optode=detector))
    result = importer.run()
    assert_agrees(result.quantity("sources.s2.detectors.d1.power"), ONE_PASS)
    # The circle also cuts a segment from the first pattern's pixel beside it.
    segment = 1.42**2 * math.acos(1 / 1.42) - math.sqrt(1.42**2 - 1)
    assert_agrees(result.quantity("sources.s1.detectors.d1.power"), ONE_PASS * segment / 16)


def test_an_older_job_names_its_mesh_in_the_domain(importer):
    assert importer.stored("in.json") == ""
    assert_agrees(importer.run("-n", 2e4).quantity("detectors.d1.power"), 0.438869)


def test_a_job_is_read_as_leniently_as_mmc_reads_it(importer):
    importer(mmc_job(), "-o", "strict")
    nodes = annotated(BLOCK.nodes, "single", True)
    nodes |= {
        "_ArrayZipType_": "gzip",
        "_ArrayZipData_": base64.encodebytes(gzip.compress(BLOCK.nodes.astype("single").tobytes())).decode(),
    }
    job = mmc_job(Mesh={"MeshNode": nodes, "MeshElem": annotated(elements(), "int32", True)})
    job["Session.Photons"] = job["Session"].pop("Photons")
    text = json.dumps(job).replace("\\n", "\r\n\t").replace("5e-09", "5.e-09")
    (importer.folder / "job.json").write_bytes(text.encode())
    assert importer.tetmc("import", "job.json").stderr == ""
    for suffix in "ini", "node", "ele":
        strict = (importer.folder / f"strict.{suffix}").read_text().replace("strict", "job")
        assert (importer.folder / f"job.{suffix}").read_text() == strict
    (importer.folder / "bad.json").write_bytes(text.encode() + b"}")
    assert f"bad.json:{len(text.splitlines())}:" in importer.tetmc("import", "bad.json", status=2).stderr


def test_what_is_not_carried_over_is_named(importer):
    job = mmc_job({"Type": "line"}, Mesh={"MeshROI": [1]}, Forward={"T0": 1e-9}, Session={"A\n[run]": 1})
    warnings, config = importer(job).stderr, (importer.folder / "job.ini").read_text()
    for name in "Mesh.MeshROI", "Forward.T0", "'line'", "Session.A?[run]":
        assert name in warnings and name in config
    assert "unsupported" in importer.tetmc("job.ini", status=2).stderr


@pytest.mark.parametrize(
    ("job", "message"),
    [
        ({"Domain": {}}, "has no Mesh"),
        (mmc_job(Domain={"Media": [AIR, CLEAR]}), "label 2, for which there is no medium"),
        (
            mmc_job({**PATTERN, "Pattern": [[1, 1], [1, 1]]}),
            "pixels that the ends of Param1 and Param2 count",
        ),
        (mmc_job({**PATTERN, "Pattern": (PIXELS - 1).tolist()}), "none below 0"),
        (with_air(0, {}, Domain={"Media": [[0, 0, 0, 0], CLEAR]}), "Media[0] has n = 0"),
        (mmc_job(Forward={"T1": 5}), "Forward.T1 must be a time in seconds"),
        (mmc_job({"Dir": [0, 0, 0]}), "Optode.Source.Dir gives no direction"),
        (mmc_job(Session={"Photons": "many"}), "Session.Photons is not a number"),
        (mmc_job(Mesh={"MeshElem": [[0, 1, 2, 3, 1]]}), "row 1 of Mesh.MeshElem"),
        (
            mmc_job(Mesh={"MeshNode": {**annotated(BLOCK.nodes, "single", True), "_ArraySize_": [5e8, 3]}}),
            "exceeds the data",
        ),
        (mmc_job(Mesh={"MeshNode": None, "MeshElem": None, "MeshID": "gone"}), "node_gone.dat"),
    ],
)
def test_a_faulty_mmc_job_is_refused_with_its_field(importer, job, message):
    assert message in importer(job, status=2).stderr
    assert os.listdir(importer.folder) == ["job.json"]

"""[per_tet]: mua and mus for each tet, from a list, a result or a NIfTI volume."""

import numpy as np
import pytest
from support import (
    SANITIZED,
    Mesh,
    Result,
    assert_agrees,
    assert_ledger_closes,
    assert_same_bits,
    cube,
    medium,
    merged,
    pencil,
)

from .bodies import core_label, phantom

CELLS = "/VTKHDF/CellData/"
FAR = {"detector.far": {"position": (0, 0, 10), "radius": 3}}


def listed(simulate, **arrays):
    for key, values in arrays.items():
        np.savetxt(simulate.folder / f"{key}.txt", values)
    return {"per_tet": {key: f"{key}.txt" for key in arrays}}


def save_volume(path, values, origin=(-3.75, -3.75, 1.25), step=2.5):
    nibabel = pytest.importorskip("nibabel")
    affine = np.diag([step, step, step, 1.0])
    affine[:3, 3] = origin
    nibabel.save(nibabel.Nifti1Image(np.asarray(values, dtype=np.float32), affine), path)


@pytest.mark.parametrize("aim", ["off", "detectors"])
def test_tets_with_their_own_values_behave_as_regions_with_them(simulate, aim):
    if SANITIZED and aim != "off":
        pytest.skip("pilots are slow under the sanitizers")
    random = np.random.default_rng(3)
    whole = cube(4)
    kinds = random.integers(0, 4, len(whole.tets))
    muas, muses = np.array([0, 0.05, 0.2, 0.6]), np.array([3, 0, 8, 1])
    common = {
        "source": pencil((0.3, -0.4, -1)),
        **FAR,
        "run": {"photons": simulate.photons(1e4 if SANITIZED else 2e5, gpu_factor=20)},
    }
    regions = {f"region.{i + 1}": medium(muas[i], muses[i], 0.5, 1.4) for i in range(4)}
    expected = simulate(Mesh(whole.nodes, whole.tets, kinds + 1), merged(common, regions), "--seed", 2)
    own = listed(simulate, mua=muas[kinds], mus=muses[kinds])
    own["run"] = {"importance": aim, "photons": common["run"]["photons"] // (1 if aim == "off" else 4)}
    result = simulate(whole, merged(common, {"region.1": medium(7, 7, 0.5, 1.4)}, own))
    assert_ledger_closes(result)
    names = [
        "fractions.absorbed",
        "escaped_by_side.zmin",
        "escaped_by_side.xmax",
        "detectors.far.power",
        "detectors.far.mean_time",
    ]
    assert_agrees(result.quantities("{}", names), expected.quantities("{}", names))
    volumes = result[CELLS + "volume"]
    assert (result[CELLS + "absorbed"] * volumes).sum() == pytest.approx(
        result.quantity("fractions.absorbed").value, rel=1e-5
    )
    assert (result[CELLS + "fluence"] * volumes).sum() == pytest.approx(result.paths.value[0], rel=1e-5)
    assert result.summary["regions"]["1"]["mua"] is None


def test_the_jacobian_predicts_what_a_changed_tet_does(simulate):
    mesh, config = phantom(20_000)
    config = merged(config, FAR, {"detector.far": {"jacobian": "mua mus"}, "run": {"roulette": 0}})
    random = np.random.default_rng(5)
    mua, mus = random.uniform(0.02, 0.1, len(mesh.tets)), random.uniform(0, 2, len(mesh.tets)).round()
    before = simulate(mesh, merged(config, listed(simulate, mua=mua, mus=mus)))
    assert np.array_equal(np.isnan(before[CELLS + "jacobian_mus.far"]), mus == 0)
    change = random.uniform(0, 1e-4, len(mua))
    after = simulate(mesh, merged(config, listed(simulate, mua=mua + change, mus=mus)))
    # The same photons take the same paths, so only the second order is left.
    fallen = after.quantity("detectors.far.power").value - before.quantity("detectors.far.power").value
    assert fallen == pytest.approx(before[CELLS + "jacobian_mua.far"] @ change, rel=0.01)


@pytest.mark.numeric
def test_an_aimed_photon_is_replayed_on_its_own_path(simulate):
    mesh, config = phantom(5000)
    random = np.random.default_rng(5)
    own = listed(
        simulate, mua=random.uniform(0.1, 0.3, len(mesh.tets)), mus=random.uniform(1, 6, len(mesh.tets))
    )
    result = simulate(
        mesh,
        merged(config, FAR, own, {"detector.far": {"jacobian": "mua"}, "run": {"importance": "detectors"}}),
    )
    assert result.summary["lost_photons"] == 0 and "plain walk" not in result.warnings
    paths = result.quantities("detectors.far.mean_path.{}", "12").value.sum()
    assert -result[CELLS + "jacobian_mua.far"].sum() == pytest.approx(
        paths * result.quantity("detectors.far.power").value, rel=1e-4
    )


def test_a_list_a_result_and_a_volume_give_the_same_run(simulate):
    mesh, config = phantom(2000)
    voxels = np.random.default_rng(7).integers(1, 9, (4, 4, 4)) / 8
    index = np.floor((mesh.nodes[mesh.tets].mean(axis=1) - (-5, -5, 0)) / 2.5).astype(int)
    values = voxels[tuple(index.T)]
    first = simulate(
        mesh, merged(config, listed(simulate, mua=values, musp=values), {"per_tet": {"unit": "/cm"}})
    )
    assert first[CELLS + "mua"] == pytest.approx(values / 10)
    assert first[CELLS + "mus"] == pytest.approx(values / 10 / np.where(mesh.regions == 1, 0.4, 0.2))
    save_volume(simulate.folder / "map.nii.gz", voxels)
    from_volume = simulate(
        mesh, merged(config, {"per_tet": {"mua": "map.nii.gz", "musp": "map.nii.gz", "unit": "1/cm"}})
    )
    assert_same_bits(first, from_volume)
    from_result = simulate(
        mesh, merged(config, {"per_tet": {"mua": first.path.name, "mus": first.path.name}})
    )
    assert np.array_equal(from_result[CELLS + "fluence"], first[CELLS + "fluence"])


def test_a_unit_that_the_source_states_holds(simulate_cpu):
    mesh, config = phantom(10)
    (simulate_cpu.folder / "mua.csv").write_text(
        'Fitted (twice)\r\n"mua (1/cm)",\r\n' + "0.5,\r\n" * len(mesh.tets)
    )
    first = simulate_cpu(mesh, merged(config, {"per_tet": {"mua": "mua.csv"}}))
    again = simulate_cpu(mesh, merged(config, {"per_tet": {"mua": first.path.name, "unit": "/m"}}))
    assert first[CELLS + "mua"] == pytest.approx(0.05) and again[CELLS + "mua"] == pytest.approx(0.05)
    reordered = Mesh(mesh.nodes, mesh.tets[::-1], mesh.regions[::-1])
    assert "lies elsewhere" in simulate_cpu.refusal(
        reordered, merged(config, {"per_tet": {"mua": first.path.name}})
    )


def test_a_volume_is_averaged_over_each_tet_and_its_gaps_keep_the_regions_values(simulate_cpu):
    mesh, config = phantom(100)
    centres = (np.arange(40) + 0.5) / 4
    voxels = np.broadcast_to(0.01 * centres, (20, 40, 40)).copy()
    save_volume(simulate_cpu.folder / "half.nii", voxels, origin=(-4.875, -4.875, 0.125), step=0.25)
    result = simulate_cpu(mesh, merged(config, {"per_tet": {"mua": "half.nii"}}))
    middles = mesh.nodes[mesh.tets].mean(axis=1)
    covered = middles[:, 0] < 0
    assert result[CELLS + "mua"][covered] == pytest.approx(0.01 * middles[covered, 2], abs=1e-4)
    assert result[CELLS + "mua"][~covered] == pytest.approx(
        np.where(core_label(middles) == 2, 0.1, 0.03)[~covered]
    )
    assert "no value for 192 of the 384 tets" in result.warnings


def test_it_resumes_merges_and_sweeps(simulate):
    mesh, config = phantom(3000)
    mua = np.where(mesh.regions == 1, np.random.default_rng(1).uniform(0, 0.1, len(mesh.tets)), np.nan)
    mua[:3] = np.nan  # These must not be taken for a title.
    config = merged(config, listed(simulate, mua=mua), {"run": {"precision": "1e-6", "precision_of": "dose"}})
    whole, other, half = (
        simulate(mesh, config),
        simulate(mesh, config, "--seed", 2),
        simulate(mesh, config, "-n", 999),
    )
    job = half.path.with_suffix(".ini")
    simulate.run(job, "--device", simulate.device, "--resume")
    assert_same_bits(whole, Result(half.path))
    heads, *rows = (
        line.split(",")
        for line in simulate.run(
            job, "--device", simulate.device, "--sweep", "region.2.mua=0.1,0"
        ).stdout.splitlines()
    )
    absorbed = [float(row[heads.index("regions.2.absorbed")]) for row in rows]
    assert absorbed == pytest.approx([whole.quantity("regions.2.absorbed").value, 0], rel=1e-6, abs=1e-9)
    listed(simulate, mua=2 * mua)
    assert "[per_tet] has changed" in simulate.run(job, "--resume", "-n", 5000, status=2).stderr
    (simulate.folder / "mua.txt").unlink()
    simulate.run("merge", whole.path, other.path, "-o", "both.hdf")
    both = Result(simulate.folder / "both.hdf")
    assert_ledger_closes(both)
    assert both[CELLS + "absorbed"] == pytest.approx(
        (whole[CELLS + "absorbed"] + other[CELLS + "absorbed"]) / 2, rel=1e-5
    )
    assert 0 < both.summary["precision"]["reached"] < whole.summary["precision"]["reached"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("0.1\n" * 383, "383 values, and the mesh has 384 tets"),
        ("0.1\n" * 125, "mean of its four nodes"),
        ("0.1\n" * 385, "385 values"),
        ("0.1\n-0.1\n" * 192, "mua.txt:2: the value is -0.1"),
        ("0.1\nhigh\n" * 192, "mua.txt:2:"),
        ("1,0.1\n" * 384, "one value a line"),
        ("1e7\n" * 384, "over 1e+06"),
        ("0.1\n" * 100_000, "larger than"),
    ],
    ids=lambda value: value[:8] if "\n" in value else "",
)
def test_a_faulty_list_is_refused(simulate_cpu, text, words):
    (simulate_cpu.folder / "mua.txt").write_text(text)
    mesh, config = phantom(10)
    assert words in simulate_cpu.refusal(mesh, merged(config, {"per_tet": {"mua": "mua.txt"}}))


def test_other_faults_are_refused(simulate_cpu):
    mesh, config = phantom(10)
    own = listed(simulate_cpu, mus=np.ones(len(mesh.tets)))
    earlier = simulate_cpu(mesh, config).path.name
    save_volume(simulate_cpu.folder / "far.nii", np.ones((4, 4, 4)), origin=(500, 0, 0))
    save_volume(simulate_cpu.folder / "signed.nii", -np.ones((4, 4, 4)))
    for change, words in (
        (merged(own, {"run": {"derivatives": "mua"}}), "`derivatives`"),
        (merged(own, {"region.2": {"mus": 0, "g": None}}), "region 2 has no anisotropy"),
        (merged(own, {"per_tet": {"musp": "mus.txt"}}), "musp"),
        ({"per_tet": {"unit": "/cm"}}, "lacks `mua`"),
        ({"per_tet": {"mua": earlier}}, "no array `mua`"),
        ({"per_tet": {"mua": "far.nii"}}, "a value in no tet"),
        ({"per_tet": {"mua": "signed.nii"}}, "negative"),
    ):
        assert words in simulate_cpu.refusal(mesh, merged(config, change))

"""A probe's table or SNIRF file becomes sources, detectors and channels; or is refused by name."""

import json

import h5py
import numpy as np
import pytest
from support import merged

from .probes import CHANNELS, OPTODES, SMALL, names, slab, small

SOURCES, DETECTORS = np.array([[-6, 0, -1], [6, -4, 0.5]]), np.array([[0, 0, 0], [6, 4, 0.0]])
SNAPPED = [[-6, 0, 0], [6, -4, 0], [0, 0, 0], [6, 4, 0]]


def check(simulate, *changes, arguments=()):
    """What `tetmc check` reports, and its warnings."""
    done = simulate.run("check", simulate.prepare(slab(), merged(SMALL, *changes)), "--json", *arguments)
    return json.loads(done.stdout), done.stderr


def pairs(report):
    return [f"{each['source']}.{each['detector']}" for each in report["channels"]]


def assert_snapped(report):
    places = [each["position"] for kind in ("sources", "detectors") for each in report[kind].values()]
    np.testing.assert_allclose(places, SNAPPED, atol=1e-4)


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        (OPTODES, {}),
        ("Cap\n\nZ (cm);Y (cm);X (cm);Label\n-0,1;0;-0,6;S1\n0;0;0;D1\n0;0,4;0,6;D2\n0,05;-0,4;0,6;S2\n", {}),
        (
            "type\tx\ty\tz\nsource\t-.006\t0\t0\nLandmark\t1\t1\t1\ndetector\t0\t0\t0\nRx\t.006\t.004\t0\nsource\t.006\t-.004\t0",
            {"unit": "m"},
        ),
        (
            "name,x,y,z\nS1,0,-6,9\nD1,0,0,9\nD2,4,6,9\nS2,-4,6,9\n",
            {"transform": "0 1 0 0  1 0 0 0  0 0 -1 9"},
        ),
    ],
)
def test_tables_as_people_write_them(simulate_cpu, text, keys):
    (simulate_cpu.folder / "optodes.csv").write_text(text)
    report, warnings = check(simulate_cpu, {"probe": keys})
    assert pairs(report) == CHANNELS and not warnings
    assert_snapped(report)


def test_channels_are_the_pairs_within_reach_or_those_listed(simulate_cpu):
    small(simulate_cpu)
    report, warnings = check(simulate_cpu, {"probe": {"max_separation": 8, "radius": 1}})
    assert pairs(report) == ["S1.D1", "S2.D1", "S2.D2"] and not warnings
    assert [each["separation"] for each in report["channels"]] == pytest.approx([6, 52**0.5, 8], abs=1e-4)
    report, warnings = check(simulate_cpu, {"probe": {"max_separation": 1}, "source.S1": {"detectors": "d2"}})
    assert pairs(report) == ["S1.D2"] and "(`S2`, `D1`): in no channel" in warnings


def write_snirf(path, style):
    """As writers do: with labels or none, scalars or lists of one, and all pairs in a group or one each."""
    measured = [(1, 2, 1), (2, 1, 1), (1, 2, 2), (2, 1, 2)]
    with h5py.File(path, "w") as file:
        nirs = file.create_group("nirs1" if style == "lists" else "nirs")
        nirs["metaDataTags/LengthUnit"] = np.array([b"cm"]) if style == "matlab" else "cm"
        nirs["probe/wavelengths"] = [760.0, 850.0]
        for kind, places in (("source", SOURCES), ("detector", DETECTORS)):
            nirs[f"probe/{kind}Pos2D"] = places[:, :2] / (10 if style == "flat" else 1)
            if style != "flat":
                nirs[f"probe/{kind}Pos3D"] = places / 10
        if style == "matlab":
            nirs["probe/sourceLabels"] = np.array([b"Tx 1", b"Tx.2"])
            nirs["probe/detectorLabels"] = ["left", "right"]
        for number, indices in enumerate([np.transpose(measured)] if style == "lists" else measured, start=1):
            group = nirs.create_group("data1/measurementList" + ("s" if style == "lists" else str(number)))
            for name, index in zip(("source", "detector", "wavelength"), indices, strict=True):
                group[f"{name}Index"] = [float(index)] if style == "matlab" else index


@pytest.mark.parametrize("style", ["python", "matlab", "lists", "flat"])
def test_snirf_files(simulate_cpu, style):
    write_snirf(simulate_cpu.folder / "cap.snirf", style)
    report, warnings = check(simulate_cpu, {"probe": {"file": "cap.snirf"}})
    assert pairs(report) == (["Tx_1.right", "Tx_2.left"] if style == "matlab" else ["S1.D2", "S2.D1"])
    assert_snapped(report)
    assert ("flat layout" in warnings) == (style == "flat") and "2 wavelengths differ only" in warnings
    assert len(pairs(check(simulate_cpu, {"probe": {"file": "cap.snirf", "max_separation": 20}})[0])) == 4


@pytest.mark.numeric
def test_each_wavelength_has_its_rows_and_its_tissue(simulate_cpu):
    write_snirf(simulate_cpu.folder / "cap.snirf", "python")
    job = small(simulate_cpu, {"probe": {"file": "cap.snirf"}, "region.1": {"blood": 0.1, "so2": 0}})
    both = simulate_cpu(*job, "-n", 20000)
    assert names(both) == ["S1.D2.760", "S2.D1.760", "S1.D2.850", "S2.D1.850"]
    assert both["/probe/channels/wavelength"].tolist() == [760, 760, 850, 850]
    assert np.all(both["/probe/channels/power"][2:] > 1.3 * both["/probe/channels/power"][:2])
    one = simulate_cpu(*job, "-n", 20000, "--set", "run.wavelength=760")
    assert names(one) == ["S1.D2", "S2.D1"]
    assert one["/probe/channels/power"].tolist() == both["/probe/channels/power"][:2].tolist()


def test_a_damaged_snirf_file_is_named(simulate_cpu):
    path, job = simulate_cpu.folder / "cap.snirf", (slab(), merged(SMALL, {"probe": {"file": "cap.snirf"}}))
    for place, value, message in (
        ("data1/measurementList2/detectorIndex", 3, "measures detector 3, and the probe has 2"),
        ("metaDataTags/LengthUnit", "unknown", "set `probe.unit`"),
        ("probe/sourcePos3D", np.full((2, 3), np.nan), "`S1` has no finite position"),
        ("probe/sourcePos3D", np.zeros((3, 5)), "has 5 columns"),
        ("probe/wavelengths", "red", "give a whole SNIRF file"),
    ):
        write_snirf(path, "python")
        with h5py.File(path, "a") as file:
            del file["nirs"][place]
            file["nirs"][place] = value
        assert message in simulate_cpu.refusal(*job)
    path.write_bytes(path.read_bytes()[:1000])
    assert "cut short; give a whole SNIRF file" in simulate_cpu.refusal(*job)


@pytest.mark.parametrize(
    ("text", "changes", "message"),
    [
        (
            OPTODES,
            {"probe": {"unit": "cm"}},
            "optodes.csv:5: source `S2` is 54.08 mm from the surface, and 3 of the 4",
        ),
        (OPTODES, {"probe": {"unit": "um"}}, "every source lies within its detectors"),
        (OPTODES, {"probe": {"max_separation": 5}}, "nearest source and detector are 6 mm apart"),
        (OPTODES + "s1,1,1,1\n", {}, "optodes.csv:6: two sources are named `s1`"),
        (OPTODES + "Cz,1,1,1\n", {}, "optodes.csv:6: `Cz` is neither a source nor a detector"),
        (OPTODES + "D3,1,,1\n", {}, "optodes.csv:6: the row has no `y`"),
        (OPTODES + "D3,1,5,1,1\n", {}, "optodes.csv:6: `1` in column 5 has no heading"),
        ("name,x,y,z\nS1,0,0,0\n", {}, "the probe has no detector"),
        ("name,x,y\nS1,0,0\n", {}, "no column `z`"),
        ("type,x,y,z\n" + "source,0,0,0\n" * 1025, {}, "more than 1024 sources"),
        (OPTODES, {"probe": {"transform": "1 0 0"}}, "is no affine matrix"),
        (OPTODES, {"probe": {"jacobian": "mua", "basis": "grid"}}, "needs a [grid]"),
        (OPTODES, {"probe": {"wavelengths": "700 800"}, "run": {"wavelength": 700}}, "keep one of them"),
        (OPTODES, {"source.S1": {"detectors": "D7"}}, "names `D7`, which does not exist"),
        (OPTODES, {"source.S1": {"power": 0}}, "`power` of [source.S1] is 0"),
        (OPTODES, {"detector.D1": {"jacobian": "mua"}}, "set `probe.jacobian` instead"),
        (OPTODES, {"detector.D1": {"frequencies": "1 GHz"}}, "give them once, as `time.frequencies`"),
        (OPTODES, {"detector.D1": {"direction": "0 0 -1", "na": 0.5}}, "`D1` accepts no light"),
        (OPTODES, {"detector.*": {"save_photons": True}}, "`save_photons` of [detector.D1] cannot be used"),
        (OPTODES, {"time": {"gates": 2}}, "`gates` of [time] cannot be used with a [probe]"),
        (OPTODES, {"dose": {"exposure": "1 s"}}, "`exposure` of [dose] cannot be used with a [probe]"),
        (OPTODES, {"run": {"importance": "map"}}, "`importance` of [run] is for one source"),
        (OPTODES, {"run": {"precision": 0.1, "precision_of": "absorbed"}}, "every channel's power"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_refusals(simulate_cpu, text, changes, message):
    (simulate_cpu.folder / "optodes.csv").write_text(text)
    assert message in simulate_cpu.refusal(slab(), merged(SMALL, changes))


def test_a_probe_in_too_small_a_unit_gets_a_warning(simulate_cpu):
    small(simulate_cpu)
    assert "longest channel is only 3.79 mm" in check(simulate_cpu, {"probe": {"unit": "0.3 mm"}})[1]


def test_a_clear_region_gets_a_warning_about_scattering(simulate_cpu):
    small(simulate_cpu)
    clear = {"region.2": {"mus": 0.05}}
    assert "region `deep`: nearly clear" in check(simulate_cpu, clear, {"probe": {"jacobian": "musp"}})[1]
    assert not check(simulate_cpu, clear, {"probe": {"jacobian": "mua"}})[1]


def test_a_section_overrules_a_wildcard_and_set_overrules_both(simulate_cpu):
    def radii(*arguments):
        text = simulate_cpu(*small(simulate_cpu, changes), "-n", 1, *arguments).text("/config")
        return [
            line.split()[-1]
            for line in text[text.index("[detector.D1]") :].splitlines()
            if line[:7] == "radius "
        ]

    changes = {"detector.D2": {"radius": 1}}
    assert radii() == ["3", "1"]
    changes["detector.*"] = {"radius": 2}
    assert radii() == ["2", "1"]
    assert radii("--set", "detector.*.radius=2.5") == ["2.5", "2.5"]
    assert radii("--set", "detector.*.radius=2.5", "--set", "detector.d1.radius=0.5") == ["0.5", "2.5"]
    assert "* for all" in simulate_cpu.refusal(*small(simulate_cpu), "--set", "detector.radius=2")


def test_wildcards_without_a_probe(simulate_cpu):
    config = {
        "region.*": {"mua": 0.1, "mus": 1, "g": 0.5, "n": 1.4},
        "region.2": {"musp": 2},
        "source": {"position": "0 0 0", "snap": True},
    }
    regions = simulate_cpu(slab(), config, "-n", 10, "--set", "region.*.mua=0.2").summary["regions"]
    assert [(each["mua"], each["mus"]) for each in regions.values()] == [(0.2, 1), (0.2, 4)]
    assert "the config has no detector" in simulate_cpu.refusal(
        slab(), config, "--set", "detector.*.radius=1"
    )

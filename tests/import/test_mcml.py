"""`tetmc import` of MCML's input: the jobs that it writes run, and give known answers."""

import math
import os

import pytest
from importing import JOBS
from support import SANITIZED, assert_agrees

THREE_LAYERS = """\
# Three layers, in cm
1.0            # version
1
out.mco A
1000000
.01 .01
40 50 1

3
1.0
1.37 1 100 0.90 0.1
1.37 1 10  0    0.1  # the second
1.37 2 10  0.70 0.2
1.0
"""


@pytest.mark.numeric
@pytest.mark.study
def test_three_layers_give_the_adding_doubling_values(importer):
    done = importer(THREE_LAYERS)
    assert (done.stdout, done.stderr) == ("job.ini\n", "")
    result = importer.run("-n", 2e4 if SANITIZED else 2e5)
    assert_agrees(result.quantity("fractions.specular"), 0.02437287)
    assert_agrees(result.quantity("escaped_by_side.zmin"), 0.23785625)
    assert_agrees(result.quantity("escaped_by_side.zmax"), 0.09604772)
    for label, absorbed in enumerate([0.26193826, 0.14875357, 0.23103133], 1):
        assert_agrees(result.quantity(f"regions.{label}.absorbed"), absorbed)
    # Each set of rings sees its own face only, and most of that face's light.
    for rings, side in ("reflectance", "zmin"), ("transmittance", "zmax"):
        share = (
            result.quantity(f"detectors.{rings}.power").value
            / result.quantity(f"escaped_by_side.{side}").value
        )
        assert 0.7 < share < 1
    assert result["/grid/PointData/fluence"].shape == (40, 100, 100)


def test_a_half_space_is_cut_where_no_light_comes(importer):
    done = importer("1.0\n1\no A\n20000\n.1 .1\n1 1 30\n1\n1\n1.5 10 90 0 1e8\n1\n")
    assert "layer 1 is cut from 1e+09 to 8 mm" in done.stderr and "30 bins of exit angle" in done.stderr
    result = importer.run()
    assert result.quantity("escaped_by_side.zmax").value == 0
    assert_agrees(result.quantity("escaped_by_side.zmin"), 0.21991857)


def test_each_run_becomes_a_job_however_the_file_was_saved(importer):
    run = THREE_LAYERS[THREE_LAYERS.index("out.mco") :]
    text = "\ufeff1.0\n2\n" + run + run.replace("1.37 1 100", "1.4\t3\t100").rstrip()
    assert importer(text.replace("\n", "\r\n"), "-o", "a; b").stdout == "a; b-1.ini\na; b-2.ini\n"
    assert [importer.config(f"a; b-{i}.ini")["region.1"]["mua"] for i in (1, 2)] == ["0.1", "0.3"]
    importer.tetmc("check", "a; b-2.ini")


@pytest.mark.parametrize(
    ("good", "bad", "message"),
    [
        ("0.90 0.1", "0,90 0,1", "job.mci:11: '0,90' is not a number"),
        ("0.90 0.1", "1.90 0.1", "job.mci:11: the layer has g = 1.9"),
        ("0.70 0.2", "0.70 0", "job.mci:13: the layer is 0 cm thick"),
        ("\n3\n", "\n4\n", "job.mci:14: too few numbers for a layer"),
        ("\n3\n", "\n2\n", "job.mci:13: too many numbers for n below"),
        ("\n3\n", "\n2000000000\n", "job.mci:9: 2e+09 is outside 1 to 200"),
        ("\n1\n", "\n2\n", "job.mci:14: the file ends before a run"),
    ],
)
def test_a_faulty_mci_is_refused_with_its_line(importer, good, bad, message):
    assert message in importer(THREE_LAYERS.replace(good, bad), status=2).stderr
    assert os.listdir(importer.folder) == ["job.mci"]


def test_an_edited_config_is_kept_unless_forced(importer):
    (importer.folder / "job.ini").write_text("edited")
    assert "job.ini: the file exists already" in importer(THREE_LAYERS, status=2).stderr
    assert sorted(os.listdir(importer.folder)) == ["job.ini", "job.mci"]
    importer(THREE_LAYERS, "--force")
    assert importer.config()["run"]["photons"] == "1000000"


def test_a_top_glass_names_what_mcml_would_count_as_specular(importer):
    assert "specular reflectance, 0.0433261, counts both faces" in importer.stored("glass.mci")
    # With nothing scattered or sent back from below, the two readings make up MCML's one.
    warning = importer((JOBS / "glass.mci").read_text().replace("1.33 1 20", "1.33 900 0"), "--force")
    assert "second face's 0.00332606" in warning.stderr
    result = importer.run()
    assert_agrees(result.quantity("fractions.specular"), 0.04)
    assert_agrees(result.quantity("escaped_by_side.zmin"), 0.00332606)


# ---- MCML 2.0 ----

VERSION_2 = """\
mcmli2.0   # version
air   1   0 0 0
ink   1   2 0 0
paint 1   5 0 0
end # of the media
a.mco A
air
ink   0.1
paint 0.2
air
end
pencil
0
0.01 0.01 3
10 10 5 30
Rd_r \\
  td_t
2000 1:30
1E-4
7
end
"""


def test_version_2_imports(importer):
    assert "lists unscattered light apart" in importer.stored("version2.mci")
    assert_agrees(importer.run().quantity("escaped_by_side.zmax"), math.exp(-0.8))


def test_version_2_keeps_its_limits_and_its_bins_of_time(importer):
    assert "angle" not in importer(VERSION_2).stderr
    assert importer.config()["run"]["time_limit"] == "5400 s" and "grid" not in importer.config()
    curve = importer.config()["detector.transmittance_in_time"]
    assert (curve["time_stop"], curve["time_bins"]) == ("0.015", "5")
    result = importer.run()
    assert (result.summary["photons"], result.summary["seed"]) == (2000, 7)
    assert_agrees(result.quantity("detectors.transmittance_in_time.power"), math.exp(-1.2))


@pytest.mark.parametrize(("place", "paint"), [("0.2", 0.5), ("0.1 paint", 1), ("0.1 ink", 1)])
def test_version_2_source_may_be_buried(importer, place, paint):
    importer(VERSION_2.replace("pencil\n0\n", f"pencil\n{place}\n"))
    result = importer.run()
    # A source on a face starts 3e-5 mm from it.
    assert_agrees(result.quantity("escaped_by_side.zmax"), math.exp(-paint), slack=2e-5)
    assert (result.quantity("regions.1.absorbed").value > 0) == place.endswith("ink")


def test_version_2_runs_share_the_media(importer):
    run = VERSION_2[VERSION_2.index("a.mco") : VERSION_2.rindex("end")]
    second = (
        run.replace("pencil\n0\n", "isotropic\n0.15\n").replace("2000 1:30", "0:01").replace("Rd_r", "A_z")
    )
    assert importer(VERSION_2.replace(run, run + second)).stdout == "job-1.ini\njob-2.ini\n"
    config = importer.config("job-2.ini")
    assert dict(config["source"]) == {"type": "isotropic", "position": "0 0 1.5"}
    assert config["run"]["time_limit"] == "60 s" and "grid" in config


@pytest.mark.parametrize(
    ("good", "bad", "message"),
    [
        ("paint 0.2", "pain 0.2", "job.mci:9: there is no medium 'pain'"),
        ("ink   0.1", "ink", "job.mci:8: too few numbers for a layer's thickness"),
        ("pencil\n0", "pencil\n0.31", "job.mci:13: the source is below the last layer"),
        ("pencil\n0", "pencil\n0.05 paint", "job.mci:13: the source is in 'ink', not in 'paint'"),
        ("pencil\n0", "isotropic\n0", "job.mci:13: an isotropic source must be inside"),
        ("td_t", "T_t", "job.mci:17: 'T_t' cannot be scored"),
        ("2000 1:30", "0:00", "job.mci:18: '0:00' is not a time limit"),
    ],
)
def test_a_faulty_version_2_file_is_refused_with_its_line(importer, good, bad, message):
    assert message in importer(VERSION_2.replace(good, bad), status=2).stderr

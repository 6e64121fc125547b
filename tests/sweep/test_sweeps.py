"""A sweep's table, its files and its refusals."""

import itertools
import signal
from pathlib import Path

import pytest
from support import SANITIZED, Estimate, Result, assert_agrees, assert_same_bits

from .jobs import full_disk, layers, rows_of


def flattened(node, name=""):
    if isinstance(node, list):
        node = dict(enumerate(node))
    if not isinstance(node, dict):
        return {name: node}
    names = {key: name if key == "value" else f"{name}.{key}".lstrip(".") for key in node}
    return {leaf: value for key in node for leaf, value in flattened(node[key], names[key]).items()}


def assert_row_is(row, summary):
    """Every finding, to the table's 15 digits."""
    for name, value in flattened(summary).items():
        if name.startswith(("seconds", "photons_per_ms", "device_name")):
            assert name not in row
        elif isinstance(value, float):
            assert float(row[name]) == pytest.approx(value, rel=1e-14, abs=0), name
        else:
            assert row[name] == ("" if value is None else str(value).lower()), name


def settings_of(row, keys):
    return [word for key in keys for word in ("--set", f"{key}={row[key]}")]


def test_each_row_is_its_own_single_run(job):
    axes = {"region.top.mus": "0.5:2:2", "region.2.n": "1,1.5", "source.position": "0 0 -1,1 0 1"}
    rows = rows_of(job(*(f"--sweep={key}={values}" for key, values in axes.items())).stdout)
    assert list(rows[0])[:3] == list(axes)
    points = list(itertools.product(["0.5", "2"], ["1", "1.5"], ["0 0 -1", "1 0 1"]))
    assert [tuple(row[key] for key in axes) for row in rows] == points
    for row in rows:
        assert_row_is(row, job.summary(*settings_of(row, axes)))
    assert job.files() == ["job.ele", "job.ini", "job.node"]


def test_points_that_share_a_walk_agree_with_independent_runs(job):
    photons = ("-n", 2e6 if job.device == "cuda" else 2e4, "--set", "run.roulette=0.1")
    rows = rows_of(job("--sweep", "region.1.mua=0,0.01:1:3:log", *photons).stdout)
    assert len(rows) == 4
    names = ["fractions.absorbed", "escaped_by_side.zmin", "regions.1.mean_fluence", "detectors.near.power"]
    for seed, row in enumerate(rows, start=2):
        alone = flattened(job.summary(*settings_of(row, ["region.1.mua"]), *photons, "--seed", seed))
        for name in names:
            swept = Estimate(float(row[name]), float(row[f"{name}.error"]))
            assert_agrees(swept, Estimate(alone[name], alone[f"{name}.error"]))
        fractions = [
            float(row[name]) for name in row if name.startswith("fractions.") and not name.endswith(".error")
        ]
        assert len(fractions) == 7 and sum(fractions) == pytest.approx(1, abs=1e-6)


def test_common_random_numbers_make_a_smooth_curve(job):
    rows = rows_of(job("--sweep", "region.1.mua=0.05:0.0505:40").stdout)
    absorbed = [float(row["fractions.absorbed"]) for row in rows]
    assert absorbed[-1] - absorbed[0] < float(rows[0]["fractions.absorbed.error"])
    assert len(absorbed) == 40 and all(a < b for a, b in itertools.pairwise(absorbed))


def test_result_files_on_request(job):
    rows = rows_of(job("--sweep", "region.1.mus=1,2", "-o", "point.hdf").stdout)
    assert [row["file"] for row in rows] == job.files("point.?.hdf") == ["point.1.hdf", "point.2.hdf"]
    assert_same_bits(Result(job.folder / "point.2.hdf"), job.result("alone.hdf", "--set", "region.1.mus=2"))


def test_a_spreadsheet_with_labels_times_an_axis(cpu_job):
    table = "\ufeffSpectrum;;\r\nlamp;region.deep.musp (1/cm);region.1.g\r\n"
    table += '=1+1;2,5;0,1\r\n"red, deep";5;-0,2\r\n;;\r\n'
    (cpu_job.folder / "spectrum.csv").write_bytes(table.encode())
    done = cpu_job("--sweep-table", "spectrum.csv", "--sweep", "run.seed=1,2", "-o", "out.csv")
    assert (cpu_job.folder / "out.csv").read_text() == done.stdout
    rows = rows_of(done.stdout)
    assert [list(row.values())[:4] for row in rows[1:3]] == [
        ["'=1+1", "0.25", "0.1", "2"],
        ["red, deep", "0.5", "-0.2", "1"],
    ]
    assert_row_is(
        rows[3], cpu_job.summary("--set", "region.2.musp=0.5", "--set", "region.1.g=-0.2", "--seed", 2)
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--sweep", "region.1.mau=1,2"], "did you mean `mua`?"),
        (["--sweep", "region.1.mua=1,2,-1"], "out of range"),
        (["--sweep", "region.depp.mua=1,2"], "did you mean `deep`?"),
        (["--sweep", "region.1.mua"], "no = after the key"),
        (["--sweep", "region.1.mua=1,2", "--sweep", "region.top.mua=3"], "swept twice"),
        (["--sweep", "detector.near.inner_radius=0,1,2"], "at point 3: detector.near.inner_radius=2"),
        (["--sweep", "source.position=0 0 -1,50 0 -1"], "at point 2"),
        (["--sweep", "region.1.mua=0:1:1000", "--sweep", "region.2.mua=0:1:1000"], "more than 100000 points"),
        (["--sweep", "region.1.mua=1,2", "-o", "absent/out.csv"], "cannot write"),
        (["--sweep", "region.1.mua=1,2", "-o", "absent/out.hdf"], "cannot write"),
        (["--sweep-table", "absent.csv"], "absent.csv: cannot open"),
    ],
)
def test_a_fault_at_any_point_is_refused_before_the_first_runs(cpu_job, arguments, message):
    done = cpu_job("-n", 1e13, *arguments, status=2, timeout=60)
    assert message in done.stderr and not done.stdout
    assert cpu_job.files() == ["job.ele", "job.ini", "job.node"]


def break_sweep(job, sweep, how):
    """Stops it once it has printed a row, and returns its messages."""
    with job.started(*sweep) as process:
        assert process.stdout.readline() and process.stdout.readline()
        process.send_signal(how)
        messages = process.communicate()[1]
        assert process.returncode == -how
    return messages


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_a_broken_sweep_resumes_to_the_same_table(job, how):
    sweep = (
        "-n",
        job.photons_for(0.05),
        "--sweep",
        "run.seed=1:4:4",  # Points with different seeds run one after another.
        "--sweep",
        "region.2.mua=0.01,0.1",
    )
    whole = job(*sweep).stdout
    messages = break_sweep(job, sweep, how)
    assert how == signal.SIGKILL or "--resume" in messages
    (journal,) = job.folder.glob("job.*.sweep")
    # A mark in a finished row shows that it is not run again. The last line is cut short, as by a crash.
    first_row = whole.splitlines()[1]
    journal.write_text(journal.read_text().replace(first_row, f"0{first_row}") + "0.75,0.0")
    assert job(*sweep, "--resume").stdout == whole.replace(first_row, f"0{first_row}")
    assert not job.files("*.sweep")


def test_a_changed_sweep_is_not_resumed(cpu_job):
    sweep = ("--sweep", "run.photons=100,1e13")
    break_sweep(cpu_job, sweep, signal.SIGKILL)
    (journal,) = cpu_job.folder.glob("*.sweep")
    kept = journal.read_bytes()

    def refusal(*arguments):
        return cpu_job(*arguments, "--resume", status=2, timeout=60).stderr

    assert "`region.2.g` was 0.8, and is now 0.7" in refusal(*sweep, "--set", "region.deep.g=0.7")
    assert "the list for `run.photons`" in refusal("--sweep", "run.photons=100,200")
    cpu_job("--sweep", "run.photons=100,200")
    layers(4).write(cpu_job.folder / "job")
    assert "the mesh was" in refusal(*sweep)
    assert journal.read_bytes() == kept


def test_a_sweep_on_a_full_disk_fails_and_resumes(cpu_job):
    sweep = ("-n", 100, "--sweep", "region.1.mus=1:2:30", "-o", "out.csv")
    whole = cpu_job(*sweep).stdout
    assert "journal" in cpu_job(*sweep, status=1, **full_disk(len(whole) // 2)).stderr
    assert (cpu_job.folder / "out.csv").read_text() == whole
    assert cpu_job(*sweep, "--resume").stdout == whole


@pytest.mark.skipif(SANITIZED, reason="the sanitizer holds on to freed memory")
def test_finished_points_take_no_memory(cpu_job):
    detectors = {f"detector.d{i}": {"position": (i / 64 - 2, 0, 0), "radius": 1} for i in range(256)}
    cpu_job.configure({"run": {"photons": 50}, **detectors})
    resident_kb = []
    # The rows that are left at the last reading fill the pipe, so the program is still there.
    with cpu_job.started("--sweep", "run.seed=1:80:80", "-o", "all.csv", stderr=None) as process:
        for rows in (20, 50):
            read = sum(len(process.stdout.readline()) for _ in range(rows))
            status = Path(f"/proc/{process.pid}/status").read_text()
            resident_kb.append(int(status.split("RssAnon:")[1].split()[0]))
    assert resident_kb[1] - resident_kb[0] < 0.5 * read / 1000

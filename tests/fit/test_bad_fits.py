"""Bad input is refused before any run: with this many photons, a later refusal would not come in time."""

import pytest
from support.workshop import contents

R, T = "escaped_by_side.zmin", "escaped_by_side.zmax"
CURVE = "detectors.probe.time_of_flight"
PROBE = ("--set", "detector.probe.position=0 0 0", "--set", "detector.probe.radius=2")


def refusal(quick, *more, data=None, **options):
    if data is not None:
        (quick.folder / "data.csv").write_text(data)
    before = contents(quick.folder)
    done = quick("-n", 1e14, *PROBE, *more, status=2, **options)
    assert not done.stdout and contents(quick.folder) == before
    return done.stderr


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("R,T\n0.2,0.4\n", "data.csv: no column names a reading"),
        (f"{R},escaped_by_side.zmx\n0.2,0.4\n", f"names no reading of this job; did you mean `{T}`?"),
        (f"wavelength,{R},{T}\n500,0.2,0.4\n", "data.csv:1: the column `wavelength` names no reading"),
        (f"{R},detectors.other.power\n0.2,0.4\n", "`detectors.other.power` names no reading"),
        (f"{R},detectors.probe.reflectance\n0.2,0.4\n", "names no reading"),
        (f"{R},{T}\n", "headings but no rows"),
        (f"{R},{T}\n0.2,\n", "fewer data (1) than unknowns (2)"),
        (f"{R},{T}\n0.2,0.4\n20,40\n", f"data.csv:3: `{R}` is 2000% of the launched light"),
        (f"{R},{T}\n0.7,0.4\n", "data.csv:2: the shares in this row add up to 110%"),
        (f"{R},{T}\n0.2,much\n", "data.csv:2: `escaped_by_side.zmax = much` is not a number"),
        (f"{R},{T},error\n0.2,0.4,-0.1\n", "is negative"),
        (f"{R},{T}.error\n0.2,0.4\n", "belong to no column"),
        (f"{R},{R}\n0.2,0.4\n", "two columns are headed"),
        (f"{R},{T}\n0.2,0.4,0.1\n", "has no heading"),
        (f"{R},{T}+detectors.probe.power\n0.2,0.4\n", "cannot be added"),
        (f"region.sample.mua,{R},{T}\n0.1,0.2,0.4\n", "both varied and given by the data"),
        (f"ambient.n,{R}\n1,0.2\n0.5,0.2\n", "data.csv:3:"),
        (f"time,{CURVE}\n1,0.2\n100,0.1\n", "data.csv:3: the time 100 ns is outside the curve"),
        (f"{CURVE}\n0.2\n0.1\n", "has 100 bins, but 2 rows; add a column `time`"),
    ],
)
def test_bad_data(quick, data, message):
    assert message in refusal(quick, data=data)


@pytest.mark.parametrize(
    ("vary", "message"),
    [
        ("region.2.mua", "needs its two bounds"),
        ("region.2.mua=1:0.1", "upper bound is not above"),
        ("region.2.so2=0:120%", "so2"),
        ("region.2.mau=0:1", "did you mean `mua`?"),
        ("region.7.mua=0:1", "no region `7`"),
        ("source.power=1:2", "not a number of a region"),
        ("region.2.mua=0:1 region.sample.mua=0:1", "varied twice"),
        ("region.2.mua,region.2.n=1:2", "another unit"),
        ("region.2.water=0:80% region.2.lipid=0:30%", "at their upper bounds; narrow the bounds"),
        ("", "name a key to fit"),
    ],
)
def test_bad_bounds(quick, vary, message):
    assert message in refusal(quick, "--set", "run.wavelength=700", vary=vary.split())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-o data.csv --each-row", "an input is never overwritten"),
        ("-o slab.ini", "an input is never overwritten"),
        ("--residuals slab.node", "an input is never overwritten"),
        ("-o slab.hdf", "the name of a result"),
        ("-o nowhere/out.ini", "nowhere"),
        ("--use escaped_by_side.zmx", "no column of readings"),
        ("--free-scale", "fewer data (2) than unknowns (3, with the free scale)"),
        ("--response response.csv", "no time-of-flight curve"),
        ("--response data.csv", "needs two columns"),
        ("--error many", "is not a number"),
        ("-n 10", "at least 1000 photons"),
        ("--resume", "unknown option --resume"),
        ("--sweep ambient.n=1,2", "unknown option --sweep"),
    ],
)
def test_bad_options(quick, options, message):
    (quick.folder / "response.csv").write_text("time (ps),counts\n0,1\n10,2\n")
    assert message in refusal(quick, *options.split())

"""Absorbers that users give as CSV files."""

import numpy as np
import pytest
from support import Result, cube, medium, pencil

MUA = "wavelength (nm),mua (1/cm)\n600,1\n700,3\n800,-0.1\n"
MOLAR = "wavelength,{}\n600,10000\n700,30000\n"
FROM_MOLAR = np.log(10) * 1500 * 10e-6


def job(simulate, table, wavelength=625, **keys):
    (simulate.folder / "dye.csv").write_text(table, encoding="utf-8")
    region = medium(None, 1, absorber="dye.csv", **keys)
    return cube(), {"run": {"photons": 100, "wavelength": wavelength}, "region.1": region, "source": pencil()}


def mua_of(result):
    return result.summary["regions"]["1"]["mua"]


@pytest.mark.parametrize(
    ("table", "keys", "mua"),
    [
        (MUA, {}, 0.15),
        (MUA, {"absorber_amount": "10%", "absorber3": "dye.csv", "absorber3_amount": 2}, 0.315),
        ("\ufeffMy ink\r\n\r\nnote;mua [m^-1];λ (µm)\r\na;300,0;0,7\r\n;100,0;0,6\r\n;;\r\n", {}, 0.15),
        ("nm,mus' (1/cm),mua (1/cm),SD (1/cm),path (mm)\n625,9,1.5,0.1,10\n", {}, 0.15),
        ("nm\tmua\n625\t0.15\n", {}, 0.15),
        (MOLAR.format("EXTINCTION (1/(CM M))"), {"absorber_concentration": "10 µM"}, FROM_MOLAR),
        (MOLAR.format("ε [L·mol⁻¹·cm⁻¹]"), {"absorber_concentration": "0.01 mM"}, FROM_MOLAR),
        (MOLAR.format("eps (mM-1 mm-1)"), {"absorber_concentration": "1 nM"}, FROM_MOLAR),
    ],
)
def test_a_table_is_read_in_its_own_units(simulate_cpu, table, keys, mua):
    assert mua_of(simulate_cpu(*job(simulate_cpu, table, **keys))) == pytest.approx(mua, rel=1e-12)


@pytest.mark.parametrize(
    ("table", "keys", "words"),
    [
        (MUA, {"wavelength": 599}, "runs from 600 to 800 nm"),
        (MUA, {"wavelength": 800}, "negative at 800 nm"),
        (MUA, {"absorber_concentration": "1 uM"}, "takes no concentration"),
        (MOLAR.format("eps (cm-1/M)"), {}, "needs a concentration"),
        (MOLAR.format("mua_per_cm"), {}, "dye.csv:1: no column has the unit"),
        (MOLAR.format("mua (cm2/g)"), {}, "dye.csv:1: no column has the unit"),
        ("600,1\n700,3\n", {}, "no column `wavelength`"),
        ("nm,a (1/cm),b (1/cm)\n600,1,2\n", {}, "a file of its own"),
        ("nm,absorption,path length (cm)\n625,1,2\n", {}, "no column has the unit"),
        ("nm,mus (1/cm)\n625,1\n", {}, "no column has the unit"),
        ("nm,mua,mus (1/cm)\n625,1,2\n", {}, "could be the absorber"),
        ("nm,Absorbance (1/cm)\n625,1\n", {}, "powers of ten"),
        ("nm;mua (1/m)\n600;1.234,5\n700;34.720\n", {}, "dye.csv:3: `34.720` is ambiguous"),
        ("nm,mua\n", {}, "no rows"),
        ("wavelength,mua\n0.6,1\n0.7,1\n", {}, "`wavelength (um)`"),
        ("nm,mua\n600,1\n600,2\n", {}, "dye.csv:3: the wavelength 600 nm is repeated"),
        ("nm,mua\n600,1\n700,2\n650,1\n", {}, "dye.csv:4: the wavelength 650 nm is out of order"),
        ("nm,mua\n600,1\n700,\n", {}, "dye.csv:3: the row has no absorption"),
        ("nm,mua\n600,1,5\n700,2,5\n", {}, "dye.csv:2: the row has more cells"),
        ("nm,mua\n600,#N/A\n", {}, "dye.csv:2:"),
    ],
)
def test_a_bad_table_is_refused(simulate_cpu, table, keys, words):
    assert words in simulate_cpu.refusal(*job(simulate_cpu, table, **keys))


def test_a_changed_table_is_noticed_and_a_lost_one_is_not_needed(simulate_cpu):
    folder, tetmc = simulate_cpu.folder, simulate_cpu.run
    (folder / "phase.txt").write_text("0 3\n180 1\n")
    mesh, config = job(simulate_cpu, MUA)
    config["region.1"] |= {"mus": None, "g": None, "musp": 1, "phase_function": "phase.txt"}
    first, second = (simulate_cpu(mesh, config, "--seed", seed) for seed in (1, 2))
    (folder / "dye.csv").write_text(MUA.replace("700,3", "700,4"))
    assert "region.1.mua" in tetmc("job1.ini", "--device", "cpu", "--resume", "-n", 200, status=2).stderr
    for name in ("dye.csv", "phase.txt"):
        (folder / name).unlink()
    tetmc("merge", first.path, second.path, "-o", "all.hdf")
    both = Result(folder / "all.hdf")
    assert mua_of(both) == mua_of(first)
    assert both.summary["regions"]["1"]["mus"] == pytest.approx(1 / (1 - 1 / 6))
    absorbed = [run.quantity("fractions.absorbed").value for run in (first, second, both)]
    assert absorbed[2] == pytest.approx(np.mean(absorbed[:2]), rel=1e-12)

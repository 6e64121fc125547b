"""Uses an installed package in an empty folder, with only NumPy beside it, for tools/try_python.sh."""

import re
import subprocess
import sys
from pathlib import Path

import tetmc

assert Path(tetmc.__file__).is_relative_to(sys.prefix)
readme = (Path(__file__).resolve().parents[2] / "README.md").read_text()
example = re.search(r"```python\n(.*?)```", readme, re.DOTALL)[1]
assert len(example.splitlines()) <= 5
exec(example.replace("1e6", "1e4"), {"print": lambda *shown: repr(shown)})

subprocess.run(["tetmc", "init", "."], check=True, stdout=subprocess.DEVNULL)
subprocess.run(["tetmc", "tissue.ini", "-n", "1e4", "-q"], check=True)
written, result = tetmc.Result.load("tissue.hdf"), tetmc.run("tissue.ini", photons=1e4)
assert result["fluence"].value.max() > 0 and result.summary["fractions"] == written.summary["fractions"]
assert all(result[name].value.tobytes() == written[name].value.tobytes() for name in written)
assert subprocess.run(["tetmc", "absent.ini"], stderr=subprocess.DEVNULL, check=False).returncode == 2

notices = {path.name for path in Path(tetmc.__file__).with_name("notices").iterdir()}
assert {"spectra", "libhdf5-dev"} <= notices
if "--self-contained" in sys.argv:
    # Those that every system has, by the manylinux standard, and a GPU's driver.
    common = r"(ld-linux|lib(c|m|z|expat|dl|rt|pthread|resolv|gcc_s|stdc\+\+|cuda|nvidia))[-.]"
    for name in ("libtetmc.so", "tetmc"):
        listed = subprocess.check_output(["ldd", Path(tetmc.__file__).with_name(name)], text=True)
        paths = [Path(path).resolve() for path in re.findall(r"=> (\S+)", listed)]
        foreign = [
            path for path in paths if not path.is_relative_to(sys.prefix) and not re.match(common, path.name)
        ]
        assert paths and not foreign, foreign
    assert any(name.startswith("libgomp") for name in notices)
print(f"tetmc {tetmc.__version__} works on {result.summary['device']}")

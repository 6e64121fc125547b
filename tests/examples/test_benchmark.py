"""The benchmark runs on cases that it generates. No timing is tested."""

import re
import subprocess
import sys

import pytest
from support import BINARY, ROOT


@pytest.mark.numeric
def test_it_prints_a_rate_and_an_absorbed_fraction():
    options = ["--tetmc", BINARY, "--cases", "skin", "--photons", "2000", "--repeats", "1"]
    table = subprocess.check_output([sys.executable, ROOT / "tools/benchmark.py", *options], text=True)
    assert re.search(r"^\| skin \| [\d,.]+ \| - \| - \| 0\.\d+ ± 0\.\d+ \| - \| 0 \|$", table, re.MULTILINE)


@pytest.mark.study
def test_it_prints_the_gain_of_aiming():
    options = ["--tetmc", BINARY, "--sections=aimed", "--detectors=at20", "--seconds=1", "--repeats=1"]
    table = subprocess.check_output([sys.executable, ROOT / "tools/benchmark.py", *options], text=True)
    assert re.findall(r"^\| probe \| (\S+) \|", table, re.MULTILINE) == ["detector.at20", "detectors"]

"""What the program says of a mesh."""

import json
from pathlib import Path

FOREIGN = Path(__file__).parent / "foreign"


def report(tetmc, *arguments, status=0):
    return json.loads(tetmc("check", *arguments, "--json", status=status).stdout)["mesh"]


def volumes(mesh):
    return {label: region["volume"] for label, region in mesh["regions"].items()}


def escaped(tetmc, folder, *arguments):
    """The escaped share in the job of a folder of `foreign`, which has no noise, and the warnings."""
    done = tetmc(FOREIGN / folder / "job.ini", "--device", "cpu", "--no-output", "--json", *arguments)
    return json.loads(done.stdout)["fractions"]["escaped"]["value"], done.stderr

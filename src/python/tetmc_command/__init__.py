"""Starts the program that is installed with the package. It stands apart, so that it imports no NumPy."""

import os
import signal
import sys
from importlib.util import find_spec


def main() -> None:
    package = find_spec("tetmc")
    programs = [
        os.path.join(folder, "tetmc") for folder in package and package.submodule_search_locations or ()
    ]
    # Python ignores these, which the program would inherit.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(next(filter(os.path.isfile, programs)), ["tetmc", *sys.argv[1:]])

"""Runs `tetmc import`, and then the job that it wrote."""

import configparser
import json
from pathlib import Path

from support import Result, assert_ledger_closes

JOBS = Path(__file__).parent / "jobs"


class Importer:
    def __init__(self, tetmc):
        self.tetmc, self.folder = tetmc, tetmc.folder

    def __call__(self, job, *arguments, status=0):
        name = "job.mci" if isinstance(job, str) else "job.json"
        (self.folder / name).write_text(job if isinstance(job, str) else json.dumps(job), encoding="utf-8")
        return self.tetmc("import", name, *arguments, status=status)

    def stored(self, name):
        """Imports a file of `jobs`, and returns the warnings."""
        return self.tetmc("import", JOBS / name, "-o", "job").stderr

    def config(self, name="job.ini"):
        parser = configparser.ConfigParser(strict=False)
        assert parser.read(self.folder / name)
        return parser

    def run(self, *arguments):
        self.tetmc("job.ini", "--device", "cpu", *arguments)
        result = Result(self.folder / "job.hdf")
        assert_ledger_closes(result)
        return result

import pytest

from .problems import Slab, varying, write_table

MEASURED = Slab(mua=0.2, mus=2, g=0.5).measure()


class QuickFit:
    """slab.ini and data.csv, for a fit of few photons. Calling it runs that."""

    def __init__(self, tetmc):
        self.tetmc, self.folder = tetmc, tetmc.folder
        Slab(mua=0.1, mus=3, g=0.5).write_job(self.folder)
        write_table(self.folder / "data.csv", MEASURED)

    def arguments(self, *more, vary=("region.2.mua=0:1", "region.2.mus=0.1:10")):
        return [
            "fit",
            "slab.ini",
            "--data",
            "data.csv",
            "--device",
            "cpu",
            "--threads",
            1,
            "-n",
            3000,
            *varying(*vary),
            *more,
        ]

    def __call__(self, *more, data=None, status=0, **options):
        if data is not None:
            (self.folder / "data.csv").write_text(data, encoding="utf-8")
        return self.tetmc(*self.arguments(*more, **options), status=status)


@pytest.fixture
def quick(tetmc):
    return QuickFit(tetmc)

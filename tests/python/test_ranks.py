"""Under mpirun, the ranks of a script share its runs."""

import pytest
from support.package import package
from sweep.test_scale_out import MPIRUN, needs_mpi

from .jobs import findings, output_of, run, script

pytestmark = needs_mpi


def on_ranks(folder, code, status=0):
    return output_of([*MPIRUN, "-n", "2", *script(folder, code)], folder, status)


@pytest.mark.parametrize("first", ["tetmc", "mpi4py"])
def test_ranks_give_the_bits_of_one_process(tmp_path, first):
    if first == "mpi4py":
        pytest.importorskip("mpi4py")
    code = f"""
        import multiprocessing, pathlib
        {"from mpi4py import MPI" if first == "mpi4py" else ""}
        options = {{"device": "cpu", "threads": 1}}
        said = []
        for faulty in ({{"seed": tetmc.rank()}}, {{"set": {{"region.9.mua": 1}}}}):
            try:
                tetmc.run(job, mesh, **faulty, **options)
            except tetmc.InputError as error:
                said.append(error.cause)
        result = tetmc.run(job, mesh, output="shared.hdf", **options)
        own = tetmc.run(job, mesh, seed=tetmc.rank(), mpi=False, **options)
        with multiprocessing.get_context("fork").Pool(1) as pool:
            child = pool.apply(tetmc.run, (job, mesh), {{"seed": tetmc.rank(), **options}})
        said += [result.reading("fractions.absorbed").value]
        said += ["fluence" in each for each in (result, own, child)]
        pathlib.Path(str(tetmc.rank())).write_text(repr(said))
    """
    on_ranks(tmp_path, code)
    alone = run()
    assert findings(package.Result.load(tmp_path / "shared.hdf")) == findings(alone)
    common = [
        "the MPI ranks were given different jobs",
        "the mesh has no region `9`",
        alone.reading("fractions.absorbed").value,
    ]
    for rank in (0, 1):
        assert (tmp_path / str(rank)).read_text() == repr([*common, rank == 0, True, True])


def test_every_rank_gets_a_sweeps_table(tmp_path):
    pytest.importorskip("pandas")
    code = """
        arguments, options = (job, {"region.1.mus": [1, 2]}, mesh), {"device": "cpu", "threads": 1}
        table = tetmc.sweep(*arguments, **options)
        assert len(table) == 2 and table.equals(tetmc.sweep(*arguments, **options, mpi=False))
        print("equal", tetmc.rank(), flush=True)
    """
    assert on_ranks(tmp_path, code).stdout.count("equal") == 2


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("tetmc.run(job, 'absent' if tetmc.rank() else mesh)", "`mesh` is of type str"),
        (
            "tetmc._team._PATIENCE_SECONDS = 0.1; tetmc.run(job, mesh, device='cpu', output='no/a.hdf')",
            "on rank 0",
        ),
    ],
)
def test_a_rank_that_fails_alone_ends_the_job(tmp_path, code, message):
    assert message in on_ranks(tmp_path, code, status=2).stderr

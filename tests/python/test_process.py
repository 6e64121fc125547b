"""The package as a guest: signals, threads, other processes and memory."""

import re
import signal
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.package import ENVIRONMENT, package

from .jobs import body, findings, output_of, run, script


def test_ctrl_c_raises_within_a_second_and_leaves_the_output(tmp_path, device):
    code = f"""
        import signal
        signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            tetmc.run(job, mesh, photons=1e15, device={device!r}, output="a.hdf", progress=True)
        except KeyboardInterrupt:
            print("stopped", flush=True)
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
        print(tetmc.run(job, mesh, device={device!r}).summary["ended_by"])
    """
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(script(tmp_path, code), cwd=tmp_path, env=ENVIRONMENT, **pipes) as child:
        try:
            assert re.match(rb"\r\[\.{30}\]   0%", child.stderr.read(38))
            sent = time.monotonic()
            child.send_signal(signal.SIGINT)
            assert child.stdout.readline() == b"stopped\n" and time.monotonic() - sent < 1
            assert child.stdout.read() == b"photons\n" and b"Exception" not in child.stderr.read()
        finally:
            child.kill()
    assert package.Result.load(tmp_path / "a.hdf").summary["ended_by"] == "interrupt"


def test_no_interrupt_is_lost_in_a_loop_of_short_runs(tmp_path):
    code = """
        import signal
        for number in (signal.SIGINT, signal.SIGALRM):
            signal.signal(number, signal.default_int_handler)
        for delay in range(1, 301):
            try:
                signal.setitimer(signal.ITIMER_REAL, delay * 1e-5)
                for _ in range(1000):
                    result = tetmc.run(job, mesh, photons=1, device="cpu", threads=1)
                print("lost")
            except KeyboardInterrupt:
                pass
        try:
            signal.raise_signal(signal.SIGINT)
        except KeyboardInterrupt:
            print("heard")
    """
    done = output_of(script(tmp_path, code), tmp_path)
    assert done.stdout == "heard\n" and "Exception ignored" not in done.stderr


def test_a_function_follows_the_progress_and_may_stop_the_run():
    shares = []

    def follow(done):
        shares.append(done)
        if done > 0:
            raise TimeoutError

    with pytest.raises(TimeoutError) as caught:
        run(photons=1e12, progress=follow)
    # The library made no maps, which on a large mesh would take seconds.
    assert caught.value.__context__.cause == "the run was stopped"
    assert shares == sorted(shares) and 0 < shares[-1] < 1


def test_python_goes_on_during_a_run():
    """A thread that held the GIL would let this one tick only in its few callbacks."""
    calls, ticks = [], 0
    worker = threading.Thread(
        target=run, kwargs={"photons": 1e12, "set": {"run.time_limit": "0.4 s"}, "progress": calls.append}
    )
    worker.start()
    while worker.is_alive():
        time.sleep(1e-4)
        ticks += 1
    assert ticks > 3 * len(calls) > 0


def test_threads_share_a_mesh_and_get_their_own_results():
    mesh = body()
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda seed: findings(run(mesh=mesh, seed=seed)), range(12)))
    package.release_devices()
    assert together == [findings(run(mesh=mesh, seed=seed)) for seed in range(12)]


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_pool_of_processes_takes_meshes_and_gives_results(tmp_path, method):
    code = f"""
        import functools, multiprocessing
        if __name__ == "__main__":
            run = functools.partial(tetmc.run, mesh=mesh, device="cpu", threads=2)
            jobs = [job | {{"run": {{"photons": 500, "seed": seed}}}} for seed in range(3)]
            here = [run(each)["fluence"].value.tobytes() for each in jobs]
            with multiprocessing.get_context({method!r}).Pool(2) as pool:
                there = [result["fluence"].value.tobytes() for result in pool.map(run, jobs)]
                try:
                    pool.apply(run, [{{}}])
                except tetmc.InputError as error:
                    print(here == there, len(set(here)), error.cause)
    """
    assert output_of(script(tmp_path, code), tmp_path).stdout == "True 3 the config has no [source] section\n"


def test_dask_runs_jobs_in_its_processes(tmp_path):
    pytest.importorskip("dask")
    code = """
        import dask
        if __name__ == "__main__":
            tasks = [dask.delayed(tetmc.run)(job, mesh, seed=seed, device="cpu") for seed in (4, 5)]
            print([result.summary["seed"] for result in dask.compute(*tasks, scheduler="processes")])
    """
    assert output_of(script(tmp_path, code), tmp_path).stdout == "[4, 5]\n"


def test_ten_thousand_runs_leak_no_memory(tmp_path, device):
    """The bytes that malloc has handed out show even a leak of one block a run."""
    code = f"""
        import ctypes, gc, pickle, sys
        class Heap(ctypes.Structure):
            _fields_ = [("fields", ctypes.c_size_t * 10)]
        mallinfo = ctypes.CFUNCTYPE(Heap)(("mallinfo2", ctypes.CDLL(None)))
        options = {{"device": {device!r}, "threads": 1}}
        def in_use_after(runs):
            for index in range(runs):
                result = tetmc.run(job, mesh, photons=1, seed=index, summary_only=index % 10, **options)
                if index % 100 == 0:
                    pickle.loads(pickle.dumps(result)).mesh.nodes, result["fluence"].error, result.job
                    try:
                        tetmc.run(job, mesh, set={{"region.9.mua": 1}}, **options)
                    except tetmc.InputError:
                        pass
            gc.collect()
            heap = mallinfo().fields
            return heap[4] + heap[7], sys.getallocatedblocks()
        before = in_use_after(1000)
        print(*(late - early for early, late in zip(before, in_use_after(10_000))))
    """
    grown_bytes, grown_objects = map(int, output_of(script(tmp_path, code), tmp_path).stdout.split())
    assert grown_bytes < 10 * 10_000 and grown_objects < 10_000 / 10


def test_only_numpy_is_needed_and_an_absent_extra_is_named(tmp_path):
    code = """
        import sys
        repr(tetmc.run(job, mesh, device="cpu"))
        print([*set("pandas matplotlib pyvista meshio nibabel torch h5py".split()) & set(sys.modules)])
        sys.modules["meshio"] = None
        mesh.to_meshio()
    """
    done = output_of(script(tmp_path, code), tmp_path, status=1)
    assert done.stdout == "[]\n" and "pip install meshio" in done.stderr


def test_a_run_that_was_stopped_gives_no_warnings(recwarn, tmp_path):
    def stop(done):
        if done > 0:
            raise TimeoutError

    unlit = {"detector.d.position": (5, 5, 10), "detector.d.radius": 1e-3}
    with pytest.raises(TimeoutError):
        run(photons=1e12, set=unlit, progress=stop, output=tmp_path / "a.hdf")
    assert not recwarn and not package.Result.load(tmp_path / "a.hdf").summary["detectors"]["d"]["reliable"]

import multiprocessing
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest
from numpy.testing import assert_array_equal
from threadpoolctl import threadpool_info

from mlpstudio.comparison import WorkerPool, compare, plan_comparison, runner
from mlpstudio.workers import process
from mlpstudio.workers.pool import WorkerDied, pool_for
from support import RESTLESS, model_of

ENDLESS = {"epochs": [2, 10**7]}


def small(executor=None):
    model = model_of("iris", RESTLESS | {"stopping.epochs": 5})
    return compare(model, {"width": "3,4", "l2": "0,0.1"}, folds=4, executor=executor)


def poll_until(active, condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        active.poll(0.02)


def test_results_do_not_depend_on_who_does_the_work(pool):
    expected, spawn = small(), multiprocessing.get_context("spawn")
    with (
        WorkerPool(1) as one,
        ThreadPoolExecutor(3) as threads,
        ProcessPoolExecutor(1, spawn) as std,
    ):
        for executor in pool, one, threads, std:
            results = small(executor).results
            assert len(results) == 16
            for number, run in results.items():
                assert run.score == expected.results[number].score
                assert_array_equal(run.curves, expected.results[number].curves)


def test_workers_are_other_processes_with_one_blas_thread(pool):
    assert pool.submit(os.getpid).result() in pool.process_ids
    assert {library["num_threads"] for library in pool.submit(threadpool_info).result()} <= {1}
    assert pool.submit(print, "noise on standard output").result() is None
    with pytest.raises(ValueError, match="invalid literal"):
        pool.submit(int, "x").result()


def test_a_dying_worker_fails_only_its_own_call(pool):
    doomed, others = pool.submit(os._exit, 1), [pool.submit(abs, -n) for n in range(5)]
    assert isinstance(doomed.exception(), WorkerDied)
    assert [future.result() for future in others] == [0, 1, 2, 3, 4]


def test_a_killed_worker_is_one_marked_result():
    comparison = plan_comparison("xor", ENDLESS, seeds=1)
    with WorkerPool(1) as pool:
        active = comparison.start(pool)  # the longest job goes first
        poll_until(active, lambda: active.progress > 0)
        os.kill(pool.process_ids[0], signal.SIGTERM)
        poll_until(active, lambda: active.done)
    assert [comparison.results[run].outcome for run in (0, 1)] == ["epoch_limit", "failed"]
    assert comparison.results[1].message == "The run failed: its worker process died."


def test_one_crashing_run_does_not_take_its_stack_with_it(monkeypatch):
    def crashing(job, *others, run_job=runner.run_job):
        if any(run.number == 2 for run in job.runs):
            raise MemoryError
        return run_job(job, *others)

    monkeypatch.setattr(runner, "run_job", crashing)
    result = compare(model_of("xor", {"stopping.epochs": 3}), seeds=5)
    assert [run.failed for run in result.standing().runs] == [False, False, True, False, False]
    assert "not enough memory" in result.results[2].message


@pytest.mark.parametrize("in_processes", [True, False])
def test_cancelling_keeps_finished_runs_and_frees_the_workers(pool, in_processes):
    comparison = plan_comparison("xor", ENDLESS, seeds=3)
    with ThreadPoolExecutor(2) as threads:
        active = comparison.start(pool if in_processes else threads)
        poll_until(active, lambda: len(comparison.results) == 3 and active.seconds_left)
        assert 0 < active.progress < 0.5 and not active.done
        active.cancel()
    assert active.done and sorted(comparison.results) == [0, 1, 2]
    assert len({pool.submit(os.getpid).result() for _ in range(4)}) <= 2
    assert not active.poll()


def test_members_that_stop_early_arrive_while_their_stack_trains_on(pool):
    model = model_of("three_inputs", {"stopping.epochs": 10**7, "training.optimizer": "sgd"})
    comparison = plan_comparison(model, {"rate": [1e-4, 1e4]}, seeds=3)
    for result in comparison.start(pool):
        assert result.outcome == "diverged"
        break
    assert sorted(comparison.results) == [3, 4, 5]


@pytest.mark.skipif(os.name == "nt", reason="the stand-in for the program is a #! script")
def test_a_frozen_program_is_its_own_worker(tmp_path, monkeypatch):
    program = tmp_path / "mlp-studio"
    program.write_text(f"#!{sys.executable}\nfrom mlpstudio_app.__main__ import main\nmain()")
    program.chmod(0o700)
    monkeypatch.setattr(sys, "executable", str(program))
    monkeypatch.setattr(process, "_is_frozen", True)
    with WorkerPool(1) as pool:
        assert pool.submit(os.getpid).result() in pool.process_ids


def test_data_whose_cache_fills_while_it_is_sent_still_arrives(pool):
    data = {}

    class Intruder:
        def __reduce__(self):
            data["cached"] = 3
            return int, (1,)

    data |= {"first": Intruder(), "second": 2}
    assert pool.submit(dict, data).result(30) == {"first": 1, "second": 2, "cached": 3}


def test_another_frozen_program_is_never_started_again(monkeypatch):
    monkeypatch.setattr("mlpstudio.workers.pool.USUAL_WORKERS", 2)
    monkeypatch.setattr(process, "_is_frozen", True)
    monkeypatch.setattr(process, "_serves", False)
    assert pool_for(seconds=1000) is None


SCRIPT = """
import time
from mlpstudio.comparison import compare, plan_comparison
from mlpstudio.workers import pool
print("script began")
pool.USUAL_WORKERS = 2
compare("xor", {"epochs": [1, 2]}, seeds=2)
print("small job:", len(pool.shared_pool().process_ids), "processes")
active = plan_comparison("xor", {"epochs": [10**7, 10**7 + 1]}, seeds=1).start()
while not active.progress:
    active.poll(0.02)
print(*pool.shared_pool().process_ids, flush=True)
input()
"""


@pytest.mark.parametrize("killed", [False, True])
def test_an_unguarded_script_works_and_leaves_no_process(tmp_path, killed):
    psutil = pytest.importorskip("psutil")
    script = tmp_path / "homework.py"
    script.write_text(SCRIPT)
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, script], text=True, **pipes) as parent:
        lines = [parent.stdout.readline() for _ in range(3)]
        workers = [psutil.Process(int(pid)) for pid in lines[2].split()]
        if killed:
            parent.kill()
        rest = parent.communicate("\n", timeout=60)
    assert lines[:2] == ["script began\n", "small job: 0 processes\n"]
    assert workers and rest == ("", "")

    def alive(worker):
        try:
            return worker.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    deadline = time.monotonic() + 20
    while any(map(alive, workers)):
        assert time.monotonic() < deadline
        time.sleep(0.02)

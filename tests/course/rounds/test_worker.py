import os

import psutil
import pytest

from helpers.course.rounds.worker import LearnerError, Worker, WorkerStoppedError

FUNCTIONS = """
import os, subprocess, sys, time

def explain(error):
    return repr(error)

def run(code):
    return eval(code)
"""


@pytest.fixture
def worker(tmp_path):
    (tmp_path / "functions.py").write_text(FUNCTIONS, encoding="utf-8")
    with Worker(tmp_path / "functions.py", tmp_path, 10**9, flags=["-S"]) as started:
        yield started


def test_output_and_errors_leave_the_worker_usable(worker):
    assert worker.call("run", code="[print('x' * 10**6), os.write(1, b'{}\\n'), 'é'][2]") == "é"
    with pytest.raises(LearnerError, match="ZeroDivisionError"):
        worker.call("run", code="1 / 0")
    with pytest.raises(LearnerError, match="EOFError"):
        worker.call("run", code="input()")
    assert worker.call("run", code="1 + 1") == 2


@pytest.mark.parametrize("code", ["time.sleep(1000)", "sum(iter(int, 1))"])
def test_a_wait_and_a_loop_inside_c_are_stopped(worker, code):
    worker.allow(0.2)
    with pytest.raises(WorkerStoppedError, match=r"timed out after 0\.2 s"):
        worker.call("run", code=code)


def test_an_exit_gives_its_code(worker):
    with pytest.raises(WorkerStoppedError, match=r"\(exit code 3\)"):
        worker.call("run", code="os._exit(3)")


@pytest.mark.skipif(os.name == "nt", reason="Windows ends no process by a signal")
def test_a_crash_names_its_signal(worker):
    with pytest.raises(WorkerStoppedError, match="SIGTERM"):
        worker.call("run", code="os.kill(os.getpid(), 15)")


def test_what_the_worker_started_ends_with_it(worker):
    code = "subprocess.Popen([sys.executable, '-S', '-c', 'import time; time.sleep(1000)']).pid"
    child = psutil.Process(worker.call("run", code=code))
    worker.close()
    for _ in range(600):
        if not psutil.wait_procs([child], timeout=0.1)[1] or child.status() == psutil.STATUS_ZOMBIE:
            return
    pytest.fail("the worker's child is still running")

import json

import nbformat
from nbformat.v4 import new_code_cell, new_notebook

from helpers.cli import main

RIGHT = """
from helpers.course import check
check("chunks_to_documents", lambda doc_ids, k: list(dict.fromkeys(doc_ids))[:k])
"""
IGNORES_INTERRUPTS = """
import signal, time
signal.signal(signal.SIGINT, signal.SIG_IGN)
time.sleep(600)
"""


def write(path, *cells):
    nbformat.write(new_notebook(cells=[new_code_cell(cell) for cell in cells]), path)
    return str(path)


def check(capsys, *args):
    capsys.readouterr()
    code = main(["check", "--json", *args])
    return code, json.loads(capsys.readouterr().out)["notebooks"]


def test_start_check_and_status(tmp_path, capsys):
    mine = tmp_path / "mes leçons"
    assert main(["start", str(mine)]) == 0
    code, (report,) = check(capsys, write(mine / "scratch.ipynb", RIGHT))
    assert (code, report["exercises"][0]["status"]) == (0, "passed")
    assert main(["status", str(mine)]) == 0
    shown = capsys.readouterr().out
    assert "✓ solved  chunks_to_documents" in shown
    assert "Next: chunk_spans in 01_chunking.ipynb" in shown


def test_broken_notebooks_do_not_stop_the_rest_of_a_workspace(tmp_path, capsys):
    (tmp_path / "01_chunking.ipynb").write_bytes(b"<<<<<<< merge conflict")
    write(tmp_path / "02_embedding.ipynb", "import os; os._exit(1)")
    write(tmp_path / "04_evaluation.ipynb", "1 / 0", RIGHT)
    before = (tmp_path / "04_evaluation.ipynb").read_bytes()
    code, (unreadable, dead, raising) = check(capsys, str(tmp_path))
    assert code == 1
    assert "not a readable notebook" in unreadable["errors"][0]
    assert "cell 1 (`import os; os._exit(1)`): the kernel died" in dead["errors"][0]
    assert "ZeroDivisionError" in raising["errors"][0]
    statuses = {exercise["id"]: exercise["status"] for exercise in raising["exercises"]}
    assert (statuses["chunks_to_documents"], statuses["ndcg"]) == ("passed", "failed")
    assert (tmp_path / "04_evaluation.ipynb").read_bytes() == before


def test_a_hanging_cell_is_interrupted_and_a_deaf_one_is_ended(tmp_path, capsys):
    path = write(tmp_path / "hangs.ipynb", "while True: pass", "1 / 0", IGNORES_INTERRUPTS)
    code, (report,) = check(capsys, path, "--timeout", "3")
    assert code == 1
    assert "cell 1 (`while True: pass`): timed out" in report["errors"][0]
    assert "cell 2 (`1 / 0`): raised ZeroDivisionError" in report["errors"][1]
    assert "cell 3 (`import signal, time`): it ran past 3 s and could not" in report["errors"][2]


def test_a_notebook_that_checks_nothing_does_not_pass(tmp_path, capsys):
    assert check(capsys, write(tmp_path / "empty.ipynb"))[0] == 1


def test_bad_input_gets_one_line(tmp_path, capsys):
    (tmp_path / "file").touch()
    for args in (
        ["status", tmp_path],
        ["start", tmp_path / "file"],
        ["check", tmp_path],
        ["check", tmp_path / "misspelt.ipynb"],
    ):
        assert main([str(arg) for arg in args]) == 2
        assert len(capsys.readouterr().err.splitlines()) == 1

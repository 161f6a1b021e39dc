"""The installed product, away from the checkout, in an awkward folder and an ASCII locale."""

import json
import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.full


def pip(*args):
    subprocess.run([sys.executable, "-m", "pip", "--quiet", *map(str, args)], check=True)


@pytest.fixture(params=["wheel", "git"])
def scripts(request, tmp_path):
    """A new environment with the project installed. It borrows this one's dependencies."""
    builder, folder = venv.EnvBuilder(), tmp_path / "mon environnement é"
    builder.create(folder)
    python = Path(builder.ensure_directories(folder).env_exe)
    if request.param == "wheel":
        pip("wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
        (source,) = tmp_path.glob("*.whl")
    elif (ROOT / ".git").exists():
        source = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("this copy is not a git checkout")
    pip("--python", python, "install", "--no-deps", source)
    (site,) = folder.rglob("site-packages")
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"), encoding="utf-8")
    return python.parent


def test_start_check_ask_and_papermill(scripts, tmp_path):
    home = tmp_path / "mes leçons"
    (home / "papiers").mkdir(parents=True)
    note = "The café opens at seven.\n\nDeliveries arrive on Tuesday.\n"
    (home / "papiers" / "café.txt").write_text(note, encoding="utf-8")

    def run(program, *args, locale=None):
        env = os.environ | (locale or {})
        done = subprocess.run([scripts / program, *args], cwd=home, env=env, capture_output=True)
        assert b"Traceback" not in done.stderr, done.stderr.decode()
        return done.returncode, done.stdout.decode()

    ascii_only = {"LC_ALL": "C", "PYTHONIOENCODING": "ascii"}
    assert "site-packages" in run("python", "-c", "import helpers; print(helpers.__file__)")[1]
    assert run("workbook", "start", "cours é", locale=ascii_only)[0] == 0
    code, shown = run("workbook", "check", "cours é/01_chunking.ipynb", locale=ascii_only)
    assert (code, shown.splitlines()[-1]) == (1, "0 of 4 solved, 0 errors")
    code, shown = run("workbook", "ask", "papiers", "When does the café open?", "--json")
    assert (code, json.loads(shown)["citations"][0]["doc_id"]) == (0, "café.txt")
    assert run("python", "-m", "papermill", "cours é/04_evaluation.ipynb", "out.ipynb")[0] == 0
    assert run("workbook", "round", "start", "catalog", "tour é", locale=ascii_only)[0] == 0
    assert (home / "tour é" / "search" / "indexes.py").is_file()

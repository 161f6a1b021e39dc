"""Imports run one way, and the reference stays light."""

import subprocess
import sys

REFERENCE = (
    "answering catalog chunking datasets embedding evaluation faithfulness generation lexical "
    "loading pipeline retrieval scaling"
)
KEPT_OUT = {"helpers.course", "helpers.cli", "IPython", "matplotlib", "onnxruntime", "torch"}


def test_the_reference_imports_no_course_code_and_no_model_library():
    imports = "; ".join(f"import helpers.{name}" for name in REFERENCE.split())
    code = f"import sys; {imports}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "helpers.retrieval" in loaded
    assert not KEPT_OUT & set(loaded)

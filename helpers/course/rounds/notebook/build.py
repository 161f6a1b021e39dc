"""Write the nearly empty notebook that a round starts with."""

import json
from typing import Any

from helpers.course.exercise import worked_records
from helpers.course.rounds.plan import TEMPLATES, load_plan

_INPUTS = {"retrieval": "docs_df, queries_df, embed_texts", "rag": "docs, embed, generate"}
_ASK = '# Put a question in your own words: ask_interviewer("...")\nask_interviewer()'
_WITH_EXAMPLES = ("embed_documents", "retrieve_top_k", "evaluate_retrieval")


def inputs_line(name: str) -> str:
    return f"{_INPUTS[name]} = {name}_inputs(EMBEDDER)"


def notebook_files(name: str, embedder: str | None) -> dict[str, str]:
    choice = '# "minilm", or "lsa", which needs no download. None reads $EMBEDDER, else "minilm".'
    brief = (TEMPLATES / f"{name}.md").read_text(encoding="utf-8").strip()
    imports = (
        "import numpy as np\nimport pandas as pd\n\n"
        f"from helpers.course.rounds import ask_interviewer, {name}_inputs"
    )
    cells = [
        {"id": "brief", "cell_type": "markdown", "metadata": {}, "source": brief},
        _code("parameters", f"{choice}\nEMBEDDER = {embedder!r}", tags=["parameters"]),
        _code("inputs", f"{imports}\n\n{inputs_line(name)}"),
        _code("examples", _examples()) if name == "retrieval" else _code("ask", _ASK),
        _code("yours", ""),
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = {
        "cells": cells,
        "metadata": {"kernelspec": kernel},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return {load_plan(name).work_file: json.dumps(notebook, indent=1) + "\n"}


def _code(cell_id: str, source: str, **metadata: Any) -> dict[str, Any]:
    unrun: dict[str, Any] = {"cell_type": "code", "execution_count": None, "outputs": []}
    return {"id": cell_id, **unrun, "metadata": metadata, "source": source}


def _examples() -> str:
    lines = [
        "# The worked examples: for each function, (arguments, expected result).",
        "examples = {",
    ]
    for function in _WITH_EXAMPLES:
        lines.append(f"    {function!r}: [")
        for record in worked_records(function):
            lines.append(f"        ({tuple(record['args'].values())!r},")
            lines.append(f"         {record['expected']!r}),  # {record['name']}")
        lines.append("    ],")
    return "\n".join([*lines, "}"])

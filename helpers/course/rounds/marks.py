"""The marks of a strong answer: checked where a program can tell, else left as a self-review."""

import ast
from contextlib import suppress
from dataclasses import dataclass

from helpers.course.rounds.catalog.shop import learner_files
from helpers.course.rounds.history import stage_histories
from helpers.course.rounds.notebook.judge import read_cells
from helpers.course.rounds.plan import load_plan
from helpers.course.rounds.state import Kind, RoundState

LONGEST_FUNCTION = 30
_GROWING = {"concat", "vstack", "hstack", "concatenate"}


@dataclass(frozen=True)
class Mark:
    name: str
    met: bool | None  # None: only the learner can say
    evidence: str


def strong_answer_marks(state: RoundState) -> list[Mark]:
    code = _learner_code(state)
    cost = f"Could you say it aloud? {load_plan(state.name).cost}"
    return [
        _confirms(state),
        _idiomatic(state, code),
        _survives(state),
        Mark("Says how cost grows with the data", None, cost),
        _checks_results(state, code),
        _small_functions(code),
    ]


def _confirms(state: RoundState) -> Mark:
    name = "Confirms data and output first"
    kinds = [event.kind for event in state.events]
    before = kinds[: kinds.index(Kind.SUBMITTED)] if Kind.SUBMITTED in kinds else kinds
    asked = before.count(Kind.ASKED)
    if asked or state.name == "rag":
        return Mark(name, asked > 0, f"Clarifying questions before the first submission: {asked}.")
    return Mark(name, None, "Did you look at the data and restate the output before you typed?")


def _idiomatic(state: RoundState, code: ast.Module) -> Mark:
    if state.name == "catalog":
        evidence = "Did Counter, set, bisect and heapq do the work that they are made for?"
        return Mark("Uses the standard library idiomatically", None, evidence)
    name = "Uses idiomatic pandas and NumPy"
    loops = [node for node in ast.walk(code) if isinstance(node, ast.For | ast.While)]
    if "iterrows" in _called(code):
        return Mark(name, False, "It walks a table with iterrows, which builds a Series a row.")
    if any(_regrows(node) for loop in loops for node in ast.walk(loop)):
        return Mark(name, False, "A loop copies a growing table or array each time round.")
    if stage_histories(state)[1].status != "passed":
        return Mark(name, None, "Is the scoring one matrix product, with no loop over documents?")
    return Mark(name, True, "No iterrows, nothing regrown in a loop, and the ranking passed.")


def _survives(state: RoundState) -> Mark:
    # The shop's later stages are about speed.
    histories = stage_histories(state)[: 1 if state.name == "catalog" else None]
    passed = sum(history.status == "passed" for history in histories)
    evidence = f"Stages with hidden edge cases that pass: {passed} of {len(histories)}."
    return Mark("Survives the edge cases", passed == len(histories), evidence)


def _checks_results(state: RoundState, code: ast.Module) -> Mark:
    name = "Checks its retrieval"
    if state.name == "retrieval":
        if "evaluate_retrieval" in _called(code) and "relevant_doc_ids" in ast.dump(code):
            return Mark(name, True, "The notebook calls evaluate_retrieval and reads the labels.")
        return Mark(name, False, "The notebook never scores its ranking against the labels.")
    if state.name == "rag":
        return Mark(name, None, "Did you read the retrieved chunks for a few real questions?")
    return Mark(name, None, "Did you compare your results with the scan's on data of your own?")


def _small_functions(code: ast.Module) -> Mark:
    name = "Is made of small functions"
    lengths = {
        node.name: _body_lines(node) for node in ast.walk(code) if isinstance(node, ast.FunctionDef)
    }
    if not lengths:
        return Mark(name, False, "No function was found.")
    longest = max(lengths, key=lengths.__getitem__)
    lines = lengths[longest]
    evidence = f"The longest is {longest}, with {lines} lines; the mark allows {LONGEST_FUNCTION}."
    return Mark(name, lines <= LONGEST_FUNCTION, evidence)


def _body_lines(function: ast.FunctionDef) -> int:
    body = function.body[1:] if ast.get_docstring(function) else function.body
    return (function.end_lineno or 0) - body[0].lineno + 1 if body else 0


def _called(code: ast.AST) -> set[str]:
    calls = (node.func for node in ast.walk(code) if isinstance(node, ast.Call))
    return {getattr(function, "attr", getattr(function, "id", "")) for function in calls}


def _regrows(node: ast.AST) -> bool:
    """True of `table = pd.concat([table, row])` and its NumPy cousins."""
    if not isinstance(node, ast.Assign) or not _called(node.value) & _GROWING:
        return False
    read = {name.id for name in ast.walk(node.value) if isinstance(name, ast.Name)}
    return any(isinstance(target, ast.Name) and target.id in read for target in node.targets)


def _learner_code(state: RoundState) -> ast.Module:
    """All of the learner's code that parses, as it is now."""
    sources: list[str | bytes] = []
    if state.name == "catalog":
        sources += learner_files(state.folder).values()
    else:
        with suppress(ValueError, OSError):
            for cell in read_cells(state):
                lines = cell.split("\n")
                sources.append("\n".join(x for x in lines if not x.startswith(("%", "!"))))
    body: list[ast.stmt] = []
    for source in sources:
        with suppress(SyntaxError, ValueError, RecursionError):
            body += ast.parse(source).body
    return ast.Module(body, [])

"""What the judges of all rounds share: their limits, and the outcome of one test."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from helpers.course.rounds.plan import Stage

# Set in the environment of a notebook that is being graded.
GRADING_VARIABLE = "WORKBOOK_ROUND_GRADING"


@dataclass(frozen=True)
class Limits:
    """The defaults are the interview's. The course's own tests shrink them."""

    test_seconds: float = 10
    cell_seconds: float = 30
    memory_bytes: int = 2 * 1024**3
    # The size of the budgets' data, as a share of the real one.
    scale: float = 1.0
    # A Python file whose `clock()` measures the budgets in place of CPU time.
    clock_file: Path | None = None


@dataclass(frozen=True)
class Check:
    name: str
    passed: bool
    message: str = ""
    mistake: str | None = None


Judge = Callable[[Stage], Iterator[Check]]

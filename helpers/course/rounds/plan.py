"""What a round consists of. The words live in `templates/NAME.toml`."""

import tomllib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

TEMPLATES = Path(__file__).resolve().parent / "templates"


@dataclass(frozen=True)
class Stage:
    id: str
    title: str
    task: str
    lesson: str
    hints: list[str]
    question: str
    model_answer: str
    exercises: list[str] = field(default_factory=list)  # the functions that a notebook must define


@dataclass(frozen=True)
class Clarification:
    """A question that the learner may put. `stages` are those whose checks rely on its answer."""

    id: str
    question: str
    answer: str
    keywords: list[str]
    stages: list[str]


@dataclass(frozen=True)
class Plan:
    minutes: int
    work_file: str
    cost: str
    next_lesson: str
    stages: list[Stage]
    clarifications: list[Clarification]

    def title_of(self, stage_id: str) -> str:
        return next((stage.title for stage in self.stages if stage.id == stage_id), stage_id)


@cache
def load_plan(name: str) -> Plan:
    written = tomllib.loads((TEMPLATES / f"{name}.toml").read_text(encoding="utf-8"))
    stages = [Stage(**stage) for stage in written.pop("stage")]
    clarifications = [Clarification(**asked) for asked in written.pop("clarification")]
    return Plan(**written, stages=stages, clarifications=clarifications)

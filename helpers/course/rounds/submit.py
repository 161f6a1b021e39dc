"""Judge the stages in turn, up to the first that fails, and record the attempt."""

import os
from collections.abc import Iterator
from dataclasses import dataclass

from helpers.course.rounds.catalog import judge as catalog
from helpers.course.rounds.catalog.shop import edited_read_only_files
from helpers.course.rounds.checks import GRADING_VARIABLE, Check, Limits
from helpers.course.rounds.notebook import judge as notebook
from helpers.course.rounds.plan import Stage, load_plan
from helpers.course.rounds.state import Event, Kind, RoundState


@dataclass(frozen=True)
class StageResult:
    stage: Stage
    checks: list[Check]  # none while the stage is locked

    @property
    def failures(self) -> list[Check]:
        return [check for check in self.checks if not check.passed]

    @property
    def passed(self) -> bool:
        return bool(self.checks) and not self.failures

    @property
    def measured(self) -> str:
        return "; ".join(check.message for check in self.checks if check.passed and check.message)


def submit_round(state: RoundState, limits: Limits) -> Iterator[StageResult]:
    """Each stage's result as it comes. Passed stages run again, in case a change broke one."""
    if os.environ.get(GRADING_VARIABLE):
        raise RuntimeError("a notebook cannot submit itself while it is being graded")
    submitted = Event(Kind.SUBMITTED)
    at, locked = submitted.at, False
    events = [
        submitted,
        *(Event(Kind.EDITED, name, at=at) for name in edited_read_only_files(state)),
    ]
    with (catalog if state.name == "catalog" else notebook).judge(state, limits) as judge:
        for stage in load_plan(state.name).stages:
            result = StageResult(stage, [] if locked else list(judge(stage)))
            if not locked:
                # Saved stage by stage, so that an interruption keeps what has passed.
                state.record(*events, *_events(result, at))
                events, locked = [], not result.passed
            yield result


def _events(result: StageResult, at: float) -> list[Event]:
    stage = result.stage.id
    if result.passed:
        return [Event(Kind.PASSED, stage, result.measured, at)]
    mistakes = dict.fromkeys(check.mistake for check in result.failures if check.mistake)
    return [
        Event(Kind.FAILED, stage, result.failures[0].name, at),
        *(Event(Kind.MISTAKE, stage, mistake, at) for mistake in mistakes),
    ]

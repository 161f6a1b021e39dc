"""What a round's log adds up to."""

from dataclasses import dataclass
from typing import Literal

from helpers.course.rounds import state as states
from helpers.course.rounds.plan import Stage, load_plan
from helpers.course.rounds.state import Kind, RoundState


@dataclass(frozen=True)
class StageHistory:
    stage: Stage
    status: Literal["passed", "failing", "open", "locked"]  # as of the latest submission
    seconds: float | None  # from its unlocking to its first pass, or to the end of the round
    attempts: int
    failures: int
    hints: int
    note: str


def stage_histories(state: RoundState) -> list[StageHistory]:
    histories = []
    unlocked_at: float | None = state.started
    reachable = True
    for number, stage in enumerate(load_plan(state.name).stages):
        passes, failures = state.of(Kind.PASSED, stage.id), state.of(Kind.FAILED, stage.id)
        runs = [event for event in state.events if event in passes or event in failures]
        if number and _failed_untried(state, stage):
            failures = failures[1:]
        passed_at = passes[0].at if passes else None
        seconds = None if unlocked_at is None else (passed_at or end_time(state)) - unlocked_at
        status: Literal["passed", "failing", "open", "locked"] = "open" if reachable else "locked"
        if reachable and runs:
            status = "passed" if runs[-1].kind == Kind.PASSED else "failing"
        histories.append(
            StageHistory(
                stage,
                status,
                seconds=None if seconds is None else max(seconds, 0),
                attempts=len(failures) + bool(passes),
                failures=len(failures),
                hints=len(state.of(Kind.HINT, stage.id)),
                note=runs[-1].text if reachable and runs else "",
            )
        )
        unlocked_at, reachable = passed_at, status == "passed"
    return histories


def _failed_untried(state: RoundState, stage: Stage) -> bool:
    """Whether the stage's first run was a failure that shows no attempt at it.

    The submission that unlocks a stage runs it too, usually before the learner has begun on it.
    """
    judged = (Kind.PASSED, Kind.FAILED, Kind.MISTAKE)
    kinds = [e.kind for e in state.events if e.kind in judged and e.subject == stage.id]
    return kinds[:1] == [Kind.FAILED] and Kind.MISTAKE not in kinds[:2]


def current_stage(state: RoundState) -> Stage | None:
    """The first stage that is not green."""
    return next((h.stage for h in stage_histories(state) if h.status != "passed"), None)


def end_time(state: RoundState) -> float:
    """When all stages first passed, or the learner gave up by answering; until then, now."""
    if finishes := state.of(Kind.PASSED, load_plan(state.name).stages[-1].id):
        return finishes[0].at
    latest = max((event.at for event in state.of(Kind.SUBMITTED)), default=state.started)
    return next((e.at for e in state.of(Kind.ANSWER) if e.at >= latest), states.clock())


def is_over(state: RoundState) -> bool:
    """Whether the learner has answered the closing question, or once had every stage green."""
    last = load_plan(state.name).stages[-1]
    return bool(state.of(Kind.ANSWER) or state.of(Kind.PASSED, last.id))


def seconds_over(state: RoundState) -> float:
    """Negative while time is left."""
    return max(end_time(state) - state.started, 0) - 60 * state.minutes


def time_summary(state: RoundState) -> str:
    over = seconds_over(state)
    used = f"{duration(over + 60 * state.minutes)} used of {state.minutes:g} min"
    if over > 0:
        return f"{used}: {duration(over)} over, which is recorded and not punished"
    return f"{used}: {duration(-over)} left"


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest:02} s" if minutes else f"{rest} s"


def accepted_unread(state: RoundState) -> list[str]:
    """The patches that were accepted before their diff had been shown."""
    read, unread = set(), []
    for event in state.events:
        if event.kind == Kind.READ:
            read.add(event.subject)
        elif event.kind == Kind.ACCEPTED and event.subject not in read:
            unread.append(event.subject)
    return unread

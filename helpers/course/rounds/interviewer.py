"""Prepared answers to clarifying questions, and hints in words."""

import os
import re

from helpers.course.rounds.checks import GRADING_VARIABLE
from helpers.course.rounds.history import current_stage
from helpers.course.rounds.plan import Clarification, load_plan
from helpers.course.rounds.state import Event, Kind, RoundState

# A question in the learner's own words may touch on several prepared ones.
_MOST_ANSWERS = 2


def clarify(state: RoundState, question: str | int | None = None) -> str:
    """Answer a question, given by its number or in words. Without one, list them."""
    prepared = load_plan(state.name).clarifications
    matches = _matches(prepared, str(question).strip()) if question is not None else []
    if not matches:
        asked = {event.subject for event in state.of(Kind.ASKED)}
        lines = [
            f"{number:>3}. {each.question}{' (asked)' if each.id in asked else ''}"
            for number, each in enumerate(prepared, start=1)
        ]
        opening = "" if question is None else "I have no answer to that. "
        opening += "My answers are prepared. Ask in your own words, or by number:"
        return "\n".join([opening, *lines])
    new = [Event(Kind.ASKED, each.id) for each in matches if not state.of(Kind.ASKED, each.id)]
    if new and not os.environ.get(GRADING_VARIABLE):
        state.record(*new)
    return "\n\n".join(f"Q: {each.question}\nA: {each.answer}" for each in matches)


def unasked(state: RoundState, stage: str) -> list[tuple[int, Clarification]]:
    """The numbered questions whose answers this stage's checks rely on, and which were not put."""
    return [
        (number, each)
        for number, each in enumerate(load_plan(state.name).clarifications, start=1)
        if stage in each.stages and not state.of(Kind.ASKED, each.id)
    ]


def hint(state: RoundState) -> str:
    """The hints so far for the current stage, and one more."""
    if state.assistant != "hints":
        raise ValueError(
            f"this round's assistant is {state.assistant!r}; for hints, start a round in another "
            "folder with --assistant hints"
        )
    stage = current_stage(state)
    if stage is None:
        return "Every stage is green: there is nothing left to hint at."
    given = len(state.of(Kind.HINT, stage.id))
    if given < len(stage.hints):
        state.record(Event(Kind.HINT, stage.id, stage.hints[given]))
    lines = [
        f"Hint {number} of {len(stage.hints)}: {text}"
        for number, text in enumerate(stage.hints[: given + 1], start=1)
    ]
    if given >= len(stage.hints):
        lines.append(f"There are no more. Lesson {stage.lesson} goes through it step by step.")
    return "\n".join([stage.title, *lines])


def _matches(prepared: list[Clarification], question: str) -> list[Clarification]:
    for number, each in enumerate(prepared, start=1):
        if question.casefold() in (str(number), each.question.casefold()):
            return [each]
    text = " ".join(["", *re.findall(r"[^\W_]+", question.casefold()), ""])
    scores = [sum(f" {keyword}" in text for keyword in each.keywords) for each in prepared]
    best = max(*scores, 1)
    return [each for each, n in zip(prepared, scores, strict=True) if n == best][:_MOST_ANSWERS]

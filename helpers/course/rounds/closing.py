"""The one question at the end, chosen from what happened in the round."""

from collections.abc import Iterator

from helpers.course.rounds import history
from helpers.course.rounds.catalog.patches import all_patches
from helpers.course.rounds.interviewer import unasked
from helpers.course.rounds.plan import load_plan
from helpers.course.rounds.state import Event, Kind, RoundState

MOST_ANSWER_CHARACTERS = 10_000


def closing_question(state: RoundState) -> Event:
    """The question (`subject`) and its model answer (`text`). Answering it fixes it for good."""
    shown = state.of(Kind.QUESTION)
    if not (shown and state.of(Kind.ANSWER)):
        question, model_answer = next(_candidates(state))
        if not shown or shown[-1].subject != question:
            state.record(Event(Kind.QUESTION, question, model_answer))
    return state.of(Kind.QUESTION)[-1]


def answer_closing_question(state: RoundState, answer: str) -> Event:
    """Record the answer to the question that was last shown, and return that question."""
    if not 0 < len(answer.strip()) <= MOST_ANSWER_CHARACTERS:
        raise ValueError(
            f"the answer has {len(answer.strip()):,} characters; "
            f"give from 1 to {MOST_ANSWER_CHARACTERS:,}"
        )
    question = (state.of(Kind.QUESTION) or [closing_question(state)])[-1]
    state.record(Event(Kind.ANSWER, question.subject, answer.strip()))
    return question


def _candidates(state: RoundState) -> Iterator[tuple[str, str]]:
    """Questions with their model answers, the most telling first."""
    yield from _about_patches(state)
    histories = history.stage_histories(state)
    for mistake in reversed(state.of(Kind.MISTAKE)):
        title = load_plan(state.name).title_of(mistake.subject)
        yield (
            f"One of your attempts at “{title}” was diagnosed: “{mistake.text}” What led you to "
            "write it that way, and which test of your own would have caught it?",
            "I say which rule I had assumed away, then give the smallest input on which the wrong "
            "and the right code differ: two or three items that I can work out on paper. That "
            "input stays as a test. Before submitting I try the usual suspects: nothing at all, "
            "one item, a tie, a repeat, and a value exactly on the boundary.",
        )
    for each in histories:
        for _, skipped in unasked(state, each.stage.id) if each.failures else []:
            yield (
                f"“{each.stage.title}” failed, and you never asked: “{skipped.question}” "
                "What did you assume instead, and why?",
                "I name each assumption that shapes the output and have it confirmed before I "
                f"code, because a question costs less than a rewrite. Here: {skipped.answer}",
            )
    reached = [each for each in histories if each.seconds is not None]
    hardest = max(reached, key=lambda each: (each.failures + each.hints, each.seconds))
    spent = history.duration(hardest.seconds or 0)
    opening = f"You spent {spent} on" if history.current_stage(state) is None else "Think back to"
    if hardest.failures or hardest.hints:
        opening = "You had the most trouble with"
    yield f"{opening} “{hardest.stage.title}”. {hardest.stage.question}", hardest.stage.model_answer


def _about_patches(state: RoundState) -> Iterator[tuple[str, str]]:
    patches = {patch.id: patch for patch in all_patches()}
    habit = (
        "I read every line that a diff removes and ask which rule it was keeping, then I try the "
        "smallest input that tests that rule. Green tests cover only what someone thought to test."
    )
    for unread in history.accepted_unread(state):
        if patch := patches.get(unread):
            yield (
                f"You accepted “{patch.request}” without reading the diff. What does it change, "
                "and how would you convince a reviewer that the results are the same?",
                f"{patch.review} {habit}",
            )
    decisions = [
        (event.kind, patches[event.subject])
        for event in reversed(state.events)
        if event.kind in (Kind.ACCEPTED, Kind.REJECTED) and event.subject in patches
    ]
    if history.current_stage(state) is None:  # any sooner, the choice would give a verdict away
        decisions.sort(key=lambda pair: (pair[0] == Kind.ACCEPTED) == pair[1].right)
    for kind, patch in decisions:
        yield (
            f"You {kind.value} “{patch.request}”. What in the diff decided it, and what did you "
            "check before you decided?",
            f"{patch.review} {habit}",
        )

"""Name the known mistake whose results match a wrong answer's."""

import functools
from contextlib import suppress

from helpers.course.compare import difference
from helpers.course.exercise import Exercise, Mistake
from helpers.course.trials import Trial, all_cases, try_cases


def recognise(
    exercise: Exercise, trials: list[Trial], seed: int
) -> tuple[Mistake | None, list[Trial]]:
    """The mistake that best explains the failures, and the failures that it explains.

    A mistake is named only where the cases that speak for it outnumber those against it:
    a wrong diagnosis is worse than none.
    """
    failures = [trial for trial in trials if trial.problem]
    passes_some = len(failures) < len(trials)
    best, explained, best_margin = None, failures, 0.0
    for mistake in exercise.mistakes:
        alike, against = [], 0.0
        for mine, theirs in zip(trials, mistake_trials(exercise, mistake, seed), strict=False):
            if mine.problem and theirs.problem and _alike(exercise, mine, theirs, passes_some):
                alike.append(mine)
            elif mine.problem and _shows_symptom(mistake, mine):
                alike.append(mine)
                against += 0.01  # an exact match with another mistake wins
            elif mine.problem or (theirs.problem and not mistake.symptom):
                against += 1
        if len(alike) - against > best_margin:
            best, explained, best_margin = mistake, alike, len(alike) - against
    return best, explained


@functools.lru_cache(maxsize=512)
def mistake_trials(exercise: Exercise, mistake: Mistake, seed: int) -> list[Trial]:
    return try_cases(exercise, mistake.answer, all_cases(exercise, seed))


def _alike(exercise: Exercise, mine: Trial, theirs: Trial, passes_some: bool) -> bool:
    got, known = mine.outcome, theirs.outcome
    if got.error is not None or known.error is not None:
        # A typo raises on every case, and may share its type with a known mistake by chance.
        same_type = type(got.error) is type(known.error)
        return same_type and (passes_some or mine.problem == theirs.problem)
    if exercise.by_properties:
        return mine.problem == theirs.problem
    same_change = got.changed_argument == known.changed_argument
    return same_change and difference(got.value, known.value) is None


def _shows_symptom(mistake: Mistake, trial: Trial) -> bool:
    if mistake.symptom and trial.outcome.error is None:
        with suppress(Exception):  # a result of another shape does not show the symptom
            return mistake.symptom(trial.outcome.value, trial.case.expected, trial.case.args)
    return False

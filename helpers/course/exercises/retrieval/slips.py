"""The ways in which scoring and ordering go wrong, shared by this lesson's known mistakes."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from helpers.course.exercise import Arguments, Function, Mistake
from helpers.course.exercises.retrieval.judging import cosines


def dot_products(queries: np.ndarray, docs: np.ndarray) -> np.ndarray:
    return queries @ docs.T


def unguarded_cosines(queries: np.ndarray, docs: np.ndarray) -> np.ndarray:
    lengths = np.outer(np.linalg.norm(queries, axis=1), np.linalg.norm(docs, axis=1))
    with np.errstate(invalid="ignore"):
        return queries @ docs.T / lengths


def looped_cosines(queries: np.ndarray, docs: np.ndarray) -> np.ndarray:
    scores = np.zeros((len(queries), len(docs)))
    for row, query in enumerate(queries):
        for column, doc in enumerate(docs):
            scores[row, column] = query @ doc / (np.sqrt((query @ query) * (doc @ doc)) or 1)
    return scores


def best_first(scores: np.ndarray) -> np.ndarray:
    return np.argsort(-scores, axis=1, kind="stable")


SCORING = {
    dot_products: "These are dot products, so a long vector beats one that points the right way. "
    "Divide by both vectors' lengths.",
    unguarded_cosines: "A zero vector has length 0, and 0 / 0 is NaN, which sorts last. It should "
    "score 0: divide only where the length is above 0.",
    looped_cosines: "Python visits each document, in a loop or a comprehension. `queries @ docs.T` "
    "gives every dot product at once, and only the winners' ids need looking up.",
}

NO_LOOP = "Let NumPy do the work: the lines that you run must not grow with the documents."


def scoring_mistakes(answer: Function) -> list[Mistake]:
    """`answer` with each wrong `score` in place of the right one."""

    # Lines are counted in an answer's own file, so the answer is made here, beside the loop.
    def scoring_with(score: Function) -> Function:
        return lambda *args: answer(*args, score=score)

    return [Mistake(scoring_with(score), said) for score, said in SCORING.items()]


def ordering_mistakes(
    answer: Function, only_ties_wrong: Callable[[Any, Any, Arguments], bool]
) -> list[Mistake]:
    """`answer` with each wrong `order` in place of the right one."""
    return [
        Mistake(
            partial(answer, order=lambda scores: np.argsort(-scores, axis=1)),
            "Equal scores are out of order. `argsort` and `sort_values` may shuffle ties unless "
            'you pass `kind="stable"`, and `argpartition` keeps any of those that tie at the cut.',
            symptom=only_ties_wrong,
        ),
        Mistake(
            partial(answer, order=lambda scores: best_first(-scores)[:, ::-1]),
            "Ties come out backwards. Reversing an ascending sort also reverses equal scores. "
            'Sort the negated scores instead, with `kind="stable"`.',
            symptom=only_ties_wrong,
        ),
        Mistake(
            partial(answer, order=lambda scores: best_first(-scores)),
            "The worst come first. Sorting is ascending unless you say otherwise: negate the "
            "scores.",
        ),
    ]


def ranked(
    queries: Any, docs: Any, k: int, score: Function = cosines, order: Function = best_first
) -> tuple[np.ndarray, np.ndarray]:
    """A plain search, with a part to swap: each query's top rows and their scores."""
    if len(queries) and len(docs):
        scores = score(np.asarray(queries, dtype=float), np.asarray(docs, dtype=float))
    else:
        scores = np.zeros((len(queries), len(docs)))
    rows = order(scores)[:, :k]
    return rows, np.take_along_axis(scores, rows, axis=1)

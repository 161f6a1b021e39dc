"""Choosing by the cosines between candidates: dropping near-duplicates, and MMR."""

from collections.abc import Callable
from functools import partial

import numpy as np

from helpers.course.exercise import Arguments, Case, Exercise, Mistake
from helpers.retrieval import diversity


def _cosines(rng: np.random.Generator, count: int) -> np.ndarray:
    vectors = rng.normal(0.4, 1, size=(count, 3))
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return (units @ units.T).round(2)


def _three(first_second: float, first_third: float, second_third: float) -> np.ndarray:
    upper = np.array([[0, first_second, first_third], [0, 0, second_third], [0, 0, 0]])
    return upper + upper.T + np.eye(3)


def _drop_near_duplicates(
    similarity: np.ndarray,
    threshold: float,
    rivals: Callable[[list[int], int], list[int]] = lambda kept, row: kept,
) -> list[int]:
    kept: list[int] = []
    for row in range(len(similarity)):
        if not (similarity[row, rivals(kept, row)] >= threshold).any():
            kept.append(row)
    return kept


def drop_near_duplicates(similarity: np.ndarray, threshold: float) -> list[int]:
    return _drop_near_duplicates(similarity, threshold)


DROP_NEAR_DUPLICATES = Exercise(
    id="drop_near_duplicates",
    reference=drop_near_duplicates,
    cases=[
        Case("the second copies the first", (_three(0.98, 0.3, 0.3), 0.9), [0, 2]),
        Case("the third copies the first", (_three(0.3, 0.98, 0.3), 0.9), [0, 1]),
        Case("a chain of look-alikes", (_three(0.92, 0.7, 0.92), 0.9), [0, 2]),
        Case("exactly at the threshold", (_three(0.75, 0.25, 0.25), 0.75), [0, 2]),
        Case("opposites are not copies", (_three(-1, 0, 0), 0.9), [0, 1, 2]),
        Case("all the same", (np.ones((4, 4)), 0.9), [0]),
        Case("one candidate", (np.ones((1, 1)), 0.9), [0]),
        Case("no candidates", (np.empty((0, 0)), 0.9), []),
    ],
    generate=lambda rng: (
        _cosines(rng, int(rng.integers(2, 9))),
        rng.integers(30, 95) / 100 + 0.005,
    ),
    hints=[
        "Go down the list once. When you reach a candidate, which others can rule it out?",
        "Keep a list of the positions accepted so far. `similarity[row, kept]` gives a candidate's "
        "cosines with exactly those.",
        "Accept `row` when `(similarity[row, kept] < threshold).all()`. That is true of an empty "
        "selection, so the first candidate needs no special case.",
    ],
    mistakes=[
        Mistake(
            partial(_drop_near_duplicates, rivals=lambda kept, row: list(range(row))),
            "A candidate that was dropped still rules others out. Compare only with those kept.",
        ),
        Mistake(
            partial(_drop_near_duplicates, rivals=lambda kept, row: kept[-1:]),
            "Only the last one kept is compared. A copy need not come straight after its original.",
        ),
        Mistake(
            lambda similarity, threshold: drop_near_duplicates(similarity, threshold + 1e-9),
            "A cosine equal to the threshold counts as a duplicate.",
        ),
    ],
)


def _mmr_select(
    relevance: np.ndarray,
    similarity: np.ndarray,
    k: int,
    weight: float,
    redundancy: Callable[[np.ndarray], np.ndarray] = lambda cosines: cosines.max(axis=1),
    first: Callable[[np.ndarray, float], np.ndarray] = lambda relevance, weight: relevance,
) -> list[int]:
    picked: list[int] = []
    value = first(relevance, weight)
    for _ in range(min(k, len(relevance))):
        picked.append(int(np.argmax(value)))
        value = weight * relevance - (1 - weight) * redundancy(similarity[:, picked])
        value[picked] = -np.inf
    return picked


def mmr_select(relevance: np.ndarray, similarity: np.ndarray, k: int, weight: float) -> list[int]:
    return _mmr_select(relevance, similarity, k, weight)


def _random_mmr(rng: np.random.Generator) -> Arguments:
    count = int(rng.integers(2, 9))
    # Distinct last digits keep every choice clear of ties that only rounding would decide.
    relevance = rng.integers(-20, 95, count) / 100 + rng.permutation(count) / 10_000
    weight = float(rng.choice([0.25, 0.5, 0.75]))
    return relevance, _cosines(rng, count), int(rng.integers(1, count + 2)), weight


_RELEVANCE = np.array([0.9, 0.8, 0.6])

MMR_SELECT = Exercise(
    id="mmr_select",
    reference=mmr_select,
    cases=[
        Case("a copy waits its turn", (_RELEVANCE, _three(0.9, 0.1, 0.2), 3, 0.5), [0, 2, 1]),
        Case("weight 1 is plain top k", (_RELEVANCE, _three(0.9, 0.1, 0.2), 2, 1.0), [0, 1]),
        Case("weight 0", (np.array([0.1, 0.2, 0.9]), _three(0.5, 0.7, 0.1), 2, 0.0), [2, 1]),
        Case("negative cosines", (_RELEVANCE, _three(-0.1, -0.8, 0), 2, 0.5), [0, 2]),
        Case("equal values", (np.full(3, 0.5), np.eye(3), 3, 0.5), [0, 1, 2]),
        Case("k above the count", (_RELEVANCE, np.eye(3), 5, 0.75), [0, 1, 2]),
        Case("k is 0", (_RELEVANCE, np.eye(3), 0, 0.5), []),
        Case("no candidates", (np.empty(0), np.empty((0, 0)), 2, 0.5), []),
    ],
    generate=_random_mmr,
    hints=[
        "Each pick changes the value of every candidate that is left, so no single sort will do. "
        "Loop once for each pick.",
        "`similarity[:, picked]` has a row for each candidate and a column for each pick so far. "
        "A candidate's redundancy is the largest number in its row.",
        "Start with `value = relevance`. In each round append `np.argmax(value)`, compute `value` "
        "afresh from the formula, and set `value[picked] = -np.inf` so that none is picked twice.",
    ],
    mistakes=[
        Mistake(
            partial(_mmr_select, redundancy=lambda cosines: cosines.mean(axis=1)),
            "Redundancy is the mean cosine with the picks. Take the highest: one copy is enough "
            "to make a candidate useless.",
        ),
        Mistake(
            partial(_mmr_select, redundancy=lambda cosines: cosines[:, -1]),
            "Only the latest pick is compared. Take the highest cosine over all the picks.",
        ),
        Mistake(
            lambda relevance, similarity, k, weight: mmr_select(
                relevance, similarity, k, 1 - weight
            ),
            "The weights are swapped. `weight` goes with relevance, not with redundancy.",
        ),
        Mistake(
            partial(_mmr_select, redundancy=lambda cosines: cosines.max(axis=1, initial=0)),
            "Redundancy never falls below 0, as when a running maximum starts from zeros. "
            "A cosine can be negative.",
        ),
        Mistake(
            partial(_mmr_select, redundancy=lambda cosines: cosines.sum(axis=1)),
            "The cosines with the picks are added up, so the penalty grows with every pick. Take "
            "the highest.",
        ),
        Mistake(
            partial(_mmr_select, first=lambda relevance, weight: weight * relevance),
            "With a weight of 0 the formula gives every candidate 0 at first. The first pick goes "
            "by relevance alone.",
        ),
        Mistake(
            partial(_mmr_select, first=lambda relevance, weight: np.zeros(len(relevance))),
            "The first pick is always position 0. `relevance` need not be sorted: take its "
            "highest.",
        ),
    ],
    off_limits=[diversity.maximal_marginal_relevance],
)

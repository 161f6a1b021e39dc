"""The measures that count every find: textbook recall and nDCG."""

from functools import partial
from math import log2

import numpy as np

from helpers.course.exercise import Arguments, Case, Exercise, Mistake
from helpers.course.exercises.evaluation.queries import (
    Ids,
    found_ranks,
    one_query,
    random_ids,
    random_query,
)
from helpers.evaluation import score_queries

TRUE_RECALL = Exercise(
    id="true_recall",
    reference=lambda ranking, relevant, k: one_query("recall", ranking, relevant, k),
    cases=[
        Case("one of two", (["a", "x"], ["a", "b"], 2), 0.5),
        Case("more relevant documents than k", (["a", "b"], ["a", "b", "c"], 1), 1 / 3),
        Case("a repeat earns credit once", (["a", "a"], ["a", "b"], 2), 0.5),
        Case("a repeated label is one document", (["a"], ["a", "a"], 1), 1.0),
        Case("nothing relevant", (["a"], [], 1), 0.0),
    ],
    generate=random_query,
    hints=[
        "Order inside the top `k` doesn't matter, and repeats don't count. Which type is that?",
        "`&` gives what two sets share. Cut the ranking before you make its set.",
        "Divide by the size of the relevant set, after returning 0.0 if it is empty.",
    ],
    mistakes=[
        Mistake(
            lambda *query: len(found_ranks(*query)) / len(set(query[1])) if query[1] else 0.0,
            "A document that is retrieved twice earns credit twice, so recall can pass 1.",
        ),
        Mistake(
            lambda *query: one_query("precision", *query),
            "That is precision: you divide by `k`. Recall divides by the number of relevant "
            "documents.",
        ),
        Mistake(
            lambda *query: float(bool(found_ranks(*query))),
            "That is the hit rate's 0 or 1. Here, one of two relevant documents scores 0.5.",
        ),
        Mistake(
            lambda ranking, relevant, k: len({*ranking[:k]} & {*relevant}) / (len(relevant) or 1),
            "A repeated label is counted twice in the divisor. Count the distinct relevant ids.",
        ),
    ],
    off_limits=[score_queries],
)


def _dcg(gains: list[float], offset: int = 1) -> float:
    return sum(gain / log2(rank + offset) for rank, gain in enumerate(gains, start=1))


def _ndcg(
    ranking: Ids,
    grades: dict[str, int],
    k: int,
    *,
    repeats: bool = False,
    offset: int = 1,
    ideal: str = "top k",
) -> float:
    gains: list[float] = [
        max(grades.get(doc_id, 0), 0) * (repeats or doc_id not in ranking[:n])
        for n, doc_id in enumerate(ranking[:k])
    ]
    best: list[float] = sorted((max(grade, 0) for grade in grades.values()), reverse=True)
    best = {
        "top k": best[:k],
        "all": best,
        "retrieved": sorted(gains, reverse=True),
        "lowest first": best[::-1][:k],
        "as long as the ranking": best[: len(gains)],
    }[ideal]
    return _dcg(gains, offset) / (_dcg(best, offset) or 1)


def _random_graded_query(rng: np.random.Generator) -> Arguments:
    grades = {doc_id: int(rng.integers(4)) for doc_id in random_ids(rng, 5)}
    return random_ids(rng, 6), grades, int(rng.integers(1, 6))


NDCG = Exercise(
    id="ndcg",
    reference=lambda ranking, grades, k: one_query("ndcg", ranking, grades, k),
    cases=[
        Case("the best order", (["a", "b"], {"b": 1, "a": 3}, 2), 1.0),
        Case("the wrong way round", (["b", "a"], {"a": 3, "b": 1}, 2)),
        Case("a relevant document is never retrieved", (["a"], {"a": 1, "b": 2}, 2)),
        Case("more relevant documents than k", (["a", "b"], {"a": 1, "b": 1}, 1), 1.0),
        Case("a repeat earns nothing and takes up a rank", (["a", "a", "b"], {"a": 2, "b": 1}, 3)),
        Case("nothing relevant", (["a"], {"a": 0}, 1), 0.0),
        Case("k is zero", (["a"], {"a": 1}, 0), 0.0),
    ],
    generate=_random_graded_query,
    hints=[
        "You need the same sum twice, so write a small `dcg(gains)` for a list of grades first.",
        "One list holds the grades of `ranking[:k]`, with 0 for unknown and repeated ids. The "
        "other holds the `k` highest of all the grades, whether or not they were retrieved.",
        "For repeats, keep a set of the ids seen so far, or `pop` each grade from a copy of "
        "`grades`. Check the ideal sum before dividing by it.",
    ],
    mistakes=[
        Mistake(
            partial(_ndcg, ideal="retrieved"),
            "The ideal ranking is built from what was retrieved, so a missed document costs "
            "nothing. Build it from all the grades.",
        ),
        Mistake(
            partial(_ndcg, ideal="all"),
            "The ideal ranking isn't cut to `k`, so even a perfect top `k` scores below 1.",
        ),
        Mistake(
            partial(_ndcg, ideal="lowest first"),
            "The ideal ranking starts with the lowest grade. Sort with `reverse=True`.",
        ),
        Mistake(
            partial(_ndcg, ideal="as long as the ranking"),
            "The ideal ranking is cut to the length of yours, which rewards returning too few. "
            "Cut it to `k`.",
        ),
        Mistake(partial(_ndcg, repeats=True), "A repeated id earns its grade again. It earns 0."),
        Mistake(
            partial(_ndcg, offset=2),
            "The discount is off by one. With ranks from 1 it is `log2(rank + 1)`, so that first "
            "place is divided by 1.",
        ),
    ],
    off_limits=[score_queries],
)

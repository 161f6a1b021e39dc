"""The measures that stop at the first find: reciprocal rank, hit rate and MRR."""

from collections.abc import Callable
from functools import partial

import numpy as np

from helpers.course.exercise import Arguments, Case, Exercise, Mistake, worked_cases
from helpers.course.exercises.evaluation.queries import (
    Ids,
    found_ranks,
    random_ids,
    random_query,
)
from helpers.evaluation import evaluate_retrieval, score_queries

Rankings = dict[str, Ids]


def _reciprocal_rank(ranking: Ids, relevant: Ids, k: int) -> float:
    return evaluate_retrieval({"q": ranking}, {"q": relevant}, k)["mrr_at_k"]


_RANK_MISTAKES: dict[Callable[[Ids, Ids, int], float], str] = {
    lambda ranking, relevant, k: _reciprocal_rank(ranking, relevant, len(ranking)): (
        "A relevant document below the top `k` is counted. Cut the ranking first."
    ),
    lambda *query: 1 / (found_ranks(*query)[0] - 1) if found_ranks(*query) else 0.0: (
        "Ranks are counted from 0, so the best result divides by zero. They start at 1."
    ),
    lambda *query: sum(1 / rank for rank in found_ranks(*query)): (
        "Every relevant document adds to the score. Only the first one counts: stop there."
    ),
    lambda *query: 1 / found_ranks(*query)[-1] if found_ranks(*query) else 0.0: (
        "The last relevant document is scored, not the first. Is a `break` or `return` missing?"
    ),
    lambda ranking, relevant, k: _reciprocal_rank(list(dict.fromkeys(ranking)), relevant, k): (
        "Repeats were removed, which moves later documents up. A repeated id still takes up a rank."
    ),
    lambda ranking, relevant, k: next(
        (1 / (ranking.index(doc_id) + 1) for doc_id in relevant if doc_id in ranking[:k]), 0.0
    ): "The first label that was found is scored, not the best-ranked one. Walk down the ranking.",
    lambda ranking, relevant, k: _reciprocal_rank(ranking, relevant, k or len(ranking)): (
        "`k = 0` is treated as no limit. It means that nothing was retrieved."
    ),
}

RECIPROCAL_RANK = Exercise(
    id="reciprocal_rank",
    reference=_reciprocal_rank,
    cases=[
        Case("first place", (["a", "b"], ["a"], 2), 1.0),
        Case("the first of two relevant documents", (["c", "b", "a"], ["a", "b"], 3), 0.5),
        Case("exactly at k", (["a", "b", "c"], ["c"], 3), 1 / 3),
        Case("just below k", (["a", "b", "c"], ["c"], 2), 0.0),
        Case("a repeat takes up a rank", (["a", "a", "b"], ["b"], 3), 1 / 3),
        Case("nothing retrieved", ([], ["a"], 3), 0.0),
        Case("nothing relevant", (["a"], [], 3), 0.0),
        Case("k is zero", (["a"], ["a"], 0), 0.0),
    ],
    generate=random_query,
    hints=[
        "Walk down the ranking as a reader would, and stop at the first relevant document.",
        "`ranking[:k]` cuts it, and `enumerate(..., start=1)` numbers it as people do.",
        "Return from inside the loop on a find. The line after the loop is the miss.",
    ],
    mistakes=[Mistake(*pair) for pair in _RANK_MISTAKES.items()],
    off_limits=[evaluate_retrieval, score_queries],
)


def _means(
    retrieved: Rankings,
    relevant: Rankings,
    k: int,
    *,
    rank_score: Callable[[Ids, Ids, int], float] = _reciprocal_rank,
    hit_score: Callable[[Ids, Ids, int], float] | None = None,
) -> dict[str, float]:
    """A plain answer, with one part swapped in each known mistake."""
    queries = [(ranking, relevant.get(query_id, []), k) for query_id, ranking in retrieved.items()]
    hits = [hit_score(*query) if hit_score else rank_score(*query) > 0 for query in queries]
    count = len(queries) or 1
    total = sum(rank_score(*query) for query in queries)
    return {"recall_at_k": sum(hits) / count, "mrr_at_k": total / count}


def _mean_over_hits(retrieved: Rankings, relevant: Rankings, k: int) -> dict[str, float]:
    means = _means(retrieved, relevant, k)
    return means | {"mrr_at_k": means["mrr_at_k"] / (means["recall_at_k"] or 1)}


def _without_guard(retrieved: Rankings, relevant: Rankings, k: int) -> dict[str, float]:
    count = len(retrieved)
    return {name: mean * count / count for name, mean in _means(retrieved, relevant, k).items()}


def _true_recall(ranking: Ids, relevant: Ids, k: int) -> float:
    return len(set(ranking[:k]) & set(relevant)) / len(set(relevant)) if relevant else 0.0


def _random_run(rng: np.random.Generator) -> Arguments:
    retrieved = {f"q{n}": random_ids(rng, 5) for n in range(rng.integers(1, 5))}
    relevant = {f"q{n}": random_ids(rng, 3) for n in rng.permutation(4) if rng.random() < 0.85}
    return retrieved, relevant, int(rng.integers(6))


EVALUATE_RETRIEVAL = Exercise(
    id="evaluate_retrieval",
    reference=evaluate_retrieval,
    cases=[
        *worked_cases("evaluate_retrieval"),
        Case("one of two relevant documents", ({"q": ["a", "x"]}, {"q": ["a", "b"]}, 2)),
        Case("a query without labels", ({"p": ["a"], "q": ["a"]}, {"p": ["a"]}, 1)),
        Case("labels for a query that was not run", ({"p": ["a"]}, {"q": ["a"], "p": ["a"]}, 1)),
        Case("a repeat takes up a rank", ({"q": ["a", "a", "b"]}, {"q": ["b"]}, 3)),
        Case(
            "one id inside another", ({"p": ["d1"], "q": ["d10"]}, {"p": ["d10"], "q": ["d1"]}, 1)
        ),
        Case("a find past rank 10", ({"q": list("abcdefghijkl")}, {"q": ["l"]}, 20)),
        Case("an empty ranking", ({"q": []}, {"q": ["a"]}, 3)),
    ],
    generate=_random_run,
    hints=[
        "Get one reciprocal rank for each query in `retrieved`. Both figures follow from those.",
        "A query is a hit exactly when its reciprocal rank is above 0.",
        "`relevant.get(query_id, [])` copes with a query without labels. Before you divide, "
        "return early if there are no queries.",
    ],
    mistakes=[
        *(Mistake(partial(_means, rank_score=wrong), why) for wrong, why in _RANK_MISTAKES.items()),
        Mistake(
            partial(_means, hit_score=_true_recall),
            "That is textbook recall, the share of relevant documents found. Here `recall_at_k` "
            "is the share of queries with at least one.",
        ),
        Mistake(
            _mean_over_hits,
            "MRR is averaged over the hits alone. A miss scores 0 and still counts as a query.",
        ),
        Mistake(
            lambda run, relevant, k: _means(run, {q: relevant[q] for q in run}, k),
            "A query that `relevant` lacks raises a KeyError. It should score 0: use `.get`.",
        ),
        Mistake(
            lambda retrieved, relevant, k: _means(
                {q: ranking for q, ranking in retrieved.items() if q in relevant}, relevant, k
            ),
            "Queries that `relevant` lacks are left out, which flatters the result. They score 0.",
        ),
        Mistake(
            lambda retrieved, relevant, k: _means(
                {q: retrieved.get(q, []) for q in relevant}, relevant, k
            ),
            "The mean is over the queries in `relevant`. Loop over those in `retrieved`, and "
            "divide by their number.",
        ),
        Mistake(_without_guard, "With no queries you divide by zero. Both figures are 0.0 then."),
    ],
    off_limits=[score_queries],
)

"""Exercises of lesson 04."""

from collections.abc import Callable
from functools import partial
from math import log2
from typing import Any

import numpy as np

from helpers.course.exercise import Arguments, Case, Exercise, Mistake, Scaling, worked_cases
from helpers.evaluation import chunks_to_documents, evaluate_retrieval, score_queries

Ids = list[str]
Rankings = dict[str, Ids]


def _random_ids(rng: np.random.Generator, most: int) -> Ids:
    return rng.choice(list("abcde"), rng.integers(most + 1)).tolist()


def _random_query(rng: np.random.Generator) -> Arguments:
    return _random_ids(rng, 6), _random_ids(rng, 3), int(rng.integers(7))


def _one_query(metric: str, ranking: Ids, labels: Any, k: int) -> float:
    return float(score_queries({"q": ranking}, {"q": labels}, k)[metric].iloc[0])


def _found_ranks(ranking: Ids, relevant: Ids, k: int) -> list[int]:
    return [rank for rank, doc_id in enumerate(ranking[:k], start=1) if doc_id in relevant]


def _reciprocal_rank(ranking: Ids, relevant: Ids, k: int) -> float:
    return evaluate_retrieval({"q": ranking}, {"q": relevant}, k)["mrr_at_k"]


_RANK_MISTAKES: dict[Callable[[Ids, Ids, int], float], str] = {
    lambda ranking, relevant, k: _reciprocal_rank(ranking, relevant, len(ranking)): (
        "A relevant document below the top `k` is counted. Cut the ranking first."
    ),
    lambda *query: 1 / (_found_ranks(*query)[0] - 1) if _found_ranks(*query) else 0.0: (
        "Ranks are counted from 0, so the best result divides by zero. They start at 1."
    ),
    lambda *query: sum(1 / rank for rank in _found_ranks(*query)): (
        "Every relevant document adds to the score. Only the first one counts: stop there."
    ),
    lambda *query: 1 / _found_ranks(*query)[-1] if _found_ranks(*query) else 0.0: (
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
    generate=_random_query,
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
    retrieved = {f"q{n}": _random_ids(rng, 5) for n in range(rng.integers(1, 5))}
    relevant = {f"q{n}": _random_ids(rng, 3) for n in rng.permutation(4) if rng.random() < 0.85}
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

TRUE_RECALL = Exercise(
    id="true_recall",
    reference=lambda ranking, relevant, k: _one_query("recall", ranking, relevant, k),
    cases=[
        Case("one of two", (["a", "x"], ["a", "b"], 2), 0.5),
        Case("more relevant documents than k", (["a", "b"], ["a", "b", "c"], 1), 1 / 3),
        Case("a repeat earns credit once", (["a", "a"], ["a", "b"], 2), 0.5),
        Case("a repeated label is one document", (["a"], ["a", "a"], 1), 1.0),
        Case("nothing relevant", (["a"], [], 1), 0.0),
    ],
    generate=_random_query,
    hints=[
        "Order inside the top `k` doesn't matter, and repeats don't count. Which type is that?",
        "`&` gives what two sets share. Cut the ranking before you make its set.",
        "Divide by the size of the relevant set, after returning 0.0 if it is empty.",
    ],
    mistakes=[
        Mistake(
            lambda *query: len(_found_ranks(*query)) / len(set(query[1])) if query[1] else 0.0,
            "A document that is retrieved twice earns credit twice, so recall can pass 1.",
        ),
        Mistake(
            lambda *query: _one_query("precision", *query),
            "That is precision: you divide by `k`. Recall divides by the number of relevant "
            "documents.",
        ),
        Mistake(
            lambda *query: float(bool(_found_ranks(*query))),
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
    grades = {doc_id: int(rng.integers(4)) for doc_id in _random_ids(rng, 5)}
    return _random_ids(rng, 6), grades, int(rng.integers(1, 6))


NDCG = Exercise(
    id="ndcg",
    reference=lambda ranking, grades, k: _one_query("ndcg", ranking, grades, k),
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


def _any_order(got: Any, expected: Ids, args: Arguments) -> bool:
    """A set's order changes from run to run, so no one wrong answer can stand for it."""
    return len(got) == len({*got} & {*args[0]}) == len(expected)


CHUNKS_TO_DOCUMENTS = Exercise(
    id="chunks_to_documents",
    reference=chunks_to_documents,
    cases=[
        Case("one document fills the top", (["b", "b", "a", "c"], 2), ["b", "a"]),
        Case("a document comes back later", (["b", "a", "b"], 3), ["b", "a"]),
        Case("k is zero", (["a"], 0), []),
        Case("no chunks", ([], 2), []),
    ],
    generate=lambda rng: (_random_ids(rng, 9), int(rng.integers(6))),
    hints=[
        "There are two steps, dropping repeats and cutting to `k`. Try both orders on the example.",
        "A set forgets the order. A dict's keys are also unique, and stay in the order they came.",
        "Look up `dict.fromkeys`.",
    ],
    mistakes=[
        Mistake(
            lambda doc_ids, k: list(dict.fromkeys(doc_ids[:k])),
            "You cut to `k` chunks first, so a document with many chunks crowds out the others. "
            "Drop the repeats first, and cut after.",
        ),
        Mistake(
            lambda doc_ids, k: sorted(set(doc_ids))[:k],
            "The order is lost, as it is by `set`, `np.unique`, `groupby` or a sort. Keep the "
            "documents in the order in which they first appear.",
            symptom=_any_order,
        ),
        Mistake(
            lambda doc_ids, k: list(dict.fromkeys(doc_ids[::-1]))[::-1][:k],
            "Each document takes the place of its worst chunk. Keep its first appearance.",
        ),
    ],
)


def _middle(means: Any, percent: float = 95) -> tuple[float, float]:
    low, high = np.percentile(means, [50 - percent / 2, 50 + percent / 2])
    return float(low), float(high)


def _paired_bootstrap(a: np.ndarray, b: np.ndarray, draws: np.ndarray) -> tuple[float, float]:
    return _middle((a - b)[draws].mean(axis=1))


def _random_scores(rng: np.random.Generator, resamples: int = 6) -> Arguments:
    count = int(rng.integers(3, 6))
    a, b = rng.choice([0, 0.25, 0.5, 1], (2, count))
    return a, b, rng.integers(count, size=(resamples, count))


PAIRED_BOOTSTRAP = Exercise(
    id="paired_bootstrap",
    reference=_paired_bootstrap,
    cases=[
        Case(
            "two queries, three resamples",
            (np.array([1.0, 0.5]), np.array([0.0, 0.5]), np.array([[0, 0], [0, 1], [1, 1]])),
            (0.025, 0.975),
        ),
        Case(
            "a is better by the same amount on each query",
            (np.array([1.0, 0.5]), np.array([0.75, 0.25]), np.array([[0, 0], [1, 0], [1, 1]])),
            (0.25, 0.25),
        ),
    ],
    generate=_random_scores,
    hints=[
        "Subtract first. From then on there is one array, with a difference for each query.",
        "Indexing that array with `draws` gives a matrix of the same shape as `draws`. Which axis "
        "must go, to leave one mean for each resample?",
        "`np.percentile(means, [...])` takes both percentiles at once, on a scale of 0 to 100.",
    ],
    mistakes=[
        Mistake(
            lambda a, b, draws: _paired_bootstrap(b, a, draws),
            "The sign is flipped. The difference is `a - b`, positive where `a` is better.",
        ),
        Mistake(
            lambda a, b, draws: _middle((a - b)[draws].mean(axis=0)),
            "The mean runs down the columns. A resample is a row of `draws`: use `axis=1`.",
        ),
        Mistake(
            lambda a, b, draws: _middle((a - b)[draws].mean(axis=1), 90),
            "The 5th and 95th percentiles hold 90%. For 95%, leave 2.5% outside at each end.",
        ),
        Mistake(
            lambda a, b, draws: np.percentile((a - b)[draws].mean(axis=1), [0.025, 0.975]),
            "`np.percentile` counts from 0 to 100, so ask for 2.5 and 97.5.",
        ),
        Mistake(
            lambda a, b, draws: _middle((a - b)[draws]),
            "Those are percentiles of single queries. Take each resample's mean first.",
        ),
        Mistake(
            lambda a, b, draws: _middle([(a - b)[row].mean() for row in draws]),
            "A Python loop runs over the resamples.",
        ),
    ],
    scaling=[
        Scaling(
            build=lambda resamples: _random_scores(np.random.default_rng(0), resamples),
            explanation="Index with the whole of `draws` at once.",
            items="resamples",
        )
    ],
)

EXERCISES = (
    RECIPROCAL_RANK,
    EVALUATE_RETRIEVAL,
    TRUE_RECALL,
    NDCG,
    CHUNKS_TO_DOCUMENTS,
    PAIRED_BOOTSTRAP,
)

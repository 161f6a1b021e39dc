"""Ranking metrics beside pytrec_eval."""

import math
from collections.abc import Iterator
from functools import partial
from importlib.metadata import version
from statistics import fmean

import numpy as np

from benchmarks.harness import Comparison, Growth, Peer, scaled
from helpers.evaluation import evaluate_retrieval

K = 10
DOCUMENTS = 10_000

Lists = dict[str, list[str]]


def _run_and_labels(count: int) -> tuple[Lists, Lists]:
    """Ten results and two labels a query. About half of the queries have a hit, at any rank."""
    rng = np.random.default_rng(0)
    names = np.array([f"d{number}" for number in range(DOCUMENTS)], dtype=object)
    pool = 3 * K
    firsts = rng.integers(DOCUMENTS - pool, size=(count, 1))
    places = rng.integers(pool // 2, size=(count, 2)) * 2 + np.arange(2)
    query_ids = [f"q{number}" for number in range(count)]
    retrieved = dict(zip(query_ids, names[firsts + np.arange(K)].tolist(), strict=True))
    return retrieved, dict(zip(query_ids, names[firsts + places].tolist(), strict=True))


def ratios(scale: float) -> Iterator[Comparison]:
    import pytrec_eval

    retrieved, relevant = _run_and_labels(scaled(100_000, scale))
    # The peer's own format is prepared outside the timing.
    run = {
        query_id: {doc_id: float(K - rank) for rank, doc_id in enumerate(ranking)}
        for query_id, ranking in retrieved.items()
    }
    labels = {query_id: dict.fromkeys(doc_ids, 1) for query_id, doc_ids in relevant.items()}

    def trec_eval() -> list[float]:
        evaluator = pytrec_eval.RelevanceEvaluator(labels, {f"success.{K}", "recip_rank"})
        scores = evaluator.evaluate(run).values()
        return [fmean([row[name] for row in scores]) for name in (f"success_{K}", "recip_rank")]

    yield Comparison(
        f"`evaluate_retrieval`: {len(retrieved):,} queries, k={K}",
        partial(evaluate_retrieval, retrieved, relevant, K),
        [
            Peer(
                f"pytrec_eval {version('pytrec-eval-terrier')}",
                trec_eval,
                target=4,
                agrees=lambda ours, theirs: all(map(math.isclose, ours.values(), theirs)),
            )
        ],
    )


def growth(scale: float) -> Iterator[Growth]:
    count = scaled(100_000, scale)
    yield Growth(
        f"`evaluate_retrieval`: to {10 * count:,} queries",
        partial(evaluate_retrieval, *_run_and_labels(count), K),
        partial(evaluate_retrieval, *_run_and_labels(10 * count), K),
    )

"""Exact search beside FAISS, scikit-learn and the bare matrix product."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from benchmarks.harness import Comparison, Growth, HardCase, Peer, scaled
from helpers.retrieval import VectorIndex, retrieve_top_k

K = 10
QUERIES = 1_000
FLOAT32_SLACK = 1e-5  # peers rank in float32, and may swap rows whose cosines are this close


def unit_vectors(count: int, width: int, seed: int) -> np.ndarray:
    vectors = np.random.default_rng(seed).standard_normal((count, width), dtype=np.float32)
    vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    return vectors


def equally_good(docs: np.ndarray, queries: np.ndarray, ours: Any, theirs: Any) -> bool:
    """Whether two sets of ranked rows have the same cosine at every rank."""
    cosines = [
        np.einsum("qkw,qw->qk", docs[np.asarray(rows)], queries, dtype=np.float64)
        for rows in (ours, theirs)
    ]
    return np.allclose(cosines[0], cosines[1], rtol=0, atol=FLOAT32_SLACK)


def ratios(scale: float) -> Iterator[Comparison]:
    yield from _search_ratios(scale)
    yield _retrieve_ratio(scale, np.float32)
    yield _retrieve_ratio(scale, np.float64)


def _search_ratios(scale: float) -> Iterator[Comparison]:
    import faiss

    docs = unit_vectors(scaled(100_000, scale, K), 384, seed=0)
    queries = unit_vectors(QUERIES, 384, seed=1)
    index, flat = VectorIndex(docs), faiss.IndexFlatIP(384)
    flat.add(docs)
    name = f"FAISS {faiss.__version__} `IndexFlatIP`"

    def same_as_faiss(ours: Any, theirs: Any) -> bool:
        return equally_good(docs, queries, ours[0], theirs[1])

    def same_as_product(ours: Any, product: np.ndarray) -> bool:
        best = np.sort(np.partition(product, -K, axis=1)[:, -K:], axis=1)[:, ::-1]
        return np.allclose(ours[1], best, rtol=0, atol=FLOAT32_SLACK)

    yield Comparison(
        f"`VectorIndex.search`: {QUERIES:,} queries, {len(docs):,} × 384 float32, k={K}",
        lambda: index.search(queries, K),
        [
            Peer(name, lambda: flat.search(queries, K), target=1.1, agrees=same_as_faiss),
            Peer(
                "the bare matrix product",
                lambda: queries @ docs.T,
                target=1 / 1.25,
                agrees=same_as_product,
            ),
        ],
    )

    singles = queries[:30, None]
    yield Comparison(
        f"`VectorIndex.search`: the same, one query a call, {len(singles)} calls",
        lambda: [index.search(query, K)[0][0] for query in singles],
        [
            Peer(
                name,
                lambda: [flat.search(query, K)[1][0] for query in singles],
                target=2,
                agrees=partial(equally_good, docs, singles[:, 0]),
            )
        ],
    )


def _retrieve_ratio(scale: float, dtype: type[np.floating]) -> Comparison:
    import sklearn
    from sklearn.neighbors import NearestNeighbors

    docs = unit_vectors(scaled(10_000, scale, K), 1_000, seed=0).astype(dtype)
    queries = unit_vectors(QUERIES, 1_000, seed=1).astype(dtype)

    def brute_force() -> np.ndarray:
        model = NearestNeighbors(n_neighbors=K, algorithm="brute", metric="cosine")
        return model.fit(docs).kneighbors(queries, return_distance=False)

    return Comparison(
        f"`retrieve_top_k`: {QUERIES:,} queries, {len(docs):,} × 1,000 {docs.dtype}, k={K}",
        partial(_retrieve, docs, queries, K),
        [
            Peer(
                f"scikit-learn {sklearn.__version__} brute-force cosine, fit included",
                brute_force,
                target=1.2,
                agrees=lambda ours, theirs: equally_good(docs, queries, [*ours.values()], theirs),
            )
        ],
    )


def _retrieve(docs: np.ndarray, queries: np.ndarray, k: int) -> dict[int, list[int]]:
    return retrieve_top_k(range(len(docs)), docs, range(len(queries)), queries, k)


def growth(scale: float) -> Iterator[Growth | HardCase]:
    yield from _search_growth(scale)
    yield from _hard_searches(scale)
    yield from _retrieve_growth(scale)


def _search_growth(scale: float) -> Iterator[Growth]:
    count = scaled(100_000, scale, K)
    usual, larger = (VectorIndex(unit_vectors(n, 384, seed=0)) for n in (count, 10 * count))
    queries = unit_vectors(QUERIES, 384, seed=1)
    yield Growth(
        f"`VectorIndex.search`: {QUERIES:,} queries, to {len(larger):,} × 384",
        lambda: usual.search(queries, K),
        lambda: larger.search(queries, K),
        most_mb=256,
    )
    yield Growth(
        "`VectorIndex.search`: the same, one query a call, 5 calls",
        lambda: [usual.search(query, K) for query in queries[:5, None]],
        lambda: [larger.search(query, K) for query in queries[:5, None]],
    )


def _hard_searches(scale: float) -> Iterator[HardCase]:
    docs = unit_vectors(scaled(100_000, scale, K), 384, seed=0)
    queries = unit_vectors(QUERIES, 384, seed=1)
    index = VectorIndex(docs)

    def case(name: str, hard: VectorIndex, asked: np.ndarray, **options: Any) -> HardCase:
        ordinary = partial(index.search, queries, K)
        return HardCase(f"Search: {name}", ordinary, partial(hard.search, asked, K), **options)

    yield case("all vectors identical", VectorIndex(np.tile(docs[0], (len(docs), 1))), queries)
    yield case("all queries zero", index, np.zeros_like(queries))
    # The order must be worst to best for every query, so all the queries point much the same way.
    rising = docs[np.argsort(docs @ queries[0])]
    yield case("documents from worst to best", VectorIndex(rising), queries[0] + queries / 100)
    yield case("the same order, worst to best for one query only", VectorIndex(rising), queries)
    crowd = docs[0] + docs / 100_000
    yield case("all vectors closer than float32 can rank", VectorIndex(crowd), queries, limit=None)


def _retrieve_growth(scale: float) -> Iterator[Growth | HardCase]:
    count = scaled(10_000, scale, K)
    docs, queries = unit_vectors(10 * count, 1_000, seed=0), unit_vectors(QUERIES, 1_000, seed=1)
    usual = partial(_retrieve, docs[:count], queries, K)
    yield Growth(
        f"`retrieve_top_k`: {QUERIES:,} queries, to {len(docs):,} × 1,000",
        usual,
        partial(_retrieve, docs, queries, K),
    )
    yield HardCase(
        f"`retrieve_top_k`: k = all {count:,} documents, beside k={K}",
        usual,
        partial(_retrieve, docs[:count], queries, count),
        limit=None,
    )

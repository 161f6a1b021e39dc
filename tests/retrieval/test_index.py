import math
import tracemalloc
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from helpers.retrieval import VectorIndex, index, vectors

TINY_BLOCKS = {"QUERIES_AT_ONCE": 3, "BLOCK_NUMBERS": 40, "SPARE_PLACES": 1, "FULL_SCORES": 300}
ROUTES = {
    "as shipped": {},
    "tiny blocks": TINY_BLOCKS,
    "short lists": {"BLOCK_NUMBERS": 250, "SPARE_PLACES": 1, "LONG_SHORTLIST": 30},
    "every row": TINY_BLOCKS | {"LONG_SHORTLIST": 0, "SPARE_PLACES": 10**6},
}


@pytest.fixture(params=ROUTES)
def route(request, monkeypatch):
    for name, value in ROUTES[request.param].items():
        monkeypatch.setattr(index, name, value)
    if ROUTES[request.param]:
        monkeypatch.setattr(vectors, "CACHED_NUMBERS", 64)


def naive_direction(vector):
    largest = max(map(abs, vector), default=0)
    if not largest:
        return vector
    scaled = [value / largest for value in vector]
    length = math.hypot(*scaled)
    return [value / length for value in scaled]


def naive_search(docs, queries, k):
    docs = [naive_direction(doc) for doc in np.asarray(docs, dtype=float).tolist()]
    for query in map(naive_direction, np.asarray(queries, dtype=float).tolist()):
        scores = [math.fsum(a * b for a, b in zip(doc, query, strict=True)) for doc in docs]
        order = sorted(range(len(docs)), key=lambda row: -scores[row])
        ties = [order[:1]]
        for above, row in pairwise(order):
            if scores[above] - scores[row] > 1e-12:
                ties.append([])
            ties[-1].append(row)
        yield [(row, scores[tie[0]]) for tie in ties for row in sorted(tie)][:k]


def assert_matches_naive(docs, queries, k):
    rows, scores = VectorIndex(docs).search(queries, k)
    expected = list(naive_search(docs, queries, k))
    assert rows.tolist() == [[row for row, _ in ranking] for ranking in expected]
    wanted = [[score for _, score in ranking] for ranking in expected]
    np.testing.assert_allclose(scores, wanted, rtol=0, atol=1e-14)
    assert (np.diff(scores, axis=1) <= 0).all()


def with_cosines(cosines):
    """Vectors that have these cosines with [1, 0]."""
    cosines = np.asarray(cosines)
    return np.column_stack([cosines, np.sqrt(1 - cosines**2)])


def gaussian(rng, n, width):
    return rng.normal(size=(n, width))


def small_whole_numbers(rng, n, width):
    return rng.integers(-2, 3, size=(n, width))


def copies(rng, n, width):
    return gaussian(rng, 4, width).astype(np.float32)[rng.integers(4, size=n)]


def multiples(rng, n, width):
    return gaussian(rng, 3, width)[rng.integers(3, size=n)] * rng.integers(0, 9, size=(n, 1))


def closer_than_float32(rng, n, width):
    return gaussian(rng, 1, width) + gaussian(rng, n, width) * 10.0 ** rng.integers(-11, -5)


def float32_neighbours(rng, n, width):
    return (gaussian(rng, 1, width) + gaussian(rng, n, width) * 2e-7).astype(np.float32)


def nearly_unit(rng, n, width):
    crowd = gaussian(rng, 1, width) + gaussian(rng, n, width) * 1e-5
    lengths = np.linalg.norm(crowd, axis=1, keepdims=True)
    return crowd / lengths * rng.uniform(1 - 9e-7, 1 + 9e-7, size=(n, 1))


def mostly_zeros(rng, n, width):
    return gaussian(rng, n, width) * (rng.random((n, width)) < 0.1)


def any_size(rng, n, width):
    return gaussian(rng, n, width) * 10.0 ** rng.integers(-323, 307, size=(n, 1))


def any_float32_size(rng, n, width):
    return (gaussian(rng, n, width) * 10.0 ** rng.integers(-45, 37, size=(n, 1))).astype(np.float32)


def half_precision(rng, n, width):
    return gaussian(rng, n, width).astype(np.float16)


KINDS = [
    gaussian,
    small_whole_numbers,
    copies,
    multiples,
    closer_than_float32,
    float32_neighbours,
    nearly_unit,
    mostly_zeros,
    any_size,
    any_float32_size,
    half_precision,
]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
@given(st.integers(0, 2**32), st.sampled_from(KINDS))
def test_matches_a_naive_search(route, seed, query_kind):
    rng = np.random.default_rng(seed)
    for kind in rng.choice(KINDS, size=2):
        n, width = rng.integers(1, 150), rng.choice([0, 1, 2, 3, 5, 17])
        k = rng.choice([0, 1, 2, 3, 7, n, n + 2])
        assert_matches_naive(kind(rng, n, width), query_kind(rng, 5, width), k)


@pytest.mark.parametrize("kind", KINDS)
def test_a_query_ranks_alike_alone_or_in_a_batch(route, kind):
    rng = np.random.default_rng(1)
    searched, queries = VectorIndex(kind(rng, 120, 33)), kind(rng, 9, 33)
    alone = [searched.search([query], 6)[0][0].tolist() for query in queries]
    assert searched.search(queries, 6)[0].tolist() == alone


def test_gaps_of_almost_exactly_the_tie_width_fall_alike_alone_or_in_a_batch(route):
    rng = np.random.default_rng(2)
    plane = np.linalg.qr(gaussian(rng, 48, 2))[0].T
    searched = VectorIndex(with_cosines(0.5 + 1e-12 * np.arange(60)) @ plane)
    queries = np.vstack([plane[:1], gaussian(rng, 8, 48)])
    assert (searched.search(queries, 60)[0][0] == searched.search(plane[:1], 60)[0]).all()


@pytest.mark.parametrize("k", [1, 3, 50])
def test_a_tie_chains_across_the_cut(route, k):
    docs = with_cosines(0.5 + 0.9e-12 * np.arange(900))
    assert VectorIndex(docs).search([[1, 0]], k)[0].tolist() == [list(range(k))]


def test_gaps_just_over_the_tie_width_are_no_ties(route):
    docs = with_cosines(0.5 + 1.1e-12 * np.arange(200))
    assert VectorIndex(docs).search([[1, 0]], 3)[0].tolist() == [[199, 198, 197]]


def test_rows_from_worst_to_best(route):
    assert_matches_naive(with_cosines(np.linspace(-1, 1, 700)), [[1, 0], [-1, 0], [0, 1]], 4)


def test_wide_float32_rows_whose_order_float32_gets_wrong(route):
    rng = np.random.default_rng(3)
    docs = np.vstack([float32_neighbours(rng, 12, 300), gaussian(rng, 80, 300)], dtype="f4")
    queries = (docs[0] + gaussian(rng, 4, 300)).astype(np.float32)
    in_float32 = np.argsort(-queries @ docs.T / np.linalg.norm(docs, axis=1), stable=True)
    assert (VectorIndex(docs).search(queries, 5)[0] != in_float32[:, :5]).any()
    assert_matches_naive(docs, queries, 5)


def test_the_largest_and_smallest_floats_score_as_their_directions(route):
    docs = [[5e-324, 0], [1.7e308, 1.7e308], [0, 5e-324], [0, 0], [-1e-200, 1e-320]]
    with np.errstate(all="raise"):
        rows, scores = VectorIndex(docs).search([[0, 1e-310], [1.7e308, 0]], 5)
    assert rows.tolist() == [[2, 1, 0, 3, 4], [0, 1, 2, 3, 4]]
    np.testing.assert_allclose(scores[1], [1, 0.5**0.5, 0, 0, -1])


def test_a_tie_can_chain_further_than_float32_errs(monkeypatch):
    monkeypatch.setattr(index, "NEARLY_UNIT", 0.0)
    monkeypatch.setattr(index, "rounding_error", lambda width, dtype: 0.0)
    docs = with_cosines(0.9e-12 * np.arange(30))
    assert VectorIndex(docs).search([[1, 0]], 1)[0].tolist() == [[0]]


def test_scores_are_the_same_to_the_last_digit_alone_in_a_batch_and_from_similarity():
    rng = np.random.default_rng(4)
    searched = VectorIndex(gaussian(rng, 500, 385).astype(np.float32))
    queries = gaussian(rng, 50, 385).astype(np.float32)
    for query, rows, scores in zip(queries, *searched.search(queries, 10), strict=True):
        assert searched.search([query], 10)[1][0].tolist() == scores.tolist()
        assert searched.similarity(query, rows).tolist() == scores.tolist()


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_inputs_are_neither_changed_nor_kept(dtype):
    docs = np.array([[1e30, 0], [0, 2]], dtype=dtype)
    queries = np.array([[0, 1e-30]], dtype=dtype)
    before = docs.copy(), queries.copy()
    searched = VectorIndex(docs)
    searched.search(queries, 2)
    assert (docs == before[0]).all() and (queries == before[1]).all()
    docs[:] = 0
    assert searched.search(queries, 2)[0].tolist() == [[1, 0]]


@pytest.mark.parametrize(
    ("docs", "queries", "k", "shape"),
    [
        ([], [[1, 0]], 3, (1, 0)),
        ([[1, 0]], [], 3, (0, 1)),
        ([], [], 3, (0, 0)),
        (np.empty((0, 2)), np.ones((4, 2)), 3, (4, 0)),
        ([[1, 0]], [[1, 0]], 0, (1, 0)),
        ([[], []], [[]], 10**30, (1, 2)),
    ],
)
def test_empty_input_gives_the_right_shape(docs, queries, k, shape):
    rows, scores = VectorIndex(docs).search(queries, k)
    assert (rows.shape, scores.shape) == (shape, shape)
    assert (rows.dtype.kind, scores.dtype) == ("i", np.float64)


@pytest.mark.parametrize(
    "docs",
    [
        ((1, 0), (0, 1)),
        pd.DataFrame([[1, 0], [0, 1]], index=[9, 3]),
        pd.DataFrame([[1, 0], [0, 1]], dtype="Float64"),
        pd.Series([np.array([1, 0]), [0, 1]], index=[9, 3]),
        np.eye(2, dtype=bool),
        np.eye(2, dtype=">f4"),
        np.eye(4, dtype=np.uint8)[::2, ::2] * 255,
        [[10**30, 0], [0, 10**30]],
        pd.Series([[10**30, 0], [0, 10**30]]),
    ],
)
def test_any_table_of_numbers_is_read(docs):
    assert VectorIndex(docs).search([[1, 2]], 2)[0].tolist() == [[1, 0]]


@pytest.mark.parametrize(
    ("docs", "error", "message"),
    [
        ([[1, 0], [np.nan, 0]], ValueError, "vectors has NaN or infinity in row 1"),
        ([[0, 0], [1, 1], [1, -np.inf]], ValueError, "row 2"),
        ([[1, 0], [1]], ValueError, "width 1 in row 1"),
        ([[1, 0], None], ValueError, "no vector in row 1"),
        ([[1, 0], [1, [2]]], ValueError, "flat list"),
        ([[1, 0], [1, None]], TypeError, "None in row 1"),
        ([[1, 0], [1, "2"]], TypeError, "'2' in row 1"),
        ([[1j, 0]], TypeError, "real numbers"),
        ([[10**400, 0]], ValueError, "too large"),
        ([1, 0], ValueError, r"\[vector\]"),
        (None, TypeError, "list or array of vectors"),
    ],
)
def test_bad_vectors_are_refused(docs, error, message):
    with pytest.raises(error, match=message):
        VectorIndex(docs)


@pytest.mark.parametrize(
    ("queries", "k", "error", "message"),
    [
        ([[1, 0]], -1, ValueError, "k"),
        ([[1, 0]], 1.0, TypeError, "k"),
        ([[1, 0, 0]], 0, ValueError, "width 3 but the index has width 2"),
        ([[np.nan, 0]], 0, ValueError, "queries has NaN"),
    ],
)
def test_bad_searches_are_refused(queries, k, error, message):
    with pytest.raises(error, match=message):
        VectorIndex([[1, 0]]).search(queries, k)


def test_a_search_leaves_numpys_settings_alone():
    before = np.getbufsize(), np.geterr()
    VectorIndex(np.eye(30)).search(np.eye(30), 1)
    assert (np.getbufsize(), np.geterr()) == before


def test_similarity_follows_the_rows_asked_for():
    searched = VectorIndex([[1, 0], [0, 0], [3, 4]])
    assert searched.similarity([0, 2], [2, 1, 2]).tolist() == [0.8, 0, 0.8]
    assert searched.similarity([0, 2], []).tolist() == []
    for row in (-1, 3):
        with pytest.raises(ValueError, match=f"rows has {row}"):
            searched.similarity([0, 2], [row])
    with pytest.raises(TypeError, match="whole numbers"):
        searched.similarity([0, 2], [0.5])
    with pytest.raises(ValueError, match="one vector"):
        searched.similarity([[0, 2], [1, 1]], [0])


@pytest.mark.parametrize("kind", [gaussian, copies])
def test_memory_is_far_below_the_full_score_matrix(kind):
    rng = np.random.default_rng(5)
    searched, queries = VectorIndex(kind(rng, 60_000, 8)), gaussian(rng, 1000, 8)
    tracemalloc.start()
    searched.search(queries, 10)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 60_000 * 1000 * 4 / 5

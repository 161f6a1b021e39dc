"""What every index promises, whatever is inside it."""

import sys

import numpy as np
import pandas as pd
import pytest

from helpers.retrieval import Retriever, VectorIndex
from helpers.scaling import IVFIndex, QuantisedIndex, get_index, recall_against

RNG = np.random.default_rng(0)
CENTRES = RNG.normal(size=(30, 70))
VECTORS, QUERIES = (
    (CENTRES[RNG.integers(30, size=n)] + RNG.normal(size=(n, 70))) * RNG.uniform(0.1, 9, (n, 1))
    for n in (900, 40)
)
EXACT = VectorIndex(VECTORS)


@pytest.fixture(
    params=[
        ("ivf", {}),
        ("quantised", {}),
        ("quantised", {"bits": 1, "rescore": 8}),
        pytest.param(("faiss", {}), marks=pytest.mark.full),
        pytest.param(("faiss", {"bits": 8}), marks=pytest.mark.full),
        pytest.param(("milvus", {}), marks=pytest.mark.full),
    ],
    ids=str,
)
def build(request, tmp_path, monkeypatch):
    monkeypatch.setenv("WORKBOOK_CACHE", str(tmp_path))
    monkeypatch.delenv("WORKBOOK_MILVUS_URI", raising=False)
    name, options = request.param
    return get_index(name, **options)


def test_finds_nearly_what_exact_search_finds_with_cosines_best_first(build):
    vectors = VECTORS.copy()
    index = build(vectors)
    np.testing.assert_array_equal(vectors, VECTORS)
    vectors[:] = 0
    rows, scores = index.search(QUERIES, 10)
    assert recall_against(EXACT.search(QUERIES, 10)[0], rows).mean() > 0.95
    assert (np.diff(scores) <= 0).all()
    for query, its_rows, its_scores in zip(QUERIES, rows, scores, strict=True):
        assert len(set(its_rows)) == 10
        np.testing.assert_allclose(its_scores, EXACT.similarity(query, its_rows), atol=0.01)


@pytest.mark.parametrize(
    ("vectors", "queries", "k"),
    [
        ([], [[1, 0]], 3),
        ([[1, 0]], [], 3),
        ([[1, 0]], [[1, 0]], 0),
        ([[], []], [[]], 1),
        ([[3, 4]], [[1, 0]], 5),
        ([[0, 0], [0, 0]], [[1, 0]], 2),
        ([[1, 1]] * 9, [[1, 0]], 9),
        ([[1, 0], [0, 0], [-1, 0]], [[0, 0], [-2, 0]], 3),
        ([[1e300, 0], [0, 1e-300]], [[1e-200, 2e-200]], 2),
    ],
)
def test_edge_cases_score_as_exact_search_does(build, vectors, queries, k):
    rows, scores = build(vectors).search(queries, k)
    exact_rows, exact_scores = VectorIndex(vectors).search(queries, k)
    np.testing.assert_array_equal(np.sort(rows), np.sort(exact_rows), strict=True)
    np.testing.assert_allclose(scores, exact_scores, atol=0.01, strict=True)


def test_bad_input_is_refused(build):
    with pytest.raises(ValueError, match="row 1"):
        build([[1, 0], [np.nan, 0]])
    index = build([[1, 0]])
    with pytest.raises(ValueError, match="width"):
        index.search([[1, 0, 0]], 1)
    with pytest.raises(ValueError, match=r"k \(-1\)"):
        index.search([[1, 0]], -1)


@pytest.mark.parametrize("name", ["ivf", pytest.param("faiss", marks=pytest.mark.full)])
def test_one_probe_pads_and_every_probe_is_exact(name):
    index = get_index(name, lists=30, probes=1)(VECTORS)
    rows, scores = index.search(QUERIES, 300)
    assert (rows[:, -1] == -1).all()
    np.testing.assert_array_equal(rows == -1, scores == -np.inf)
    index.probes = 30
    np.testing.assert_array_equal(index.search(QUERIES, 5)[0], EXACT.search(QUERIES, 5)[0])


def test_rescoring_more_recovers_what_one_bit_loses():
    index, exact_rows = QuantisedIndex(VECTORS, bits=1, rescore=1), EXACT.search(QUERIES, 10)[0]
    assert recall_against(exact_rows, index.search(QUERIES, 10)[0]).mean() < 0.8
    index.rescore = 90
    assert recall_against(exact_rows, index.search(QUERIES, 10)[0]).mean() == 1
    assert (index.code_bytes, QuantisedIndex(VECTORS).code_bytes) == (900 * 16, 900 * 70)


def test_a_retriever_never_shows_the_padding():
    chunks = pd.DataFrame({"chunk_id": ["a#0", "b#0"], "doc_id": ["a", "b"], "text": ["0", "1"]})

    def embed(texts):
        return np.eye(2)[list(map(int, texts))]

    retriever = Retriever(chunks, embed, index=get_index("ivf", lists=2, probes=1))
    assert retriever.retrieve("0", k=2)["chunk_id"].tolist() == ["a#0"]


def test_recall_counts_shared_rows_in_any_order():
    assert recall_against([[1, 2], [3, 4]], [[2, 1], [4, -1]]).tolist() == [1, 0.5]
    with pytest.raises(ValueError, match="same queries"):
        recall_against([[1]], [])


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: get_index("hnsw"), "exact, ivf"),
        (lambda: get_index("ivf", probe=3), "no option 'probe'"),
        (lambda: IVFIndex(VECTORS, probes=0), "probes"),
        (lambda: IVFIndex(VECTORS, lists=1.5), "lists"),
        (lambda: QuantisedIndex(VECTORS, bits=4), "8 or 1"),
    ],
)
def test_bad_options_are_refused(make, message):
    with pytest.raises((TypeError, ValueError), match=message):
        make()


@pytest.mark.parametrize(("name", "module"), [("faiss", "faiss"), ("milvus", "pymilvus")])
def test_a_missing_extra_says_what_to_install(name, module, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ImportError, match=rf"\.\[{name}\]"):
        get_index(name)

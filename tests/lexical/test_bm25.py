import bm25s
import numpy as np
import pandas as pd
import pytest
import Stemmer
from hypothesis import given
from hypothesis import strategies as st

from helpers.lexical import BM25Index, tokenize

WORDS = ["kettle", "kettles", "filter", "boiling", "water", "refund", "days", "the", "of"]
sentences = st.lists(st.sampled_from(WORDS), max_size=8).map(" ".join)


@given(st.lists(sentences, max_size=12), sentences, st.sampled_from([(1.5, 0.75), (0.9, 0.4)]))
def test_scores_equal_those_of_bm25s_with_its_own_tokenizer(texts, query, settings):
    texts, query, (k1, b) = [*texts, "kettle water"], f"{query} kettle", settings
    options = {"stemmer": Stemmer.Stemmer("english"), "return_ids": False, "show_progress": False}
    peer = bm25s.BM25(method="lucene", k1=k1, b=b)
    peer.index(bm25s.tokenize(texts, **options), show_progress=False)
    expected = peer.get_scores(bm25s.tokenize(query, **options)[0])
    np.testing.assert_allclose(BM25Index(texts, k1=k1, b=b).scores(query), expected, rtol=1e-5)


@given(st.lists(sentences, max_size=40), st.lists(sentences, max_size=5), st.integers(0, 45))
def test_search_is_a_stable_sort_of_the_scores(texts, queries, k):
    index = BM25Index(texts)
    rows, scores = index.search(queries, k)
    assert rows.shape == scores.shape == (len(queries), min(k, len(texts)))
    for query, found, found_scores in zip(queries, rows, scores, strict=True):
        everything = index.scores(query)
        assert found.tolist() == np.argsort(-everything, kind="stable")[:k].tolist()
        assert found_scores.tolist() == everything[found].tolist()
        for row, text in enumerate(texts):
            assert (everything[row] == 0) == set(tokenize(text)).isdisjoint(tokenize(query))


@pytest.mark.parametrize("written", ["QX-4410", "QX4410", "qx_4410", "QX-4410-B", "QX-4410/QX-9"])
@pytest.mark.parametrize("query", ["qx-4410", "QX4410", "4410", "Is the QX-4410 quiet?"])
def test_a_code_beats_its_neighbour(written, query):
    texts = [
        "The QX-4411 kettle.",
        f"The {written} kettle holds two litres of water.",
        "A toaster.",
    ]
    rows, scores = BM25Index(texts).search([query], 3)
    assert rows[0, 0] == 1
    assert scores[0, 0] > scores[0, 1]


@pytest.mark.parametrize(
    ("query", "row"),
    [("creme brulee", 1), ("ГАРАНТИИ", 2), ("保修", 3), ("壶", 3), ("東京", 4), ("보증", 5)],
)
def test_other_languages_are_searchable(query, row):
    texts = [
        "plain",
        "Crème brûlée",
        "Гарантия два года",
        "水壶保修两年。",
        "東京に行く",
        "보증은 2년",
    ]
    rows, scores = BM25Index(texts).search([query], 2)
    assert rows[0, 0] == row
    assert scores[0, 0] > 0 == scores[0, 1]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("texts", [[], [""], ["...", " ", "the"], [None, float("nan"), pd.NA]])
def test_a_corpus_without_tokens_scores_zero(texts):
    rows, scores = BM25Index(texts).search(["kettle", ""], 5)
    assert rows.tolist() == [list(range(len(texts)))] * 2
    assert not scores.any()


def test_whole_rows_for_common_terms_change_no_score(monkeypatch):
    texts = ["kettle water", "kettle kettle", "filter", "water kettle refund", "days"]
    expected = BM25Index(texts).scores("kettle filter water kettle").tolist()
    monkeypatch.setattr("helpers.lexical.bm25.SHORT_POSTING", 0)
    assert BM25Index(texts).scores("kettle filter water kettle").tolist() == expected


def test_texts_are_taken_by_position():
    index = BM25Index(pd.Series(["toaster", "kettle"], index=[9, 3]))
    assert index.search(np.array(["kettle"]), 1)[0].tolist() == [[1]]
    assert (len(index), index.document_frequency("kettl")) == (2, 1)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: BM25Index("one text"), TypeError, "texts must be a list"),
        (lambda: BM25Index(["a", 7]), TypeError, "texts has a int in row 1"),
        (lambda: BM25Index(["a"], k1=-1), ValueError, "k1"),
        (lambda: BM25Index(["a"], b=float("nan")), ValueError, "b "),
        (lambda: BM25Index(["a"]).search("a", 1), TypeError, "queries must be a list"),
        (lambda: BM25Index(["a"]).search(["a"], -1), ValueError, "k "),
    ],
)
def test_bad_input_is_refused(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_a_pooled_index_scores_as_the_joined_texts_do_and_leaves_the_first_alone():
    texts, query = ["kettle water", "filter", "kettle " * 200, "kettle " * 99, ""], "kettle filter"
    index = BM25Index(texts)
    before = index.scores(query).tolist()
    pooled = index.pooled(np.array([1, 0, 2, 2, 1]))
    joined = BM25Index(["filter", "kettle water", "kettle " * 299])
    assert pooled.scores(query).tolist() == joined.scores(query).tolist()
    assert (len(pooled), pooled.document_frequency("kettl")) == (3, 2)
    again = BM25Index(["filter kettle water", "kettle " * 299]).scores(query).tolist()
    assert pooled.pooled(np.array([0, 0, 1])).scores(query).tolist() == again
    assert index.scores(query).tolist() == before

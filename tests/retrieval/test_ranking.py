import json

import numpy as np
import pandas as pd
import pytest

from helpers.resources import DATA_DIR
from helpers.retrieval import rank_documents, retrieve_top_k

EXAMPLES = [
    case
    for case in json.loads((DATA_DIR / "spec_cases.json").read_text(encoding="utf-8"))
    if case["function"] == "retrieve_top_k"
]
DOCS = pd.DataFrame({"doc_id": [7, "7", "007"], "text": ["aa", "b", None]}, index=[5, 5, 1])
QUERIES = pd.DataFrame({"query_id": [2, 1], "query_text": ["b", "aaabbbb"]}, index=[8, 3])


def count_letters(texts):
    return np.array([[text.count("a"), text.count("b")] for text in texts])


@pytest.mark.parametrize("case", EXAMPLES, ids=lambda case: case["name"])
def test_worked_examples(case):
    assert retrieve_top_k(**case["args"]) == case["expected"]


def test_ids_keep_their_type():
    ids = [7, "7", "007", (1, 2)]
    assert retrieve_top_k(ids, np.ones((4, 2)), [0], [[1, 1]], 9) == {0: ids}
    found = retrieve_top_k(np.arange(2), np.eye(2), np.array(["q"]), [[0, 1]], 1)
    assert json.dumps(found) == '{"q": [1]}'


def test_multiples_of_a_vector_tie():
    assert retrieve_top_k(["a", "b"], [[1, 1], [3, 3]], [0], [[2, 5]], 2) == {0: ["a", "b"]}


def test_extreme_vectors_are_rescaled_on_a_copy():
    docs = np.array([[1e300, 0], [0, 1e-300]])
    assert retrieve_top_k([0, 1], docs, ["q"], docs[1:], 1) == {"q": [1]}
    assert docs.tolist() == [[1e300, 0], [0, 1e-300]]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"doc_ids": ["a", "a"]}, "doc_ids repeats 'a'"),
        ({"query_ids": ["q", "q"], "query_vectors": [[1, 0], [0, 1]]}, "query_ids repeats"),
        ({"doc_ids": ["a"]}, "doc_ids has 1 ids but doc_vectors has 2"),
        ({"query_vectors": []}, "query_ids has 1 ids"),
        ({"query_vectors": [[1]]}, "query_vectors has width 1 but doc_vectors has width 2"),
        ({"doc_vectors": [[1, 0], [0, np.inf]], "k": 0}, "doc_vectors has NaN or inf.* row 1"),
        ({"k": -1}, "k"),
    ],
)
def test_bad_input_is_refused(change, message):
    good = {"doc_ids": ["a", "b"], "doc_vectors": np.eye(2), "query_ids": ["q"], "k": 1}
    with pytest.raises(ValueError, match=message):
        retrieve_top_k(**good | {"query_vectors": [[1, 0]]} | change)


def test_rank_documents_gives_one_row_a_query():
    ranked = rank_documents(DOCS, QUERIES, count_letters)
    assert ranked.index.tolist() == [0, 1]
    assert ranked.to_dict("list") == {
        "query_id": [2, 1],
        "doc_ids": [["7", 7, "007"], ["7", 7, "007"]],
        "scores": [[1.0, 0.0, 0.0], [0.8, 0.6, 0.0]],
    }
    assert type(ranked["scores"][0][0]) is float


def test_rank_documents_embeds_each_text_once_in_batches():
    calls = []
    docs = pd.DataFrame({"doc_id": range(1500), "text": ["a" * n + "b" for n in range(1500)]})
    ranked = rank_documents(
        docs, QUERIES, lambda texts: calls.append(texts) or count_letters(texts)
    )
    assert ranked["doc_ids"][0] == list(range(10))
    assert 1 < len(calls) < 200
    assert sorted(text for call in calls for text in call) == sorted([*docs["text"], "aaabbbb"])


@pytest.mark.parametrize(
    ("docs", "queries", "k"), [(DOCS[:0], QUERIES, 3), (DOCS, QUERIES[:0], 3), (DOCS, QUERIES, 0)]
)
def test_rank_documents_embeds_nothing_when_every_ranking_is_empty(docs, queries, k):
    ranked = rank_documents(docs, queries, lambda texts: pytest.fail("embedded"), k)
    assert list(ranked) == ["query_id", "doc_ids", "scores"]
    assert ranked["doc_ids"].tolist() == ranked["scores"].tolist() == [[]] * len(queries)


@pytest.mark.parametrize(
    ("docs", "queries", "message"),
    [
        (DOCS.drop(columns="text"), QUERIES, "docs_df has no column 'text'"),
        (DOCS, QUERIES.drop(columns="query_text"), "queries_df has no column"),
        (DOCS.assign(doc_id=1), QUERIES, "repeats 1"),
        (DOCS, QUERIES.assign(query_id=1), "repeats 1"),
    ],
)
def test_rank_documents_refuses_bad_tables(docs, queries, message):
    with pytest.raises(ValueError, match=message):
        rank_documents(docs, queries, count_letters)

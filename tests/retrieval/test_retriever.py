import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers.chunking import chunk_documents
from helpers.retrieval import FUSIONS, SEARCHES, Retriever

TOPICS = ["kettle", "toaster", "refund", "deliver"]
TEXTS = [
    "The QX-4411 kettle is a kettle.",
    "A toaster with a refund.",
    "Spare part QX-4410 was made in 1987, for a toaster.",
    "We deliver on Mondays.",
    "A refund takes ten days.",
]


def embed(texts):
    """Counts topic words: blind to codes, as real embedders nearly are, and not normalised."""
    return np.array([[3.0 * text.lower().count(topic) for topic in TOPICS] for text in texts])


def table(texts, doc_ids=None):
    doc_ids = range(len(texts)) if doc_ids is None else doc_ids
    ids = [f"c{row}" for row in range(len(texts))]
    return pd.DataFrame({"chunk_id": ids, "doc_id": list(doc_ids), "text": texts})


def ids(hits):
    return hits["chunk_id"].tolist()


def cosines(question, texts):
    vectors, query = embed(list(texts)).reshape(-1, len(TOPICS)), embed([question])[0]
    lengths = np.linalg.norm(vectors, axis=1) * np.linalg.norm(query)
    return vectors @ query / np.where(lengths > 0, lengths, 1)


def test_dense_search_ranks_by_cosine_and_ties_go_to_the_earlier_chunk():
    hits = Retriever(table(TEXTS), embed).retrieve("refund", 4)
    assert ids(hits) == ["c4", "c1", "c0", "c2"]
    assert hits["score"].tolist() == hits["similarity"].tolist()
    assert hits["score"].tolist() == pytest.approx([1, 0.5**0.5, 0, 0])


def test_vectors_follow_rows_by_position_and_the_input_is_left_alone():
    chunks = table(TEXTS, [7, "7", "007", 8, 9]).set_axis([4, 4, 0, "x", 1])
    before = chunks.copy()
    retriever = Retriever(chunks, embed)
    hits = retriever.retrieve("toaster", 3)
    pd.testing.assert_frame_equal(chunks, before)
    assert hits["doc_id"].tolist() == ["007", "7", 7]
    chunks.iloc[2, 2] = hits.iloc[0, 2] = "changed"
    assert retriever.retrieve("toaster", 1)["text"].tolist() == [TEXTS[2]]


def test_each_chunk_is_embedded_once():
    seen = []
    retriever = Retriever(table(TEXTS), lambda texts: seen.extend(texts) or embed(texts))
    retriever.retrieve("kettle")
    retriever.retrieve("refund")
    assert sorted(seen) == sorted([*TEXTS, "kettle", "refund"])


@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.parametrize(("texts", "k"), [([], 5), (TEXTS, 0)])
def test_empty_results_keep_their_columns(search, texts, k):
    retriever = Retriever(table(texts), embed, search=search)
    for hits in retriever.retrieve("QX-4410", k), retriever.passing("QX-4410", k):
        assert hits.empty
        assert list(hits) == ["chunk_id", "doc_id", "text", "score", "similarity"]
    assert retriever.retrieve_many([], 3) == []


@given(
    texts=st.lists(st.lists(st.sampled_from([*TOPICS, "other"]), max_size=4).map(" ".join)),
    k=st.integers(0, 8),
    options=st.fixed_dictionaries(
        {"search": st.sampled_from(SEARCHES), "fusion": st.sampled_from(list(FUSIONS))},
        optional={
            "dedupe": st.just(0.9),
            "mmr": st.sampled_from([0, 0.5, 1]),
            "per_document": st.integers(1, 2),
            "rerank": st.just(lambda question, texts: [len(text) for text in texts]),
        },
    ),
)
def test_whatever_the_options_score_orders_and_similarity_is_the_cosine(texts, k, options):
    retriever = Retriever(table(texts, [row % 3 for row in range(len(texts))]), embed, **options)
    questions = ["kettle refund", "other"]
    for question, hits in zip(questions, retriever.retrieve_many(questions, k), strict=True):
        pd.testing.assert_frame_equal(hits, retriever.retrieve(question, k))
        assert len(hits) <= k
        assert hits["chunk_id"].is_unique
        assert hits["score"].round(9).is_monotonic_decreasing
        assert (hits["doc_id"].value_counts() <= options.get("per_document", k)).all()
        np.testing.assert_allclose(hits["similarity"], cosines(question, hits["text"]), atol=1e-6)


def test_keyword_search_offers_no_row_that_matches_nothing():
    retriever = Retriever(table(TEXTS), embed, search="keyword")
    assert ids(retriever.retrieve("Mondays")) == ["c3"]
    assert retriever.passing("zebra", min_score=-1).empty


@pytest.mark.parametrize("question", ["qx-4410", "QX4410", "4410"])
def test_hybrid_search_finds_a_code_and_lets_it_pass(question):
    hybrid = Retriever(table(TEXTS), embed, search="hybrid")
    assert ids(hybrid.retrieve(question, 1)) == ["c2"]
    assert ids(hybrid.passing(question, min_score=0.9)) == ["c2"]
    assert Retriever(table(TEXTS), embed).passing(question, min_score=0.9).empty


@pytest.mark.parametrize("question", ["QX-4412", "ZZ-4410", "What was made in 1987?", "spare part"])
def test_only_an_exact_code_passes_a_low_cosine(question):
    assert Retriever(table(TEXTS), embed, search="hybrid").passing(question, min_score=0.9).empty


def test_every_term_of_the_question_passes_the_default_threshold():
    def unrelated(texts):
        return np.array([[1.0, 0] if text.endswith("?") else [0.1, 1] for text in texts])

    unrelated.min_score = 0.3
    chunks = table(["Rent is due monthly. The landlord pays for repairs.", "No pets. Repair it."])
    hybrid = Retriever(chunks, unrelated, search="hybrid")
    assert ids(hybrid.passing("Who pays for repairs?")) == ["c0"]
    assert hybrid.passing("Who pays for repairs?", min_score=0.3).empty
    assert hybrid.passing("Who pays for parking?").empty
    assert hybrid.passing("What is a repair?").empty
    assert Retriever(chunks, unrelated).passing("Who pays for repairs?").empty


def test_a_code_that_is_everywhere_does_not():
    chunks = table([f"Form AB-1234, page {page}" for page in range(40)])
    assert Retriever(chunks, embed, search="hybrid").passing("AB-1234", min_score=0.5).empty


def test_the_threshold_is_the_callers_then_the_embedders_then_above_zero():
    def calibrated(texts):
        return embed(texts)

    calibrated.min_score = 0.9
    assert ids(Retriever(table(TEXTS), embed).passing("refund")) == ["c4", "c1"]
    retriever = Retriever(table(TEXTS), calibrated)
    assert ids(retriever.passing("refund")) == ["c4"]
    assert ids(retriever.passing("refund", min_score=1)) == ["c4"]
    assert len(retriever.passing("refund", min_score=0)) == 5


@pytest.mark.parametrize("search", ["dense", "hybrid"])
def test_the_padding_of_an_approximate_index_is_never_a_position(search):
    class FindsOnlyRowOne:
        def __init__(self, vectors):
            self.size = len(vectors)

        def search(self, queries, k):
            rows = np.full((len(queries), min(k, self.size)), -1)
            rows[:, 0] = 1
            return rows, np.where(rows < 0, -np.inf, 0.123)

    hits = Retriever(table(TEXTS), embed, search=search, index=FindsOnlyRowOne).retrieve("toasters")
    assert set(ids(hits)) == ({"c1"} if search == "dense" else {"c1", "c2"})
    np.testing.assert_allclose(hits["similarity"], cosines("toasters", hits["text"]))


@pytest.mark.parametrize("search", SEARCHES)
def test_documents_are_cut_to_k_after_taking_each_ones_best_chunk(search):
    chunks = table(["kettle"] * 500 + ["kettle toaster"] * 2, ["long"] * 500 + ["short"] * 2)
    (hits,) = Retriever(chunks, embed, search=search).retrieve_documents(["kettle"], 2)
    assert ids(hits) == ["c0", "c500"]


@pytest.mark.parametrize("option", [{"dedupe": 0.95}, {"dedupe": 1}, {"per_document": 1}])
def test_copies_make_room_however_many_there_are(option):
    chunks = table(["kettle refund"] * 300 + ["kettle toaster toaster"], ["a"] * 300 + ["b"])
    assert ids(Retriever(chunks, embed, **option).retrieve("kettle", 3)) == ["c0", "c300"]


def test_mmr_trades_relevance_for_novelty():
    chunks = table(["kettle kettle refund"] * 2 + ["kettle toaster"])
    assert ids(Retriever(chunks, embed, mmr=1).retrieve("kettle", 2)) == ["c0", "c1"]
    assert ids(Retriever(chunks, embed, mmr=0.5).retrieve("kettle", 2)) == ["c0", "c2"]


def test_a_reranker_sets_the_score_and_chooses_within_a_document():
    def longest(question, texts):
        return [len(text) for text in texts]

    chunks = table(TEXTS, ["a"] * 4 + ["b"])
    hits = Retriever(chunks, embed, rerank=longest, per_document=1).retrieve("kettle", 3)
    assert ids(hits) == ["c2", "c4"]
    assert hits["score"].tolist() == [len(TEXTS[2]), len(TEXTS[4])]


@given(
    st.lists(st.sampled_from([*TOPICS, "é"]), max_size=60), st.integers(0, 19), st.integers(0, 9)
)
def test_merged_chunks_keep_their_offsets_and_a_citable_id(words, overlap, k):
    texts = {"a": " ".join(words), 7: " ".join(reversed(words))}
    docs = pd.DataFrame({"doc_id": list(texts), "text": list(texts.values())})
    chunks = chunk_documents(docs, 20, overlap)
    apart = Retriever(chunks, embed).retrieve("kettle", k)
    merged = Retriever(chunks, embed, merge=True).retrieve("kettle", k)
    assert sorted(id_ for run in merged["merged_ids"] for id_ in run) == sorted(ids(apart))
    assert merged["score"].round(9).is_monotonic_decreasing
    for hit in merged.itertuples():
        assert texts[hit.doc_id][hit.start : hit.end] == hit.text
        assert hit.chunk_id == hit.merged_ids[0]
        same_document = merged[merged["doc_id"] == hit.doc_id]
        assert (
            (same_document["start"] <= hit.end) & (same_document["end"] >= hit.start)
        ).sum() == 1


def test_a_merged_chunk_still_fits_a_prompt():
    chunks = chunk_documents(pd.DataFrame({"doc_id": ["a"], "text": ["kettle " * 900]}))
    merged = Retriever(chunks, embed, merge=True).retrieve("kettle", 50)
    assert merged["text"].str.len().between(500, 2000).all()
    assert merged["merged_ids"].map(len).sum() == len(chunks) > len(merged)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"search": "fuzzy"}, ValueError, "search .* dense, keyword, hybrid"),
        ({"fusion": "mean"}, ValueError, "fusion"),
        ({"rerank": True}, TypeError, "rerank must be a function"),
        ({"rerank": lambda question, texts: [1.0]}, ValueError, "one finite score for each"),
        ({"index": "ivf"}, TypeError, "index must be a function"),
        ({"dedupe": True}, TypeError, "dedupe"),
        ({"mmr": 1.5}, ValueError, "mmr"),
        ({"per_document": 0}, ValueError, "per_document"),
        ({"merge": True}, ValueError, "no column 'start'"),
    ],
)
def test_bad_options_are_refused(options, error, message):
    with pytest.raises(error, match=message):
        Retriever(table(TEXTS), embed, **options).retrieve("kettle")


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda r: r.retrieve(["kettle"]), TypeError, "question must be a string"),
        (lambda r: r.retrieve("kettle", -1), ValueError, "k "),
        (lambda r: r.retrieve_many("kettle"), TypeError, "questions must be a list"),
        (lambda r: r.retrieve_many(["kettle", None]), TypeError, "row 1"),
        (lambda r: r.passing("kettle", min_score=float("nan")), ValueError, "min_score"),
    ],
)
def test_bad_questions_are_refused(call, error, message):
    with pytest.raises(error, match=message):
        call(Retriever(table(TEXTS), embed))


def test_an_embedder_that_changes_width_is_refused():
    retriever = Retriever(table(TEXTS), lambda texts: np.ones((len(texts), len(texts))))
    with pytest.raises(ValueError, match="width 1 for questions but 5"):
        retriever.retrieve("kettle")

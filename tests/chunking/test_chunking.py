import re
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers.chunking import chunk_documents

PIECES = ["a", "word", "é😀", " ", "  ", ". ", "!", "\n", "\n\n", "\r\n\r\n", "。", '." ', "x" * 15]
texts = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)
shapes = st.integers(1, 30).flatmap(lambda size: st.tuples(st.just(size), st.integers(0, size - 1)))


def table(*texts):
    return pd.DataFrame({"doc_id": [f"d{n}" for n in range(len(texts))], "text": list(texts)})


def naive_chunks(docs, size, overlap):
    rows = []
    for doc_id, text in zip(docs["doc_id"], docs["text"], strict=True):
        for n, start in enumerate(range(0, len(text) if text.strip() else 0, size - overlap)):
            end = min(start + size, len(text))
            rows.append([f"{doc_id}#{n}", doc_id, start, end, text[start:end]])
            if end == len(text):
                break
    return rows


@given(st.lists(texts, max_size=4), shapes)
def test_matches_a_naive_loop(documents, shape):
    docs = table(*documents)
    assert chunk_documents(docs, *shape).to_numpy().tolist() == naive_chunks(docs, *shape)


@settings(max_examples=500)
@given(texts, shapes)
def test_sentence_chunks_fit_cover_and_advance(text, shape):
    size, overlap = shape
    chunks = chunk_documents(table(text), size, overlap, "sentence")
    spans = list(zip(chunks["start"], chunks["end"], strict=True))
    assert chunks["text"].tolist() == [text[start:end] for start, end in spans]
    assert all(0 < end - start <= size and text[start:end].strip() for start, end in spans)
    covered = {place for start, end in spans for place in range(start, end)}
    assert all(place in covered for place, char in enumerate(text) if not char.isspace())
    assert all(a < c and b < d and b - c <= overlap for (a, b), (c, d) in pairwise(spans))
    for word in re.finditer(r"[^\s。]+", text):
        if len(word[0]) < size and "。" not in text:
            assert not any(word.start() < end < word.end() for _, end in spans)


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("One. Two.\n\nThree. Four is too long to fit.", "One. Two."),
        ("One. Two.\r\n\r\nThree. Four is too long.", "One. Two."),
        ("One. Two is here. Three is too long.", "One. Two is here."),
        ('She said "go." Then a long wait came', 'She said "go."'),
        ("Go. Ask Mr. Ames about the rest", "Go."),
        ("no stop in this line at all, ever", "no stop in this line"),
        ("x" * 30, "x" * 20),
        ("第一句。第二句。" + "长" * 30, "第一句。第二句。"),
    ],
)
def test_prefers_paragraph_then_sentence_then_word(text, first):
    assert chunk_documents(table(text), 20, 0, "sentence")["text"][0] == first


@pytest.mark.parametrize("boundary", ["char", "sentence"])
def test_blank_documents_give_no_rows(boundary):
    for docs in (table(), table(np.nan), table(None, np.nan, pd.NA, "", " \n\u00a0")):
        chunks = chunk_documents(docs, boundary=boundary)
        assert list(chunks) == ["chunk_id", "doc_id", "start", "end", "text"]
        assert chunks.empty


def test_ids_keep_their_type_and_the_input_is_untouched():
    docs = pd.DataFrame({"doc_id": [7, "007"], "text": ["ab", "c"]}, index=[5, 5])
    before = docs.copy()
    chunks = chunk_documents(docs, 10**30, 10**29)
    assert chunks["doc_id"].tolist() == [7, "007"]
    assert chunks["chunk_id"].tolist() == ["7#0", "007#0"]
    pd.testing.assert_frame_equal(docs, before)


@pytest.mark.parametrize(
    ("docs", "options", "cause"),
    [
        (table("a"), {"size": 5, "overlap": 5}, "overlap"),
        (table("a"), {"overlap": -1}, "overlap"),
        (table("a"), {"size": 0, "overlap": 0}, "size"),
        (table("a"), {"size": 500.5}, "size"),
        (table("a"), {"boundary": "word"}, "boundary"),
        (table("a").drop(columns="text"), {}, "text"),
        (table("a", 5), {}, "row 1"),
        (table("a", "b").assign(doc_id=["x", None]), {}, "missing in row 1"),
        (table("a", "b").assign(doc_id=["x", "x"]), {}, "rows 0 and 1"),
        (table("a", "b").assign(doc_id=[7, "7"]), {}, "same chunk_id"),
        ([["a", "b"]], {}, "DataFrame"),
    ],
)
def test_bad_input_is_refused_with_its_cause(docs, options, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        chunk_documents(docs, **options)

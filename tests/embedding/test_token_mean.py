import copy
import json
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers.embedding import embed_documents, tokenize
from helpers.resources import DATA_DIR

CASES = json.loads((DATA_DIR / "spec_cases.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("case", [case for case in CASES if case["function"] == "embed_documents"])
def test_worked_examples(case):
    assert embed_documents(**case["args"]) == case["expected"]


@given(st.text() | st.text("aZ9_-' İK²٣éß\n\ud800"))
def test_tokens_are_the_runs_of_the_lower_cased_text(text):
    assert tokenize(text) == re.findall("[a-z0-9]+", text.lower())


@given(
    st.lists(st.text("abAB1 ,é", max_size=20), max_size=6),
    st.dictionaries(st.text("abA1", max_size=2), st.tuples(st.integers(-9, 9), st.integers(-9, 9))),
)
def test_equals_a_plain_loop_and_changes_no_input(texts, table):
    docs = [[number, text] for number, text in enumerate(texts)]
    before = copy.deepcopy((docs, table))
    found = embed_documents(docs, table)
    assert (docs, table) == before
    for number, text in docs:
        known = [table[token] for token in re.findall("[a-z0-9]+", text.lower()) if token in table]
        mean = [sum(column) / len(known) for column in zip(*known, strict=True)]
        assert found[number] == (mean or [0.0] * (2 if table else 0))
        assert all(type(value) is float for value in found[number])


def test_a_long_document_counts_every_token():
    assert embed_documents([["d", "a " * 3000 + "b " * 1000]], {"a": [4], "b": [8]}) == {"d": [5.0]}


def test_keys_that_no_text_can_give_are_never_matched():
    table = {"": [9], 7: [9], "\ud800": [9], "a b": [9], "A": [9], np.str_("a"): [2]}
    assert embed_documents([["d", " A b 7 \ud800 "]], table) == {"d": [2.0]}


def test_float32_vectors_are_summed_in_float64():
    table = {"a": np.float32([2**24]), "b": np.float32([1])}
    assert embed_documents([["d", "a b"]], table) == {"d": [2**23 + 0.5]}


def test_ids_keep_their_type_and_missing_text_is_empty():
    found = embed_documents([[7, "a"], ["7", None], ["007", pd.NA]], {"a": [2]})
    assert found == {7: [2.0], "7": [0.0], "007": [0.0]}


@pytest.mark.parametrize(
    ("docs", "table", "message"),
    [
        ([["a", "x"], ["a", "y"]], {}, "repeats 'a' in rows 0 and 1"),
        ([[None, "x"]], {}, "missing in row 0"),
        (["ab"], {}, "row 0"),
        ([["a", "x"], ["b", 3]], {}, "row 1"),
        (pd.DataFrame({"doc_id": [1], "text": ["x"]}), {}, "pairs"),
        ([], [[1]], "must be a dict"),
        ([], {"a": [1, 2], "b": [1]}, r"\['b'\] has 1 numbers"),
        ([], {"a": [1], "b": [float("nan")]}, r"\['b'\].*finite"),
        ([], {"a": [1], "b": [None]}, r"\['b'\].*finite"),
        ([], {"a": [1], "b": ["2"]}, r"\['b'\]"),
        ([], {"a": 1}, r"\['a'\]"),
        ([], {"a": [[1]]}, r"\['a'\]"),
    ],
)
def test_bad_input_is_named(docs, table, message):
    with pytest.raises((TypeError, ValueError), match=message):
        embed_documents(docs, table)

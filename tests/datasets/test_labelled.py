import pandas as pd
import pytest

from helpers.datasets import LabelledSet

DOCS = pd.DataFrame({"doc_id": ["a"], "text": ["words"]})


def questions(labels):
    ids = list(range(len(labels)))
    return pd.DataFrame({"query_id": ids, "query_text": "?", "relevant_doc_ids": labels})


def test_only_a_listed_id_or_a_positive_grade_makes_a_question_answerable():
    asked = questions([[], ["a"], {"a": 0}, {"a": 2}, {}, [0]]).set_axis([5] * 6)
    labelled = LabelledSet("mine", DOCS, asked)
    assert labelled.answerable["query_id"].to_dict() == {0: 1, 1: 3, 2: 5}
    assert labelled.unanswerable["query_id"].to_dict() == {0: 0, 1: 2, 2: 4}


def test_no_questions_keep_their_columns():
    labelled = LabelledSet("mine", DOCS, questions([]))
    assert labelled.answerable.shape == labelled.unanswerable.shape == (0, 3)


def test_a_missing_column_is_named():
    with pytest.raises(ValueError, match="questions has no column 'relevant_doc_ids'"):
        LabelledSet("mine", DOCS, questions([[]]).drop(columns="relevant_doc_ids"))

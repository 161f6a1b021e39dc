import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers.embedding import batching, embed_batched
from tests.embedding.toy import Toy, numbered


@given(st.lists(st.text("ab", max_size=3), min_size=1), st.integers(1, 5))
def test_each_distinct_text_is_embedded_once_in_full_batches(texts, size):
    toy = Toy(fingerprint=None)
    np.testing.assert_array_equal(embed_batched(texts, toy, batch_size=size), toy.expected(texts))
    assert toy.embedded == list(dict.fromkeys(texts))
    assert all(len(call) == size for call in toy.calls[:-1])
    assert len(toy.calls[-1]) <= size


def test_no_texts_means_no_call():
    toy = Toy()
    assert embed_batched([], toy).shape == (0, 0)
    assert toy.calls == []


def test_a_column_is_read_by_position():
    column = pd.Series(["b", "a"], index=[5, 2])
    np.testing.assert_array_equal(embed_batched(column, Toy()), Toy().expected(["b", "a"]))


def test_an_embedder_may_reuse_its_buffer_and_empty_its_argument():
    buffer = np.zeros((1, 1))

    def embed(texts):
        buffer[0, 0] = len(texts.pop())
        return buffer

    assert embed_batched(["a", "bb"], embed, batch_size=1).tolist() == [[1.0], [2.0]]


@pytest.mark.parametrize(
    ("embed", "message"),
    [
        (lambda texts: np.ones((1, 2)), "1 rows for 2 texts"),
        (lambda texts: np.ones(len(texts)), "2-D"),
        (lambda texts: np.ones((len(texts), len(texts))), "width 2 and then of width 1"),
        (lambda texts: [[1.0], [np.nan]], "row 1"),
        (lambda texts: [[1.0], [1.0, 2.0]], "one width"),
        (lambda texts: None, "2-D"),
    ],
)
def test_bad_replies_are_refused(embed, message):
    with pytest.raises(ValueError, match=message):
        embed_batched(["a", "b", "c"], embed, batch_size=2)


@pytest.mark.parametrize("texts", ["abc", None, ["a", None], {"a"}, pd.DataFrame({"text": ["a"]})])
def test_bad_texts_are_refused(texts):
    with pytest.raises(TypeError, match="texts"):
        embed_batched(texts, Toy())


def test_only_long_work_shows_a_bar_and_only_on_stderr(capsys, monkeypatch):
    monkeypatch.setattr(batching, "QUIET_SECONDS", 0)
    embed_batched(numbered(3), Toy())
    assert capsys.readouterr() == ("", "")
    embed_batched(numbered(300), Toy())
    out, err = capsys.readouterr()
    assert (out, "Embedding" in err) == ("", True)

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers.answering import find_citations, parse_citations

KNOWN = ["a#0", "a#1", "b#1", "Smith, Jo; notes [v2].pdf#3", "my `odd` (1).md#0"]


@pytest.mark.parametrize(
    ("text", "valid", "invalid"),
    [
        ("[Source: a#0] [b#1 and a#1]", ["a#0", "b#1", "a#1"], []),
        ("[a#0, and b#1] [a#0 and z#9] [cats and dogs]", ["a#0", "b#1"], ["z#9"]),
        ("", [], []),
        ("x [a#0]", ["a#0"], []),
        ("[b#1, a#0]", ["b#1", "a#0"], []),
        ("[a#0; b#1]", ["a#0", "b#1"], []),
        ("[a#0][b#1][a#0]", ["a#0", "b#1"], []),
        ("［a#0，b#1］【a#1】", ["a#0", "b#1", "a#1"], []),
        ("[ a#0 ,\nb#1 , ]", ["a#0", "b#1"], []),
        ("[[a#0]] [see [b#1]]", ["a#0", "b#1"], []),
        ("[a#0, Smith, Jo; notes [v2].pdf#3]", ["a#0", KNOWN[3]], []),
        ("[my `odd` (1).md#0] and [a#0] `x`", [KNOWN[4], "a#0"], []),
        ("[a#10] [A#0] [a#10] [old a#0]", [], ["a#10", "A#0", "old a#0"]),
        ("[1] [2, 3] [Source 4] [a] [notes.md]", [], ["1", "2", "3", "Source 4", "a", "notes.md"]),
        ("[z#9, a#0; 7, bogus]", ["a#0"], ["z#9", "7", "bogus"]),
        ("[Lee, Al.pdf#2] [notes [v3].pdf#1]", [], ["Lee, Al.pdf#2", "notes [v3].pdf#1"]),
        ("[sic] [...] [] [ ] [x] [Applause] [emphasis added] [i.e., in May]", [], []),
        ("[a#0](http://x/[1]) ![1](b.png) [see [a#0]](x_(y))", [], []),
        ("[the page][1]\n\n[1]: https://example.org", [], []),
        ("[a#0] (an aside)", ["a#0"], []),
        ("`[a#0]` ``x ` [1]`` [b#1]", ["b#1"], []),
        ("```py\nx[0]\n\n[a#0]\n```\n[b#1]\n~~~\n[2]\n~~~", ["b#1"], []),
        ("```[a#0]``` [b#1]", ["b#1"], []),
        ("a stray ` mark [a#0]\n\nand ` another [b#1]", ["a#0", "b#1"], []),
        ("[never closed [a#0] a#1 [b#1", ["a#0"], []),
    ],
)
def test_reads_each_form(text, valid, invalid):
    assert parse_citations(text, KNOWN) == (valid, invalid)


def test_ids_keep_their_type():
    valid, invalid = parse_citations("[7] [007] [8]", pd.Series([7, 9]))
    assert (valid, invalid) == ([7], ["007", "8"])
    assert type(valid[0]) is int
    assert parse_citations("[7]", ["7", 7]) == (["7"], [])


def test_a_word_is_a_made_up_id_where_ids_are_words():
    assert parse_citations("[alpha] [gamma] [sic]", {"alpha", "beta"}) == (["alpha"], ["gamma"])


def test_places_are_exact():
    text = "Free [a#0, 3] now【b#1】."
    assert [text[c.start : c.end] for c in find_citations(text, KNOWN)] == ["[a#0, 3]", "【b#1】"]


@pytest.mark.parametrize(("text", "known"), [(None, []), ("x", "a#0"), ("x", None)])
def test_refuses_wrong_types(text, known):
    with pytest.raises(TypeError, match=r"text|known_ids"):
        parse_citations(text, known)


@pytest.mark.parametrize("piece", ["[", "[a,", "` ``", "[a](", " ", "\n", "[x[y]", "[1](()"])
def test_survives_long_runs_of_marks(piece):
    assert parse_citations("[a#0] [" + piece * 20_000, KNOWN)[0] == ["a#0"]


@given(
    st.lists(st.text("ab ,;[]()`【】\n\\.", max_size=8), min_size=1, max_size=4, unique=True),
    st.sampled_from([", ", "; ", "][", "] and ["]),
)
def test_any_file_name_can_be_cited(names, joint):
    ids = [f"{name}#{n}" for n, name in enumerate(names)]
    assert parse_citations(f"So [{joint.join(ids)}].", ids) == (ids, [])


@given(st.text("ab#01 ,;[]()`\n", max_size=40))
def test_valid_and_invalid_never_mix_or_repeat(text):
    valid, invalid = parse_citations(text, ["a#0", "b#1"])
    assert set(valid) <= {"a#0", "b#1"}
    assert len({*valid, *invalid}) == len(valid) + len(invalid)
    assert all(cited in text for cited in valid + invalid)

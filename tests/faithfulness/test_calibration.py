from fractions import Fraction
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers.faithfulness import choose_threshold, confusion_matrix


@given(st.lists(st.tuples(st.integers(0, 8), st.booleans()), max_size=20))
def test_the_cut_is_the_lowest_of_the_best(pairs):
    pairs = [*pairs, (2, True), (5, False)]

    def balanced(cut):
        good, wrong = ([s for s, label in pairs if label == wanted] for wanted in (True, False))
        passed, flagged = sum(s >= cut for s in good), sum(s < cut for s in wrong)
        return Fraction(passed, len(good)) + Fraction(flagged, len(wrong))

    cuts = [(a + b) / 2 for a, b in pairwise(sorted({score for score, _ in pairs}))]
    assert choose_threshold(*zip(*pairs, strict=True)) == max(cuts, key=balanced)


def test_the_cut_parts_neighbouring_floats():
    assert choose_threshold([1.0, 1 + 2**-52], [False, True]) > 1.0


@pytest.mark.parametrize(
    ("scores", "supported", "message"),
    [
        ([0, 1], [True, True], "both True and False"),
        ([], [], "both True and False"),
        ([1, 1], [True, False], "no cut parts them"),
        ([0, float("nan")], [True, False], "nan in row 1"),
        ([0, 1], ["yes", "no"], "'yes' in row 0"),
        ([0, 1], [True, None], "None in row 1"),
        ([0, 1, 2], [True, False], "one of each"),
    ],
)
def test_bad_pairs_are_refused(scores, supported, message):
    with pytest.raises(ValueError, match=message):
        choose_threshold(scores, supported)


def test_confusion_matrix_has_labels_down_and_verdicts_across():
    counts = confusion_matrix([1, 0, 0, 1, 1, 1], [1, 1, 1, 0, 0, 0])
    assert counts.to_dict("index") == {
        "supported": {"passed": 1, "flagged": 2},
        "unsupported": {"passed": 3, "flagged": 0},
    }
    assert confusion_matrix([], []).to_numpy().tolist() == [[0, 0], [0, 0]]

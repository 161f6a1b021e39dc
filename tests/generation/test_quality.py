from pathlib import Path

import pytest

from helpers.loading import load_labelled_set
from helpers.pipeline import Pipeline

XQUAD = Path(__file__).parents[3] / "shared" / "data" / "xquad" / "xquad.en.json"


@pytest.mark.full
@pytest.mark.skipif(not XQUAD.exists(), reason="XQuAD is not at ../shared/data/xquad")
def test_the_defaults_meet_their_targets_on_xquad():
    xquad = load_labelled_set(XQUAD)
    shares = Pipeline(xquad.docs).evaluate(xquad.questions[1::2]).answer_metrics()
    assert shares["contains_answer"].mean >= 0.80
    assert shares["cites_answer"].mean >= 0.88

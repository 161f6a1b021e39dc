"""Faithfulness: does each sentence of an answer follow from the chunks that it cites?"""

from helpers.faithfulness.calibration import choose_threshold, confusion_matrix
from helpers.faithfulness.claims import split_claims
from helpers.faithfulness.judges import JUDGES, Judge, get_judge
from helpers.faithfulness.verify import score_citations, verify_answer

__all__ = [
    "JUDGES",
    "Judge",
    "choose_threshold",
    "confusion_matrix",
    "get_judge",
    "score_citations",
    "split_claims",
    "verify_answer",
]

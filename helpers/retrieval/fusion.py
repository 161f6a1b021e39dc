"""Ways to turn a chunk's cosine and its keyword score into one number."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

RANK_CONSTANT = 60

# Chunks that have nothing to do with a question still cover up to about this much of it.
CHANCE_COVERAGE = 0.3
COVERAGE_WEIGHT = 15.0  # standard deviations of cosine for each unit of coverage above chance
_TIE_BREAK = 0.25  # lets a weak match decide where the cosines cannot
_CODE_COVERAGE = 0.5  # added for an exact rare code, which a long question would dilute


class Evidence(NamedTuple):
    """What is known of each candidate, and the corpus-wide scores to judge that against."""

    cosines: np.ndarray
    coverage: np.ndarray  # BM25, on the scale of `BM25Index.coverage`
    has_code: np.ndarray
    corpus_cosines: np.ndarray
    corpus_coverage: np.ndarray


def coverage_fusion(evidence: Evidence) -> np.ndarray:
    """The cosine's z-score, plus a bonus for covering more of the question than chance would.

    Ranks and z-scores are relative: they crown the best keyword match even when it is a poor
    one, as for a question that is worded unlike its answer. Coverage then stays silent.
    """
    coverage = evidence.coverage + _CODE_COVERAGE * evidence.has_code
    bonus = COVERAGE_WEIGHT * np.maximum(coverage - CHANCE_COVERAGE, 0) + _TIE_BREAK * coverage
    return z_scores(evidence.cosines, evidence.corpus_cosines) + bonus


def rank_fusion(evidence: Evidence) -> np.ndarray:
    """Reciprocal rank fusion. A chunk that matches no keyword has no place in that ranking."""
    from_keywords = (evidence.coverage > 0) / (RANK_CONSTANT + _ranks(evidence.coverage))
    return 1 / (RANK_CONSTANT + _ranks(evidence.cosines)) + from_keywords


def score_fusion(evidence: Evidence) -> np.ndarray:
    """The sum of the two z-scores."""
    from_keywords = z_scores(evidence.coverage, evidence.corpus_coverage)
    return z_scores(evidence.cosines, evidence.corpus_cosines) + from_keywords


FUSIONS: dict[str, Callable[[Evidence], np.ndarray]] = {
    "coverage": coverage_fusion,
    "rank": rank_fusion,
    "score": score_fusion,
}
DEFAULT_FUSION = "coverage"


def z_scores(scores: np.ndarray, corpus: np.ndarray) -> np.ndarray:
    """How many standard deviations each of `scores` lies above the mean of `corpus`."""
    if len(corpus) == 0 or (spread := corpus.std()) < 1e-9:
        return np.zeros(len(scores))
    return (scores - corpus.mean()) / spread


def _ranks(scores: np.ndarray) -> np.ndarray:
    return np.argsort(-scores, kind="stable").argsort() + 1

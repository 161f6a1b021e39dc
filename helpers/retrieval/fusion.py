"""Ways to turn a chunk's cosine and its BM25 score into one number."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

RANK_CONSTANT = 60


class Evidence(NamedTuple):
    """What one kind of search says of the candidates, and of the corpus as a whole."""

    scores: np.ndarray
    background: np.ndarray

    def z_scores(self) -> np.ndarray:
        """How many standard deviations each candidate lies above the corpus's mean."""
        spread = self.background.std()
        if spread < 1e-9:
            return np.zeros(len(self.scores))
        return (self.scores - self.background.mean()) / spread

    def ranks(self) -> np.ndarray:
        """Each candidate's place, from 1."""
        return np.argsort(-self.scores, kind="stable").argsort() + 1


def rank_fusion(dense: Evidence, keyword: Evidence) -> np.ndarray:
    """Reciprocal rank fusion. A chunk that matches no keyword has no place in that ranking."""
    from_keywords = (keyword.scores > 0) / (RANK_CONSTANT + keyword.ranks())
    return 1 / (RANK_CONSTANT + dense.ranks()) + from_keywords


def score_fusion(dense: Evidence, keyword: Evidence) -> np.ndarray:
    """The sum of the two z-scores."""
    return dense.z_scores() + keyword.z_scores()


FUSIONS: dict[str, Callable[[Evidence, Evidence], np.ndarray]] = {
    "rank": rank_fusion,
    "score": score_fusion,
}
DEFAULT_FUSION = "score"

"""The first stage of retrieval: the chunks that dense, keyword or hybrid search puts on top."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from helpers.lexical import BM25Index
from helpers.lexical.tokens import code_spellings, tokenize, whole_codes
from helpers.retrieval.fusion import FUSIONS, Evidence
from helpers.retrieval.index import VectorIndex

SEARCHES = ("dense", "keyword", "hybrid")
# Each half of a hybrid search nominates at least this many chunks.
_NOMINEES = 100
# The spread of a question's cosines is measured on about this many chunks, evenly spaced, so
# that an approximate index is not undone by a scan of every vector.
_BACKGROUND_ROWS = 500
# A code is rare if it is in no more chunks than the larger of these allows.
_RARE_CHUNKS, _RARE_SHARE = 10, 0.02


class Candidates(NamedTuple):
    """Positions in the chunk table, with what each scored and its cosine."""

    rows: np.ndarray
    scores: np.ndarray
    cosines: np.ndarray

    def take(self, positions: Sequence[int] | np.ndarray) -> "Candidates":
        chosen = np.asarray(positions, dtype=np.intp)
        return Candidates(self.rows[chosen], self.scores[chosen], self.cosines[chosen])

    def best_first(self) -> "Candidates":
        """Sorted by score. Scores that only rounding parts keep their order."""
        return self.take(np.argsort(-self.scores.round(12), kind="stable"))


class CandidateSearch:
    """The indexes over one list of chunks, and one way of searching them."""

    def __init__(
        self,
        texts: list[str],
        vectors: np.ndarray,
        search: str,
        fusion: str,
        index: Callable[[np.ndarray], Any] | None,
        cache: bool,
    ) -> None:
        self._texts, self._search = texts, search
        self._fuse = FUSIONS[fusion]
        self._exact = VectorIndex(vectors)
        needs_another = index not in (None, VectorIndex) and search != "keyword"
        self._index = index(vectors) if index and needs_another else self._exact
        self._background = np.linspace(
            0, len(texts) - 1, min(len(texts), _BACKGROUND_ROWS), dtype=np.intp
        )
        self._keywords = BM25Index([] if search == "dense" else texts, cache=cache)

    def top(self, questions: list[str], vectors: np.ndarray, depth: int) -> list[Candidates]:
        """Each question's candidates, best first. Fewer than `depth` means there are no more."""
        if self._search == "dense":
            found = zip(vectors, *self._index.search(vectors, depth), strict=True)
            return [self._dense(*one) for one in found]
        if self._search == "keyword":
            found = zip(vectors, *self._keywords.search(questions, depth), strict=True)
            return [self._keyword(*one) for one in found]
        depth = max(depth, _NOMINEES)
        dense_rows, _ = self._index.search(vectors, depth)
        keyword_rows, keyword_scores = self._keywords.search(questions, depth)
        nominees = np.hstack([dense_rows, np.where(keyword_scores > 0, keyword_rows, -1)])
        return [
            self._hybrid(question, vector, np.unique(rows[rows >= 0]), depth)
            for question, vector, rows in zip(questions, vectors, nominees, strict=True)
        ]

    def has_rare_code(self, question: str, texts: list[str]) -> np.ndarray:
        """Which of `texts` hold a rare code that `question` names. Dense search knows of none."""
        most = max(_RARE_CHUNKS, _RARE_SHARE * len(self._texts))
        frequency = self._keywords.document_frequency
        codes = {code for code in whole_codes(question) if 0 < frequency(code) <= most}
        found = [bool(codes and codes & code_spellings(text)) for text in texts]
        return np.array(found, dtype=bool)

    def has_every_term(self, question: str, texts: list[str]) -> np.ndarray:
        """Which of `texts` hold all of `question`'s terms. One term alone proves too little."""
        terms = set(tokenize(question))
        applies = self._search != "dense" and len(terms) > 1
        return np.array([applies and terms.issubset(tokenize(text)) for text in texts], dtype=bool)

    def _dense(self, vector: np.ndarray, rows: np.ndarray, scores: np.ndarray) -> Candidates:
        if self._index is self._exact:
            cosines = scores.astype(np.float64)
            return Candidates(rows, cosines, cosines)
        # An approximate index pads with row -1, and its scores may be estimates.
        rows = np.unique(rows[rows >= 0])
        cosines = self._exact.similarity(vector, rows)
        return Candidates(rows, cosines, cosines).best_first()

    def _keyword(self, vector: np.ndarray, rows: np.ndarray, scores: np.ndarray) -> Candidates:
        rows, scores = rows[scores > 0], scores[scores > 0]
        return Candidates(rows, scores, self._exact.similarity(vector, rows))

    def _hybrid(
        self, question: str, vector: np.ndarray, rows: np.ndarray, depth: int
    ) -> Candidates:
        cosines = self._exact.similarity(vector, rows)
        coverage = self._keywords.coverage(question)
        evidence = Evidence(
            cosines=cosines.round(12),
            coverage=coverage[rows],
            has_code=self.has_rare_code(question, [self._texts[row] for row in rows]),
            corpus_cosines=self._exact.similarity(vector, self._background),
            corpus_coverage=coverage,
        )
        ranked = Candidates(rows, self._fuse(evidence), cosines).best_first()
        return ranked.take(np.arange(min(depth, len(rows))))

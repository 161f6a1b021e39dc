"""From a question to its best chunks: search, then the optional steps that refine the list."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from helpers.embedding import Embed, embed_batched, unit_rows
from helpers.embedding.batching import text_list
from helpers.retrieval import diversity
from helpers.retrieval.candidates import SEARCHES, Candidates, CandidateSearch
from helpers.retrieval.fusion import DEFAULT_FUSION, FUSIONS
from helpers.retrieval.rerank import Reranker
from helpers.validation import column_texts, require_columns, whole_number

# The reranker and MMR choose among this many chunks, or twice k if that is more.
POOL_SIZE = 20
_QUESTIONS_PER_BLOCK = 256


class Retriever:
    """Finds the chunks that best answer a question. Each chunk is embedded once, here.

    search: "dense" (cosine), "keyword" (BM25) or "hybrid" (both, combined by `fusion`).
    rerank: a `(question, texts) -> scores` callable that rescores the best candidates.
    dedupe: drop a chunk whose cosine with a better one is at least this, such as 0.95.
    mmr: choose by maximal marginal relevance, with this weight on relevance, such as 0.7.
    per_document: return at most this many chunks of one document.
    merge: join results that overlap or touch, which may leave fewer than k rows.
    index: a `vectors -> index` callable, to search with in place of the exact `VectorIndex`.
    """

    def __init__(
        self,
        chunks: pd.DataFrame,
        embed: Embed,
        *,
        search: str = "dense",
        fusion: str = DEFAULT_FUSION,
        rerank: Reranker | None = None,
        dedupe: float | None = None,
        mmr: float | None = None,
        per_document: int | None = None,
        merge: bool = False,
        index: Callable[[np.ndarray], Any] | None = None,
    ) -> None:
        require_columns(chunks, "chunks", ["text"] if per_document is None else ["doc_id", "text"])
        _require_choice(search, "search", SEARCHES)
        _require_choice(fusion, "fusion", tuple(FUSIONS))
        _require_callable(embed, "embed", "get_embedder()")
        if rerank is not None:
            _require_callable(rerank, "rerank", "get_reranker()")
        if index is not None:
            _require_callable(index, "index", 'get_index("ivf")')
        self._rerank = rerank
        self._dedupe = _fraction(dedupe, "dedupe", 0.95)
        self._mmr = _fraction(mmr, "mmr", 0.7)
        self._cap = None if per_document is None else whole_number(per_document, "per_document", 1)
        self._merge = merge
        self._texts = column_texts(chunks["text"], "chunks['text']")
        if merge:
            _require_offsets(chunks, self._texts)

        self.chunks = chunks.reset_index(drop=True)
        self.embed = embed
        self._doc_ids = chunks["doc_id"].tolist() if "doc_id" in chunks else []
        if self._texts:
            self._vectors = embed_batched(self._texts, embed)
            # Keywords go to disk only where the vectors do.
            cache = getattr(embed, "fingerprint", None) is not None
            self._search = CandidateSearch(self._texts, self._vectors, search, fusion, index, cache)

    def retrieve(self, question: str, k: int = 5) -> pd.DataFrame:
        """The best `k` chunks, best first. `score` orders them and `similarity` is the cosine."""
        if not isinstance(question, str):
            raise TypeError(
                f"question must be a string, not a {type(question).__name__}; "
                "for several, use retrieve_many"
            )
        return self.retrieve_many([question], k)[0]

    def retrieve_many(self, questions: Iterable[str], k: int = 5) -> list[pd.DataFrame]:
        """`retrieve` for each question, embedding and searching them together."""
        tables = [self._table(found) for found in self._find(questions, k, self._cap)]
        return [diversity.merge_neighbours(table) for table in tables] if self._merge else tables

    def retrieve_documents(self, questions: Iterable[str], k: int = 5) -> list[pd.DataFrame]:
        """For each question, the best chunk of each of its best `k` documents."""
        require_columns(self.chunks, "chunks", ["doc_id"])
        return [self._table(found) for found in self._find(questions, k, cap=1)]

    def passing(self, question: str, k: int = 5, min_score: float | None = None) -> pd.DataFrame:
        """The rows of `retrieve` whose `similarity` is at least `min_score`.

        `None` takes the embedder's own `min_score`; if it has none, any similarity above 0 passes.
        Under keyword and hybrid search, so does a chunk with a rare code that the question names,
        and, unless you give a `min_score`, one that holds every term of the question.
        """
        by_default = min_score is None
        if by_default:
            min_score = getattr(self.embed, "min_score", None)
        if min_score is not None and math.isnan(_number(min_score, "min_score", 0.3)):
            raise ValueError("min_score is NaN; pass a number, or None for the embedder's default")
        hits = self.retrieve(question, k)
        cosines = hits["similarity"].to_numpy()
        passes = cosines > 0 if min_score is None else cosines >= min_score
        if len(hits):
            texts = column_texts(hits["text"], "chunks['text']")
            passes |= self._search.has_rare_code(question, texts)
            if by_default:  # a chunk on several topics has a low cosine with each of them
                passes |= self._search.has_every_term(question, texts)
        return hits[passes].reset_index(drop=True)

    def _find(self, questions: Iterable[str], k: int, cap: int | None) -> Iterator[Candidates]:
        listed = text_list(questions, "questions")
        k = min(whole_number(k, "k"), len(self._texts))
        if not (k and listed):
            nothing = Candidates(np.empty(0, dtype=np.intp), np.empty(0), np.empty(0))
            yield from [nothing] * len(listed)
            return
        vectors = embed_batched(listed, self.embed)
        if vectors.shape[1] != self._vectors.shape[1]:
            raise ValueError(
                f"embed gave width {vectors.shape[1]} for questions but {self._vectors.shape[1]} "
                "for chunks; use one model for both"
            )
        wanted = k if self._rerank is None and self._mmr is None else max(POOL_SIZE, 2 * k)
        depth = wanted if cap is None and self._dedupe is None else 8 * wanted
        for start in range(0, len(listed), _QUESTIONS_PER_BLOCK):
            block = slice(start, start + _QUESTIONS_PER_BLOCK)
            tops = self._search.top(listed[block], vectors[block], depth)
            for question, vector, top in zip(listed[block], vectors[block], tops, strict=True):
                # One document's chunks, or one passage's copies, can fill any fixed depth.
                reach = depth
                pool, is_full = self._shortlist(top, wanted, cap)
                while not is_full and reach <= len(top.rows) < len(self._texts):
                    reach *= 4
                    top = self._search.top([question], vector[None], reach)[0]
                    pool, is_full = self._shortlist(top, wanted, cap)
                yield self._choose(question, pool, k, cap)

    def _shortlist(self, top: Candidates, wanted: int, cap: int | None) -> tuple[Candidates, bool]:
        """The first `wanted` candidates that `dedupe` and the cap allow; and were there enough?"""
        if cap is None and self._dedupe is None:
            return top, True
        units = self._units(top) if self._dedupe is not None else np.empty(0)
        kept: list[int] = []
        seen: Counter[Hashable] = Counter()
        room = wanted
        for position, row in enumerate(top.rows.tolist()):
            doc_id = self._doc_ids[row] if cap else None
            over_cap = cap is not None and seen[doc_id] >= cap
            # A reranker sees the top whatever the cap: it may prefer a document's second chunk.
            if over_cap and (self._rerank is None or position >= wanted):
                continue
            if self._dedupe is not None and diversity.is_near_duplicate(
                units[position], units[kept], self._dedupe
            ):
                continue
            kept.append(position)
            seen[doc_id] += 1
            room -= not over_cap
            if not room:
                break
        return top.take(kept), not room

    def _choose(self, question: str, pool: Candidates, k: int, cap: int | None) -> Candidates:
        if not len(pool.rows):
            return pool
        if self._rerank is not None:
            reply = self._rerank(question, [self._texts[row] for row in pool.rows])
            pool = pool._replace(scores=_checked_scores(reply, len(pool.rows))).best_first()
            if cap is not None:
                doc_ids = (self._doc_ids[row] for row in pool.rows)
                pool = pool.take(diversity.cap_per_document(doc_ids, cap))
        if self._mmr is None:
            return pool.take(np.arange(min(k, len(pool.rows))))
        # MMR weighs relevance against a cosine, so other scores are stretched over the same range.
        relevance = np.interp(
            pool.scores,
            (pool.scores.min(), pool.scores.max()),
            (pool.cosines.min(), pool.cosines.max()),
        )
        picked = diversity.maximal_marginal_relevance(relevance, self._units(pool), k, self._mmr)
        return pool.take(sorted(picked))

    def _units(self, found: Candidates) -> np.ndarray:
        return unit_rows(self._vectors[found.rows].astype(np.float64))

    def _table(self, found: Candidates) -> pd.DataFrame:
        table = self.chunks.take(found.rows).reset_index(drop=True)
        table["score"] = found.scores
        table["similarity"] = found.cosines
        return table


def _checked_scores(reply: Any, count: int) -> np.ndarray:
    scores = np.asarray(reply, dtype=np.float64)
    if scores.shape != (count,) or not np.isfinite(scores).all():
        raise ValueError(
            f"rerank must return one finite score for each of the {count} texts; "
            f"it returned shape {scores.shape}, with {np.isfinite(scores).sum()} finite"
        )
    return scores


def _require_choice(value: Any, name: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise ValueError(f"{name} ({value!r}) is unknown; choose one of {', '.join(choices)}")


def _require_callable(value: Any, name: str, example: str) -> None:
    if not callable(value):
        raise TypeError(f"{name} must be a function, not a {type(value).__name__}; try {example}")


def _number(value: Any, name: str, example: float) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number or None, not {value!r}; try {example}")
    return float(value)


def _fraction(value: Any, name: str, example: float) -> float | None:
    if value is not None and not 0 <= _number(value, name, example) <= 1:
        raise ValueError(f"{name} ({value}) must be from 0 to 1; try {example}")
    return None if value is None else float(value)


def _require_offsets(chunks: pd.DataFrame, texts: list[str]) -> None:
    require_columns(chunks, "chunks", ["chunk_id", "doc_id", "start", "end"])
    wrong = np.flatnonzero((chunks["end"] - chunks["start"]).to_numpy() != list(map(len, texts)))
    if len(wrong):
        raise ValueError(
            f"chunks has a text in row {wrong[0]} whose length is not end - start, so it cannot "
            "be merged; use the rows of chunk_documents unedited, or merge=False"
        )

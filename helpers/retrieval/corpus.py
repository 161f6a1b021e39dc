"""One version of a retriever's chunks, with every index over them. An update makes a new one."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from helpers.embedding import embed_batched
from helpers.lexical import BM25Index
from helpers.protocols import Embed, EngineIndex, Index, QueryEmbedder, fingerprint_of
from helpers.retrieval.candidates import DenseCandidates, HybridCandidates, KeywordCandidates
from helpers.retrieval.dense import DenseSearch, MakeIndex
from helpers.retrieval.index import VectorIndex
from helpers.retrieval.texts import SearchedTexts


@dataclass(frozen=True)
class Recipe:
    """The arguments of `Retriever` that decide which indexes are built."""

    embed: Embed | None
    search: str
    fusion: str
    make_index: MakeIndex | None


class Corpus:
    """`chunks`, embedded and indexed.

    An update passes the `previous` version, and `kept`: which of its rows `chunks` begins with.
    Texts that it held are not embedded again, and an index in a database is updated in place.
    """

    def __init__(
        self,
        chunks: pd.DataFrame,
        recipe: Recipe,
        previous: "Corpus | None" = None,
        kept: np.ndarray | None = None,
    ) -> None:
        self.chunks = chunks.reset_index(drop=True)
        self.texts = SearchedTexts(chunks)
        self.doc_ids: list[Hashable] = chunks["doc_id"].tolist() if "doc_id" in chunks else []
        self._recipe = recipe
        # Before the vectors, so that its working memory is free again by the time they arrive.
        words = None if recipe.search == "dense" else self._word_index(previous)
        self.vectors: np.ndarray = self._embedded(previous)
        in_engine = previous._index if previous else None
        self._index: Index | None = (
            in_engine if isinstance(in_engine, EngineIndex) else self._new_index()
        )

        dense = None if recipe.embed is None else DenseSearch(self.vectors, self._index)
        self.keywords: KeywordCandidates | None = None
        self.search: DenseCandidates | KeywordCandidates | HybridCandidates
        if words is None:
            assert dense is not None  # `Retriever` refuses dense search without an embedder
            self.search = DenseCandidates(dense)
        else:
            self.search = self.keywords = KeywordCandidates(self.texts, words, dense)
            if dense and recipe.search == "hybrid":
                self.search = HybridCandidates(
                    self.texts, self.doc_ids, dense, self.keywords, recipe.fusion
                )
        # Last, so that a failure above leaves the engine as the previous version needs it.
        if isinstance(in_engine, EngineIndex) and kept is not None:
            in_engine.update(kept, self.vectors[kept.sum() :])

    def embed_questions(self, questions: list[str]) -> np.ndarray:
        embed = self._recipe.embed
        if embed is None:
            return np.empty((len(questions), 0))
        for_questions = embed.embed_queries if isinstance(embed, QueryEmbedder) else embed
        return self._same_width(embed_batched(questions, for_questions), "questions")

    def _word_index(self, previous: "Corpus | None") -> BM25Index:
        """An embedder without a fingerprint keeps everything off the disk, as does an update."""
        embed = self._recipe.embed
        cache = not previous and (embed is None or bool(fingerprint_of(embed)))
        return BM25Index(self.texts, cache=cache)

    def _embedded(self, previous: "Corpus | None") -> np.ndarray:
        embed = self._recipe.embed
        if embed is None:
            return np.empty((len(self.texts), 0))
        if previous is None or not previous.texts:
            return embed_batched(self.texts, embed)
        vector_of = dict(zip(previous.texts, previous.vectors, strict=True))
        if new := [text for text in self.texts if text not in vector_of]:
            vectors = previous._same_width(embed_batched(new, embed), "new chunks")
            vector_of.update(zip(new, vectors, strict=True))
        return np.array([vector_of[text] for text in self.texts] or previous.vectors[:0])

    def _new_index(self) -> Index | None:
        """The approximate index, if the search uses one."""
        make_index = self._recipe.make_index
        if make_index is None or make_index is VectorIndex or self._recipe.search == "keyword":
            return None
        return make_index(self.vectors) if self.texts else None

    def _same_width(self, vectors: np.ndarray, name: str) -> np.ndarray:
        if vectors.shape[1] != self.vectors.shape[1]:
            raise ValueError(
                f"embed gave width {vectors.shape[1]} for {name} but {self.vectors.shape[1]} "
                "for chunks; use one model for both"
            )
        return vectors

"""Find the vectors, documents or chunks that are closest to a query."""

from helpers.retrieval.candidates import SEARCHES
from helpers.retrieval.fusion import DEFAULT_FUSION, FUSIONS
from helpers.retrieval.index import VectorIndex
from helpers.retrieval.ranking import rank_documents, retrieve_top_k
from helpers.retrieval.rerank import get_reranker
from helpers.retrieval.retriever import Retriever
from helpers.retrieval.texts import searched_texts

__all__ = [
    "DEFAULT_FUSION",
    "FUSIONS",
    "SEARCHES",
    "Retriever",
    "VectorIndex",
    "get_reranker",
    "rank_documents",
    "retrieve_top_k",
    "searched_texts",
]

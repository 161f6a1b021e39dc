"""Approximate search for large corpora. Every index here has `VectorIndex`'s `search`."""

from helpers.scaling.clustering import kmeans
from helpers.scaling.faiss_index import FaissIndex
from helpers.scaling.indexes import INDEXES, get_index, recall_against
from helpers.scaling.ivf import IVFIndex
from helpers.scaling.milvus_index import MilvusIndex
from helpers.scaling.quantised import QuantisedIndex

__all__ = [
    "INDEXES",
    "FaissIndex",
    "IVFIndex",
    "MilvusIndex",
    "QuantisedIndex",
    "get_index",
    "kmeans",
    "recall_against",
]

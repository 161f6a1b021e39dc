"""Choose an index by name, and measure what it misses."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from helpers.retrieval import VectorIndex
from helpers.scaling.base import import_extra
from helpers.scaling.faiss_index import FaissIndex
from helpers.scaling.ivf import IVFIndex
from helpers.scaling.milvus_index import MilvusIndex
from helpers.scaling.quantised import QuantisedIndex

_CLASSES: dict[str, Callable[..., Any]] = {
    "exact": VectorIndex,
    "ivf": IVFIndex,
    "quantised": QuantisedIndex,
    "faiss": FaissIndex,
    "milvus": MilvusIndex,
}
_LIBRARIES = {"faiss": "faiss", "milvus": "pymilvus"}
INDEXES = tuple(_CLASSES)


def get_index(name: str = "exact", **options: Any) -> Callable[[np.ndarray], Any]:
    """A `vectors -> index` callable for `Retriever(index=...)`. `options` go to the index's class.

    A misspelt option or a missing extra is reported now, before anything is embedded.
    """
    if name not in INDEXES:
        raise ValueError(f"name {name!r} is not an index; choose one of {', '.join(INDEXES)}")
    build = _CLASSES[name]
    known = list(inspect.signature(build).parameters)[1:]
    if unknown := sorted(options.keys() - known):
        raise TypeError(f'the index "{name}" has no option {unknown[0]!r}; its options are {known}')
    if name in _LIBRARIES:
        import_extra(_LIBRARIES[name], name)
    if not options:
        return build
    # A partial would show its options, a token among them, whenever it was printed.
    return lambda vectors: build(vectors, **options)


def recall_against(exact_rows: Any, rows: Any) -> np.ndarray:
    """For each query, the share of exact search's rows that an approximate search found too.

    This is "recall" as index builders use the word. It needs no labels, and says nothing about
    whether the rows are relevant.
    """
    if len(exact_rows) != len(rows):
        raise ValueError(
            f"exact_rows has {len(exact_rows)} queries and rows has {len(rows)}; "
            "search both indexes with the same queries"
        )
    pairs = zip(exact_rows, rows, strict=True)
    return np.array([np.isin(true, found).mean() if len(true) else 1.0 for true, found in pairs])

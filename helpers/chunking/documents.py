"""A table of documents in, a table of chunks out."""

from typing import Any

import numpy as np
import pandas as pd

from helpers.chunking.spans import Offsets, fixed_spans, natural_spans
from helpers.validation import column_texts, require_columns, unique_ids, whole_number

BOUNDARIES = ("char", "sentence")


def chunk_documents(
    docs: pd.DataFrame, size: int = 500, overlap: int = 100, boundary: str = "char"
) -> pd.DataFrame:
    """Cut each `text` of `docs` into chunks: `chunk_id`, `doc_id`, `start`, `end`, `text`.

    `doc_text[start:end] == text` always holds. With `boundary="char"` starts step by
    `size - overlap` until a chunk reaches the end. With `"sentence"` a chunk ends at a paragraph's
    end, else a sentence's, else a word's, and `size` and `overlap` are upper limits.
    Missing, empty and whitespace-only documents give no rows.
    """
    size, overlap = _checked_settings(size, overlap, boundary)
    require_columns(docs, "docs", ["doc_id", "text"])
    names = _id_spellings(unique_ids(docs["doc_id"], "docs['doc_id']"))
    texts = ["" if text.isspace() else text for text in column_texts(docs["text"], "docs['text']")]

    counts, starts, ends = _spans(texts, size, overlap, boundary)
    doc_rows = np.repeat(np.arange(len(texts)), counts)
    suffixes = [f"#{number}" for number in range(counts.max(initial=0))]
    chunk_ids = [
        name + suffix
        for name, count in zip(names, counts.tolist(), strict=True)
        for suffix in suffixes[:count]
    ]
    pieces = [
        texts[row][start:end]
        for row, start, end in zip(doc_rows.tolist(), starts.tolist(), ends.tolist(), strict=True)
    ]
    # Object columns keep Python's strings: Arrow's would copy all text and refuse lone surrogates.
    return pd.DataFrame(
        {
            "chunk_id": pd.Series(chunk_ids, dtype=object),
            "doc_id": docs["doc_id"].take(doc_rows).reset_index(drop=True),
            "start": starts,
            "end": ends,
            "text": pd.Series(pieces, dtype=object),
        },
        copy=False,
    )


def _spans(
    texts: list[str], size: int, overlap: int, boundary: str
) -> tuple[Offsets, Offsets, Offsets]:
    if boundary == "char":
        return fixed_spans(np.array([len(text) for text in texts], dtype=np.int64), size, overlap)
    per_text = [natural_spans(text, size, overlap) for text in texts]
    flat = [offset for spans in per_text for span in spans for offset in span]
    offsets = np.array(flat, dtype=np.int64)
    return np.array([len(spans) for spans in per_text], dtype=np.int64), offsets[::2], offsets[1::2]


def _checked_settings(size: int, overlap: int, boundary: str) -> tuple[int, int]:
    size = whole_number(size, "size", minimum=1)
    overlap = whole_number(overlap, "overlap")
    if overlap >= size:
        raise ValueError(
            f"overlap ({overlap}) must be smaller than size ({size}), or chunks never advance"
        )
    if boundary not in BOUNDARIES:
        raise ValueError(f"boundary must be 'char' or 'sentence', not {boundary!r}")
    return size, overlap


def _id_spellings(doc_ids: list[Any]) -> list[str]:
    first_row: dict[str, int] = {}
    for row, doc_id in enumerate(doc_ids):
        earlier = first_row.setdefault(str(doc_id), row)
        if earlier != row:
            raise ValueError(
                f"docs['doc_id'] has {doc_ids[earlier]!r} in row {earlier} and {doc_id!r} in row "
                f"{row}, which would give the same chunk_id; rename one"
            )
    return list(first_row)

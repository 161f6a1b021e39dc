import re

import numpy as np
import pandas as pd


def chunk_spans(length, size, overlap):
    starts = np.arange(0, max(length - overlap, min(length, 1)), size - overlap)
    return np.column_stack([starts, np.minimum(starts + size, length)])


def chunk_documents(docs, size, overlap):
    kept = docs.loc[[not pd.isna(text) and not text.isspace() for text in docs["text"]]]
    frames = [
        pd.DataFrame(
            {"text": text[start:end], "start": start, "end": end, "doc_id": doc_id}
            | {"chunk_id": f"{doc_id}#{n}"}
            for n, (start, end) in enumerate(chunk_spans(len(text), size, overlap))
        )
        for doc_id, text in kept[["doc_id", "text"]].to_numpy(object)
        if text
    ]
    empty = pd.DataFrame(columns=["chunk_id", "doc_id", "start", "end", "text"])
    return pd.concat(frames) if frames else empty


def natural_end(text, start, size):
    if len(text) - start <= size:
        return len(text)
    for pattern in (r"\S(?=\n\n)", r"[.!?](?=\s)", r"\S(?=\s)"):
        ends = [m.end() for m in re.finditer(pattern, text) if start < m.end() <= start + size]
        if ends:
            return np.int64(ends[-1])
    return start + size


def chunking_cost(lengths, size, overlap):
    counts = np.clip(-((overlap - lengths) // (size - overlap)), 1, None) * (lengths > 0)
    return [counts.sum(), (lengths + overlap * (counts - 1).clip(0)).sum()]


ANSWERS = {f.__name__: f for f in (chunk_spans, chunk_documents, natural_end, chunking_cost)}

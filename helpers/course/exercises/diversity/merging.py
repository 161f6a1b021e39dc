"""Joining chunks that overlap or touch."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from helpers.course.exercise import Arguments, Case, Exercise, Mistake
from helpers.retrieval import diversity

_DOCUMENTS = {"a": "abcdefghijklmnopqrstuvwxyz", "b": "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "c": "la" * 13}
_COLUMNS = ["doc_id", "start", "end", "text", "score"]


def _hits(*spans: tuple[str, int, int]) -> pd.DataFrame:
    rows = [
        (doc_id, start, end, _DOCUMENTS[doc_id][start:end], round(0.9 - 0.1 * place, 1))
        for place, (doc_id, start, end) in enumerate(spans)
    ]
    return pd.DataFrame(rows, columns=_COLUMNS).astype({"start": int, "end": int, "score": float})


def _random_hits(rng: np.random.Generator) -> Arguments:
    starts = rng.integers(0, 20, rng.integers(1, 8)).tolist()
    spans = [(str(rng.choice(list("aabc"))), at, at + int(rng.integers(1, 7))) for at in starts]
    return (_hits(*spans),)


def merge_neighbours(hits: pd.DataFrame) -> pd.DataFrame:
    complete = hits.assign(chunk_id=range(len(hits)), similarity=hits["score"])
    return diversity.merge_neighbours(complete)[_COLUMNS]


def _merge_wrongly(hits: pd.DataFrame, fault: str) -> pd.DataFrame:
    runs: list[dict[Any, Any]] = []
    for hit in hits.sort_values(["doc_id", "start"]).to_dict("records"):
        joinable = runs and (runs[-1]["doc_id"] == hit["doc_id"] or fault == "any document")
        run = runs[-1] if joinable else None
        if run is None or hit["start"] + (fault == "touching") > run["end"]:
            runs.append(hit)
            continue
        run["text"] += hit["text"][0 if fault == "twice" else run["end"] - hit["start"] :]
        run["end"] = hit["end"] if fault == "inside" else max(run["end"], hit["end"])
        run["score"] = max(run["score"], hit["score"])
    merged = pd.DataFrame(runs, columns=None if fault == "no columns" else _COLUMNS)
    if fault == "order":
        return merged
    return merged.sort_values("score", ascending=fault == "lowest first")


MERGE_NEIGHBOURS = Exercise(
    id="merge_neighbours",
    reference=merge_neighbours,
    cases=[
        Case("two that overlap", (_hits(("a", 3, 8), ("a", 0, 5)),), _hits(("a", 0, 8))),
        Case("two that touch", (_hits(("a", 0, 3), ("a", 3, 6)),), _hits(("a", 0, 6))),
        Case("a gap of one", (_hits(("a", 4, 7), ("a", 0, 3)),), _hits(("a", 4, 7), ("a", 0, 3))),
        Case("the same offsets in two documents", (_hits(("b", 0, 5), ("a", 0, 5)),)),
        Case("a third bridges two", (_hits(("a", 0, 4), ("a", 6, 9), ("a", 3, 7)),)),
        Case("one inside another", (_hits(("a", 0, 9), ("a", 2, 4), ("a", 7, 12)),)),
        Case("text that repeats itself", (_hits(("c", 0, 6), ("c", 4, 10)),), _hits(("c", 0, 10))),
        Case("no hits", (_hits(),)),
    ],
    generate=_random_hits,
    hints=[
        "This is the classic merging of intervals. In what order would each chunk have only "
        "the run before it to look at?",
        "Sort by `doc_id` and `start`, and build a list of dicts. A chunk extends the last one "
        "if it is of the same document and starts at or before that one's end.",
        'The new part of a chunk is `hit["text"][run["end"] - hit["start"]:]`. Append it before '
        "you move the end, take the larger end and score, and at last sort by score.",
    ],
    mistakes=[
        Mistake(
            partial(_merge_wrongly, fault="twice"),
            "The overlap appears twice in the text. Append only what lies past the run's end.",
        ),
        Mistake(
            partial(_merge_wrongly, fault="touching"),
            "Chunks that only touch stay apart. Offsets are half-open, so a start equal to "
            "an end leaves no gap.",
        ),
        Mistake(
            partial(_merge_wrongly, fault="inside"),
            "A chunk that lies inside the run pulls its end back. Keep the larger end.",
        ),
        Mistake(
            partial(_merge_wrongly, fault="order"),
            "The rows are left in document order. Sort them by score again, best first.",
        ),
        Mistake(
            partial(_merge_wrongly, fault="any document"),
            "Chunks of different documents are joined. Offsets can be compared only within one "
            "document.",
        ),
        Mistake(
            partial(_merge_wrongly, fault="lowest first"),
            "The lowest score comes first. Sort with `ascending=False`.",
        ),
        Mistake(
            partial(_merge_wrongly, fault="no columns"),
            "A table made from no rows has no columns. Name them with `columns=`.",
        ),
    ],
    off_limits=[diversity.merge_neighbours],
)

"""Exercises of the lesson on diverse results."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from helpers.course.exercise import Arguments, Case, Exercise, Mistake
from helpers.retrieval import diversity

_DOCUMENTS = {"a": "abcdefghijklmnopqrstuvwxyz", "b": "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "c": "la" * 13}


def _cosines(rng: np.random.Generator, count: int) -> np.ndarray:
    vectors = rng.normal(0.4, 1, size=(count, 3))
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return (units @ units.T).round(2)


def _three(first_second: float, first_third: float, second_third: float) -> np.ndarray:
    upper = np.array([[0, first_second, first_third], [0, 0, second_third], [0, 0, 0]])
    return upper + upper.T + np.eye(3)


def _drop_near_duplicates(
    similarity: np.ndarray,
    threshold: float,
    rivals: Callable[[list[int], int], list[int]] = lambda kept, row: kept,
) -> list[int]:
    kept: list[int] = []
    for row in range(len(similarity)):
        if not (similarity[row, rivals(kept, row)] >= threshold).any():
            kept.append(row)
    return kept


def drop_near_duplicates(similarity: np.ndarray, threshold: float) -> list[int]:
    return _drop_near_duplicates(similarity, threshold)


DROP_NEAR_DUPLICATES = Exercise(
    id="drop_near_duplicates",
    reference=drop_near_duplicates,
    cases=[
        Case("the second copies the first", (_three(0.98, 0.3, 0.3), 0.9), [0, 2]),
        Case("the third copies the first", (_three(0.3, 0.98, 0.3), 0.9), [0, 1]),
        Case("a chain of look-alikes", (_three(0.92, 0.7, 0.92), 0.9), [0, 2]),
        Case("exactly at the threshold", (_three(0.75, 0.25, 0.25), 0.75), [0, 2]),
        Case("opposites are not copies", (_three(-1, 0, 0), 0.9), [0, 1, 2]),
        Case("all the same", (np.ones((4, 4)), 0.9), [0]),
        Case("one candidate", (np.ones((1, 1)), 0.9), [0]),
        Case("no candidates", (np.empty((0, 0)), 0.9), []),
    ],
    generate=lambda rng: (
        _cosines(rng, int(rng.integers(2, 9))),
        rng.integers(30, 95) / 100 + 0.005,
    ),
    hints=[
        "Go down the list once. When you reach a candidate, which others can rule it out?",
        "Keep a list of the positions accepted so far. `similarity[row, kept]` gives a candidate's "
        "cosines with exactly those.",
        "Accept `row` when `(similarity[row, kept] < threshold).all()`. That is true of an empty "
        "selection, so the first candidate needs no special case.",
    ],
    mistakes=[
        Mistake(
            partial(_drop_near_duplicates, rivals=lambda kept, row: list(range(row))),
            "A candidate that was dropped still rules others out. Compare only with those kept.",
        ),
        Mistake(
            partial(_drop_near_duplicates, rivals=lambda kept, row: kept[-1:]),
            "Only the last one kept is compared. A copy need not come straight after its original.",
        ),
        Mistake(
            lambda similarity, threshold: drop_near_duplicates(similarity, threshold + 1e-9),
            "A cosine equal to the threshold counts as a duplicate.",
        ),
    ],
)


def _ranked(doc_ids: list[Any], index: Any = None) -> pd.DataFrame:
    scores = np.linspace(0.9, 0.1, len(doc_ids)).round(2)
    return pd.DataFrame({"doc_id": pd.array(doc_ids, dtype=object), "score": scores}, index=index)


def _random_ranking(rng: np.random.Generator) -> Arguments:
    count = int(rng.integers(1, 11))
    hits = _ranked(rng.choice(list("abcd"), count).tolist(), rng.permutation(count))
    return hits, int(rng.integers(1, 4)), int(rng.integers(1, 7))


def cap_per_document(hits: pd.DataFrame, cap: int, k: int) -> pd.DataFrame:
    return hits.iloc[diversity.cap_per_document(hits["doc_id"], cap)[:k]]


CAP_PER_DOCUMENT = Exercise(
    id="cap_per_document",
    reference=cap_per_document,
    cases=[
        Case("one document on top", (_ranked(list("aaabc")), 2, 3)),
        Case("documents take turns", (_ranked(list("babab")), 2, 5)),
        Case("one chunk each", (_ranked(list("bbaac")), 1, 2)),
        Case("fewer than k are left", (_ranked(list("aaa")), 1, 3)),
        Case("an index with repeats", (_ranked(list("aaba"), [5, 5, 2, 2]), 1, 3)),
        Case("k is 0", (_ranked(list("ab")), 1, 0)),
        Case("no hits", (_ranked([]), 2, 3)),
    ],
    generate=_random_ranking,
    hints=[
        "There are two cuts, one for each document and one for the whole list. Which must come "
        "first, if other documents are to move up?",
        "Number each row within its document, from 0, without sorting: `groupby` can do it.",
        '`hits.groupby("doc_id").cumcount()` is that number. Keep the rows where it is below '
        "`cap`, and then take the first `k`.",
    ],
    mistakes=[
        Mistake(
            lambda hits, cap, k: cap_per_document(hits.head(k), cap, k),
            "The list is cut to `k` before the cap, so nothing moves up into the freed places.",
        ),
        Mistake(
            lambda hits, cap, k: cap_per_document(
                hits.sort_values("doc_id", kind="stable"), cap, k
            ),
            "The rows come out grouped by document. They must stay best first.",
        ),
        Mistake(
            lambda hits, cap, k: cap_per_document(hits, cap + 1, k),
            "Each document gets one chunk too many. A count from 0 must stay below `cap`.",
        ),
    ],
    off_limits=[diversity.cap_per_document],
)


def _mmr_select(
    relevance: np.ndarray,
    similarity: np.ndarray,
    k: int,
    weight: float,
    redundancy: Callable[[np.ndarray], np.ndarray] = lambda cosines: cosines.max(axis=1),
) -> list[int]:
    picked: list[int] = []
    value = relevance
    for _ in range(min(k, len(relevance))):
        picked.append(int(np.argmax(value)))
        value = weight * relevance - (1 - weight) * redundancy(similarity[:, picked])
        value[picked] = -np.inf
    return picked


def mmr_select(relevance: np.ndarray, similarity: np.ndarray, k: int, weight: float) -> list[int]:
    return _mmr_select(relevance, similarity, k, weight)


def _random_mmr(rng: np.random.Generator) -> Arguments:
    count = int(rng.integers(2, 9))
    # Distinct last digits keep every choice clear of ties that only rounding would decide.
    relevance = rng.integers(-20, 95, count) / 100 + rng.permutation(count) / 10_000
    weight = float(rng.choice([0.25, 0.5, 0.75]))
    return relevance, _cosines(rng, count), int(rng.integers(1, count + 2)), weight


_RELEVANCE = np.array([0.9, 0.8, 0.6])

MMR_SELECT = Exercise(
    id="mmr_select",
    reference=mmr_select,
    cases=[
        Case("a copy waits its turn", (_RELEVANCE, _three(0.9, 0.1, 0.2), 3, 0.5), [0, 2, 1]),
        Case("weight 1 is plain top k", (_RELEVANCE, _three(0.9, 0.1, 0.2), 2, 1.0), [0, 1]),
        Case("weight 0", (np.array([0.1, 0.2, 0.9]), _three(0.5, 0.7, 0.1), 2, 0.0), [2, 1]),
        Case("negative cosines", (_RELEVANCE, _three(-0.1, -0.8, 0), 2, 0.5), [0, 2]),
        Case("equal values", (np.full(3, 0.5), np.eye(3), 3, 0.5), [0, 1, 2]),
        Case("k above the count", (_RELEVANCE, np.eye(3), 5, 0.75), [0, 1, 2]),
        Case("k is 0", (_RELEVANCE, np.eye(3), 0, 0.5), []),
        Case("no candidates", (np.empty(0), np.empty((0, 0)), 2, 0.5), []),
    ],
    generate=_random_mmr,
    hints=[
        "Each pick changes the value of every candidate that is left, so no single sort will do. "
        "Loop once for each pick.",
        "`similarity[:, picked]` has a row for each candidate and a column for each pick so far. "
        "A candidate's redundancy is the largest number in its row.",
        "Start with `value = relevance`. In each round append `np.argmax(value)`, compute `value` "
        "afresh from the formula, and set `value[picked] = -np.inf` so that none is picked twice.",
    ],
    mistakes=[
        Mistake(
            partial(_mmr_select, redundancy=lambda cosines: cosines.mean(axis=1)),
            "Redundancy is the mean cosine with the picks. Take the highest: one copy is enough "
            "to make a candidate useless.",
        ),
        Mistake(
            partial(_mmr_select, redundancy=lambda cosines: cosines[:, -1]),
            "Only the latest pick is compared. Take the highest cosine over all the picks.",
        ),
        Mistake(
            lambda relevance, similarity, k, weight: mmr_select(
                relevance, similarity, k, 1 - weight
            ),
            "The weights are swapped. `weight` goes with relevance, not with redundancy.",
        ),
        Mistake(
            partial(_mmr_select, redundancy=lambda cosines: cosines.max(axis=1, initial=0)),
            "Redundancy never falls below 0, as when a running maximum starts from zeros. "
            "A cosine can be negative.",
        ),
    ],
    off_limits=[diversity.maximal_marginal_relevance],
)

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
        run = runs[-1] if runs and runs[-1]["doc_id"] == hit["doc_id"] else None
        if run is None or hit["start"] + (fault == "touching") > run["end"]:
            runs.append(hit)
            continue
        run["text"] += hit["text"][0 if fault == "twice" else run["end"] - hit["start"] :]
        run["end"] = hit["end"] if fault == "inside" else max(run["end"], hit["end"])
        run["score"] = max(run["score"], hit["score"])
    merged = pd.DataFrame(runs, columns=_COLUMNS)
    return merged if fault == "order" else merged.sort_values("score", ascending=False)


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
    ],
    off_limits=[diversity.merge_neighbours],
)

EXERCISES = (DROP_NEAR_DUPLICATES, CAP_PER_DOCUMENT, MMR_SELECT, MERGE_NEIGHBOURS)

"""Exercises of lesson 01."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from helpers.chunking import chunk_documents
from helpers.chunking.spans import fixed_spans
from helpers.course.exercise import Arguments, Case, Exercise, Mistake, Scaling

Spans = list[tuple[int, int]]
COLUMNS = ["chunk_id", "doc_id", "start", "end", "text"]


def _size_and_overlap(rng: np.random.Generator) -> tuple[int, int]:
    size = int(rng.integers(1, 10))
    return size, int(rng.integers(size))


def _random_text(rng: np.random.Generator, pieces: list[str], most: int) -> str:
    return "".join(rng.choice(pieces, rng.integers(most)))


def _spans(length: int, size: int, overlap: int) -> Spans:
    _, starts, ends = fixed_spans(np.array([length]), size, overlap)
    return list(zip(starts.tolist(), ends.tolist(), strict=True))


def _spans_past_the_end(length: int, size: int, overlap: int) -> Spans:
    return [(start, min(start + size, length)) for start in range(0, length, size - overlap)]


def _full_spans_only(length: int, size: int, overlap: int) -> Spans:
    return [(start, start + size) for start in range(0, length - size + 1, size - overlap)]


def _unclipped_spans(length: int, size: int, overlap: int) -> Spans:
    return [(start, start + size) for start, _ in _spans(length, size, overlap)]


def _spans_without_overlap(length: int, size: int, overlap: int) -> Spans:
    return _spans(length, size, 0)


def _inclusive_spans(length: int, size: int, overlap: int) -> Spans:
    return [(start, end - 1) for start, end in _spans(length, size, overlap)]


_SPAN_MISTAKES = {
    _spans_past_the_end: "There is an extra chunk that lies inside the one before it. Stop as "
    "soon as a chunk reaches the end of the text, even if another start would still fit.",
    _full_spans_only: "The end of the text is lost. The last chunk may be shorter than `size`, "
    "and a text shorter than `size` is still one chunk.",
    _unclipped_spans: "The last `end` lies beyond the text. Slicing forgives that, but a stored "
    "offset must be true: cap it at the length.",
    _spans_without_overlap: "The chunks don't overlap. Starts step by `size - overlap`.",
    _inclusive_spans: "Each `end` is one too small. Spans are half-open, like slices: `end` is "
    "the first position after the chunk.",
}

CHUNK_SPANS = Exercise(
    id="chunk_spans",
    reference=_spans,
    cases=[
        Case("a short last chunk", (9, 4, 1), [(0, 4), (3, 7), (6, 9)]),
        Case("the last chunk ends exactly at the end", (10, 4, 1), [(0, 4), (3, 7), (6, 10)]),
        Case("a text shorter than a chunk", (3, 5, 4), [(0, 3)]),
        Case("a text of exactly one chunk", (4, 4, 2), [(0, 4)]),
        Case("no overlap", (5, 2, 0), [(0, 2), (2, 4), (4, 5)]),
        Case("one character", (1, 3, 1), [(0, 1)]),
        Case("an empty text", (0, 4, 1), []),
    ],
    generate=lambda rng: (int(rng.integers(30)), *_size_and_overlap(rng)),
    hints=[
        "Work `length=9, size=4, overlap=1` on paper. How far is each start from the one before?",
        "`range(0, length, step)` gives every start that you might need. An end is `start + size`, "
        "but never more than `length`.",
        "That range can give too many starts. After adding a span, `break` if it ends at `length`.",
    ],
    mistakes=[Mistake(*pair) for pair in _SPAN_MISTAKES.items()]
    + [
        Mistake(
            lambda length, size, overlap: _spans(length, size, overlap) or [(0, 0)],
            "An empty text gets an empty chunk. It should get no chunks at all.",
        )
    ],
    off_limits=[fixed_spans],
)


def _docs(texts: list[Any], ids: list[Any] | None = None) -> pd.DataFrame:
    return pd.DataFrame({"doc_id": ids or list("abcdef"[: len(texts)]), "text": texts})


def _random_docs(rng: np.random.Generator) -> Arguments:
    pieces = ["ab", "ab", "c", " ", "é", "\n", "Dd."]
    texts = [
        None if rng.random() < 0.1 else _random_text(rng, pieces, 12)
        for _ in range(rng.integers(1, 5))
    ]
    docs = _docs(texts, rng.permutation(["faq", "z9", "007", "b", "terms"])[: len(texts)].tolist())
    return (docs.set_axis(rng.permutation(len(docs))), *_size_and_overlap(rng))


def _has_words(text: Any) -> bool:
    return isinstance(text, str) and bool(text.strip())


def _chunk_table(
    docs: pd.DataFrame,
    size: int,
    overlap: int,
    *,
    spans: Callable[[int, int, int], Spans] = _spans,
    keep: Callable[[Any], bool] = _has_words,
    clean: Callable[[Any], str] = str,
) -> pd.DataFrame:
    """A plain answer, with one part swapped in each known mistake."""
    rows = [
        (f"{doc_id}#{n}", doc_id, start, end, clean(text)[start:end])
        for doc_id, text in zip(docs["doc_id"], docs["text"], strict=True)
        if keep(text)
        for n, (start, end) in enumerate(spans(len(clean(text)), size, overlap))
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def _numbered_across_documents(docs: pd.DataFrame, size: int, overlap: int) -> pd.DataFrame:
    chunks = _chunk_table(docs, size, overlap)
    return chunks.assign(chunk_id=[f"{doc_id}#{n}" for n, doc_id in enumerate(chunks["doc_id"])])


def _offsets_searched_for(docs: pd.DataFrame, size: int, overlap: int) -> pd.DataFrame:
    chunks = _chunk_table(docs, size, overlap)
    texts = dict(zip(docs["doc_id"], docs["text"], strict=True))
    starts = [texts[row.doc_id].find(row.text) for row in chunks.itertuples()]
    return chunks.assign(start=starts, end=chunks["end"] - chunks["start"] + starts)


def _columns_from_rows(docs: pd.DataFrame, size: int, overlap: int) -> pd.DataFrame:
    return pd.DataFrame(_chunk_table(docs, size, overlap).to_dict("records"))


def _grown_row_by_row(docs: pd.DataFrame, size: int, overlap: int) -> pd.DataFrame:
    grown = pd.DataFrame(columns=COLUMNS)
    for row in _chunk_table(docs, size, overlap).to_numpy():
        grown.loc[len(grown)] = row
    return grown


# The functions through which pandas copies a table in order to extend it.
_COPYING_CALLS = ("concat", "_setitem_with_indexer_missing")

CHUNK_DOCUMENTS = Exercise(
    id="chunk_documents",
    reference=chunk_documents,
    cases=[
        Case("two documents", (_docs(["abcdefg", "xyz"]), 4, 1)),
        Case("the last chunk ends exactly at the end", (_docs(["abcdef"]), 4, 2)),
        Case("repeated text", (_docs(["aaaaaaa"]), 3, 1)),
        Case("spaces are part of the text", (_docs([" ab    cd "]), 3, 0)),
        Case("empty and whitespace-only text", (_docs(["", " \n", "ab"]), 4, 1)),
        Case("missing text", (_docs([None, "ab", np.nan]), 4, 1)),
        Case(
            "every kind of missing value",
            (_docs(["ab"] * 4).assign(text=np.array([None, np.nan, pd.NA, "ab"])), 4, 1),
        ),
        Case("only missing text", (_docs([None]), 4, 1)),
        Case("no documents", (_docs([]).astype(object), 4, 1)),
        Case("numbers as ids", (_docs(["abcde", "f"], [12, 7]), 3, 1)),
        Case("an emoji is one character", (_docs(["né😀e!"]), 2, 0)),
    ],
    generate=_random_docs,
    hints=[
        "A loop over the documents is fine here: `zip(docs['doc_id'], docs['text'])`. Collect "
        "plain tuples in a list, and make the DataFrame once, at the end.",
        "A missing text may be `None`, `NaN` or `pd.NA`, and `if not text` copes only with the "
        "first. `isinstance(text, str)` rules out all three; `text.strip()` then finds the blank.",
        "`enumerate(chunk_spans(len(text), size, overlap))` gives `n` and the span together. Pass "
        "`columns=[...]` to `pd.DataFrame`, so that an empty result has its columns too.",
    ],
    mistakes=[
        *(
            Mistake(partial(_chunk_table, spans=wrong), why)
            for wrong, why in _SPAN_MISTAKES.items()
        ),
        Mistake(
            _numbered_across_documents,
            "`n` runs on from one document to the next, so editing one document would rename the "
            "chunks of all later ones. Start again at 0 in each.",
        ),
        Mistake(
            _offsets_searched_for,
            "The offsets were searched for, and `find` returns the first copy of repeated text. "
            "Use the positions at which you cut.",
        ),
        Mistake(
            partial(_chunk_table, keep=lambda text: bool(str(text).strip())),
            "A missing text became the word 'None' or 'nan'. Skip it instead of converting it.",
        ),
        Mistake(
            partial(_chunk_table, keep=lambda text: bool(text and text.strip())),
            "A missing text is treated as a string. pandas often stores it as `NaN`, a float that "
            "counts as true. Test with `isinstance(text, str)`.",
        ),
        Mistake(
            partial(_chunk_table, keep=lambda text: isinstance(text, str)),
            "A document of nothing but whitespace gets chunks. It should give no rows.",
        ),
        Mistake(
            partial(_chunk_table, clean=str.strip),
            "The text was stripped before it was cut, so the offsets no longer point into the "
            "original. Use `strip()` only to test for a blank document.",
        ),
        Mistake(
            _columns_from_rows,
            "With no rows, pandas can't tell the columns. Pass `columns=[...]`.",
        ),
        Mistake(
            _grown_row_by_row,
            "The table is grown row by row, with `.loc[len(df)] = ...` or `pd.concat` in a loop.",
        ),
    ],
    scaling=[
        Scaling(
            build=lambda chunks: (_docs(["ab" * chunks]), 2, 0),
            explanation="Adding a row copies the whole table, so n rows cost n² work. Collect the "
            "rows in a list and make one DataFrame.",
            sizes=(5, 25),
            items="chunks",
            unit="copies of the table",
            work=lambda outcome: sum(outcome.calls[name] for name in _COPYING_CALLS),
        )
    ],
)


def _natural_end(
    text: str,
    start: int,
    size: int,
    *,
    pick: Callable[[list[int]], int] = max,
    reach: int = 0,
    kinds: tuple[str, ...] = ("paragraph", "sentence", "word"),
) -> int:
    limit = start + size
    if limit >= len(text):
        return len(text)
    window = range(start + 1, limit + 1 + reach)
    words = [end for end in window if text[end].isspace() and not text[end - 1].isspace()]
    ends = {
        "paragraph": [end for end in words if text.startswith("\n\n", end)],
        "sentence": [end for end in words if text[end - 1] in ".!?"],
        "any stop": [end for end in range(start + 1, limit + 1) if text[end - 1] in ".!?"],
        "word": words,
    }
    return next((pick(ends[kind]) for kind in kinds if ends[kind]), limit)


def _reference_end(text: str, start: int, size: int) -> int:
    return _natural_end(text, start, size)


def _random_window(rng: np.random.Generator) -> Arguments:
    pieces = ["we ", "go ", "on", "far. ", "no! ", "why? ", "3.5 ", " ", "\n", "end.\n\n"]
    text = "A" + _random_text(rng, pieces, 16)
    return text, int(rng.integers(len(text) // 2 + 1)), int(rng.integers(1, 18))


NATURAL_END = Exercise(
    id="natural_end",
    reference=_reference_end,
    cases=[
        Case("the last sentence that fits", ("Hi. Go on. Then stop.", 0, 17), 10),
        Case("a paragraph beats a later sentence", ("Title\n\nOne. Two three", 0, 15), 5),
        Case("the last paragraph that fits", ("A\n\nB\n\nC and more", 0, 10), 4),
        Case("no sentence end, so a word end", ("one two three", 0, 10), 7),
        Case("a sentence that just fits", ("Go on. Next", 0, 6), 6),
        Case("a sentence one too long", ("Go on. Next", 0, 5), 2),
        Case("a paragraph that just fits", ("A. Bc\n\nD", 0, 5), 5),
        Case("a decimal point is no sentence end", ("pay 3.50 now or later", 0, 14), 12),
        Case("question and exclamation marks", ("Oh! Why? No idea", 0, 13), 8),
        Case("one line break is no paragraph", ("ab\ncd. ef gh", 0, 10), 6),
        Case("two spaces after a word", ("ab  cdefg", 0, 5), 2),
        Case("one long word", ("abcdefghij", 2, 4), 6),
        Case("a word of one letter", ("a bcdefg", 0, 4), 1),
        Case("the start is itself an end", ("Hi. abcdefgh", 3, 4), 7),
        Case("the rest just fits", ("Hi. Go", 0, 6), 6),
        Case("the rest is shorter than a chunk", ("Hi. Go on", 4, 50), 9),
    ],
    generate=_random_window,
    hints=[
        "Deal with the easy case first: if the rest of the text fits, return its length. After "
        "that, `text[end]` exists for every `end` that you need to try.",
        "Every sentence end and paragraph end is also a word end. So list the word ends from "
        "`start + 1` to `start + size`, both included, and filter that list twice.",
        "Go through the three lists in order of preference, and return the last item of the first "
        "one that isn't empty. `text.startswith('\\n\\n', end)` looks ahead without an IndexError.",
    ],
    mistakes=[
        Mistake(
            partial(_natural_end, pick=min),
            "You stop at the first end in the window, which makes tiny chunks. Take the last.",
        ),
        Mistake(
            partial(_natural_end, reach=-1),
            "An end at exactly `start + size` is missed. It is allowed, and to recognise it you "
            "must look at the character just past the window.",
        ),
        Mistake(
            partial(_natural_end, kinds=("sentence", "word")),
            "Paragraph ends get no preference. One wins even if a later sentence would fit.",
        ),
        Mistake(
            partial(_natural_end, kinds=("paragraph", "any stop", "word")),
            "Every full stop ends a sentence, even the one in 3.50. Whitespace must follow.",
        ),
        Mistake(
            partial(_natural_end, kinds=("paragraph", "sentence")),
            "With no sentence end in the window, you cut through a word. Try word ends first.",
        ),
    ],
)


def _cost(lengths: np.ndarray, size: int, overlap: int) -> tuple[int, int]:
    _, starts, ends = fixed_spans(lengths, size, overlap)
    return len(starts), int((ends - starts).sum())


def _cost_by_division(lengths: np.ndarray, size: int, overlap: int) -> tuple[int, int]:
    counts = np.ceil(lengths / (size - overlap))
    return counts.sum(), lengths.sum() + np.maximum(counts - 1, 0).sum() * overlap


def _cost_of_full_chunks(lengths: np.ndarray, size: int, overlap: int) -> tuple[int, int]:
    chunks = _cost(lengths, size, overlap)[0]
    return chunks, chunks * size


def _cost_with_empty_chunks(lengths: np.ndarray, size: int, overlap: int) -> tuple[int, int]:
    chunks, characters = _cost(lengths, size, overlap)
    return chunks + int((lengths == 0).sum()), characters


def _cost_in_a_loop(lengths: np.ndarray, size: int, overlap: int) -> tuple[int, int]:
    sizes = [end - start for length in lengths for start, end in _spans(length, size, overlap)]
    return len(sizes), sum(sizes)


CHUNKING_COST = Exercise(
    id="chunking_cost",
    reference=_cost,
    cases=[
        Case("three chunks, two overlaps", (np.array([9]), 4, 1), (3, 11)),
        Case("an exact fit", (np.array([10]), 4, 1), (3, 12)),
        Case("shorter than the overlap", (np.array([1, 2]), 5, 4), (2, 3)),
        Case("an empty document", (np.array([0, 4]), 4, 2), (1, 4)),
        Case("no documents", (np.array([], dtype=int), 4, 1), (0, 0)),
    ],
    generate=lambda rng: (rng.integers(25, size=rng.integers(1, 5)), *_size_and_overlap(rng)),
    hints=[
        "The first chunk covers `size` characters. How many new ones does each further chunk add?",
        "So the further chunks number `(length - size) / step`, rounded up and never below 0: see "
        "`np.ceil` and `np.maximum`. Empty documents have no first chunk.",
        "Every character is stored once, and each further chunk stores `overlap` of them again.",
    ],
    mistakes=[
        Mistake(
            _cost_by_division,
            "`length / step` counts chunks that would start inside the last one. The first chunk "
            "covers `size` characters; only the rest is covered in steps.",
        ),
        Mistake(
            _cost_of_full_chunks,
            "`chunks * size` counts every chunk as full, but a document's last one is often short.",
        ),
        Mistake(_cost_with_empty_chunks, "An empty document is counted as a chunk. It has none."),
        Mistake(_cost_in_a_loop, "A Python loop runs over the documents."),
    ],
    scaling=[
        Scaling(
            build=lambda count: (np.arange(count) % 17, 4, 1),
            explanation="Apply one formula to the whole `lengths` array at once.",
        )
    ],
    off_limits=[fixed_spans],
)

EXERCISES = (CHUNK_SPANS, CHUNK_DOCUMENTS, NATURAL_END, CHUNKING_COST)

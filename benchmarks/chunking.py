"""Chunking beside Chonkie and LangChain, on every State of the Union address."""

from collections.abc import Iterator
from functools import partial
from importlib.metadata import version

import pandas as pd

from benchmarks.harness import Comparison, Growth, HardCase, Peer, scaled
from helpers.chunking import BOUNDARIES, chunk_documents
from helpers.datasets import all_addresses

SIZE, OVERLAP = 500, 100


def _addresses(scale: float) -> pd.DataFrame:
    docs = all_addresses()
    texts = docs["text"].tolist()[:: scaled(1, 1 / scale)]
    return _table(texts)


def _table(texts: list[str]) -> pd.DataFrame:
    """Python strings, which are what the peers are given too."""
    return pd.DataFrame({"doc_id": range(len(texts)), "text": pd.Series(texts, dtype=object)})


def _megabytes(docs: pd.DataFrame) -> str:
    return f"{sum(map(len, docs['text'])) / 1e6:.3g} MB"


def _tiles(text: str, pieces: list[str]) -> bool:
    """Whether `pieces` fit the size and, overlapping in order, leave nothing visible out."""
    start = covered = 0
    for piece in pieces:
        start = text.find(piece, max(start, covered - OVERLAP))
        if start < 0 or len(piece) > SIZE or text[covered:start].strip():
            return False
        covered = max(covered, start + len(piece))
    return not text[covered:].strip()


def ratios(scale: float) -> Iterator[Comparison]:
    from chonkie import TokenChunker
    from langchain_text_splitters import RecursiveCharacterTextSplitter

    docs = _addresses(scale)
    texts = docs["text"].tolist()
    chonkie = TokenChunker(tokenizer="character", chunk_size=SIZE, chunk_overlap=OVERLAP)
    yield Comparison(
        f"`chunk_documents`: {_megabytes(docs)} of addresses, {SIZE}/{OVERLAP}",
        partial(chunk_documents, docs, SIZE, OVERLAP),
        [
            Peer(
                f"Chonkie {version('chonkie')} character chunker",
                lambda: [chunk for text in texts for chunk in chonkie.chunk(text)],
                target=30,
                agrees=lambda ours, theirs: ours["text"].tolist() == [c.text for c in theirs],
            )
        ],
    )

    # The two pick their cuts by different rules, so each is held to the promise that both make.
    def both_tile(ours: pd.DataFrame, theirs: list[list[str]]) -> bool:
        mine = ours.groupby("doc_id")["text"].agg(list).tolist()
        return all(
            _tiles(text, pieces)
            for split in (mine, theirs)
            for text, pieces in zip(texts, split, strict=True)
        )

    splitter = RecursiveCharacterTextSplitter(chunk_size=SIZE, chunk_overlap=OVERLAP)
    yield Comparison(
        '`chunk_documents`: the same with `boundary="sentence"`',
        partial(chunk_documents, docs, SIZE, OVERLAP, "sentence"),
        [
            Peer(
                f"LangChain {version('langchain-text-splitters')} recursive splitter",
                lambda: [splitter.split_text(text) for text in texts],
                target=5,
                agrees=both_tile,
            )
        ],
    )


def growth(scale: float) -> Iterator[Growth | HardCase]:
    docs = _addresses(scale)
    # Real copies: ten references to one string would be read from the cache.
    larger = _table([f"{copy} {text}" for copy in range(10) for text in docs["text"]])
    for boundary in BOUNDARIES:
        chunk = partial(chunk_documents, size=SIZE, overlap=OVERLAP, boundary=boundary)
        name = f"`chunk_documents` by {boundary}: to {_megabytes(larger)}"
        yield Growth(name, partial(chunk, docs), partial(chunk, larger))

    prose = ("\n\n".join(docs["text"]) * 5)[: scaled(50_000_000, scale)]
    ordinary = _table([prose[start : start + 50_000] for start in range(0, len(prose), 50_000)])
    letters = "".join(filter(str.isalpha, prose[:50_000]))
    unbroken = _table([(letters * (len(prose) // len(letters) + 1))[: len(prose)]])
    for boundary in BOUNDARIES:
        chunk = partial(chunk_documents, size=SIZE, overlap=OVERLAP, boundary=boundary)
        name = f"Chunking by {boundary}: one {_megabytes(unbroken)} document without a space"
        yield HardCase(name, partial(chunk, ordinary), partial(chunk, unbroken))

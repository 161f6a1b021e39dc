"""The mean of tokens beside a plain loop, and MiniLM beside sentence-transformers."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from benchmarks.harness import Comparison, Growth, Peer, scaled
from helpers.datasets import load_passages
from helpers.embedding import embed_documents, embed_texts
from helpers.embedding.batching import BATCH_SIZE
from helpers.hub import model_folder

WIDTH, TOKENS_A_DOCUMENT = 300, 100
PEER_REPO = "sentence-transformers/all-MiniLM-L6-v2"
PEER_REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
PEER_FILES = (
    "config.json", "model.safetensors", "modules.json", "sentence_bert_config.json",
    "tokenizer.json", "tokenizer_config.json", "1_Pooling/config.json",
)  # fmt: skip


def token_table(count: int) -> dict[str, np.ndarray]:
    rows = np.random.default_rng(0).standard_normal((count, WIDTH))
    return {f"w{number}": row for number, row in enumerate(rows)}


def documents(count: int, tokens: list[str]) -> list[list[Any]]:
    """Every token is as likely as any other, so the processor's cache helps neither side."""
    picks = np.random.default_rng(1).integers(len(tokens), size=(count, TOKENS_A_DOCUMENT))
    words = np.array(tokens, dtype=object)
    return [[f"d{number}", " ".join(words[row]).capitalize()] for number, row in enumerate(picks)]


def loop_over_rows(docs: list[list[Any]], table: dict[str, Any]) -> dict[Any, list[float]]:
    rows = {token: np.asarray(vector) for token, vector in table.items()}
    means = {}
    for doc_id, text in docs:
        total, count = np.zeros(WIDTH), 0
        for token in re.findall("[a-z0-9]+", text.lower()):
            if token in rows:
                total += rows[token]
                count += 1
        means[doc_id] = (total / max(count, 1)).tolist()
    return means


def same_means(ours: dict[Any, list[float]], theirs: dict[Any, list[float]]) -> bool:
    return list(ours) == list(theirs) and np.allclose(list(ours.values()), list(theirs.values()))


def mixed_chunks(count: int) -> list[str]:
    """Real text, from a few words to a full paragraph."""
    passages = load_passages().docs["text"].tolist()
    lengths = np.random.default_rng(0).integers(30, 900, count)
    return [passages[n % len(passages)][:length] for n, length in enumerate(lengths)]


def minilm_uncached(texts: list[str]) -> np.ndarray:
    starts = range(0, len(texts), BATCH_SIZE)
    return np.vstack([embed_texts.encode(texts[start : start + BATCH_SIZE]) for start in starts])


def ratios(scale: float) -> Iterator[Comparison]:
    table = token_table(scaled(50_000, scale))
    docs = documents(scaled(10_000, scale), list(table))
    loop = partial(loop_over_rows, docs, table)
    yield Comparison(
        f"`embed_documents`: {len(docs):,} documents of {TOKENS_A_DOCUMENT} tokens, "
        f"a table of {len(table):,} × {WIDTH} as NumPy rows",
        partial(embed_documents, docs, table),
        [Peer("a Python loop that sums NumPy rows", loop, target=2, agrees=same_means)],
    )
    yield _minilm_ratio(mixed_chunks(scaled(BATCH_SIZE, scale, 8)))


def _minilm_ratio(chunks: list[str]) -> Comparison:
    import sentence_transformers

    folder = model_folder(PEER_REPO, PEER_REVISION, PEER_FILES)
    model = sentence_transformers.SentenceTransformer(str(folder), device="cpu")
    peer = Peer(
        f"sentence-transformers {sentence_transformers.__version__}; every cosine ≥ 0.9999",
        partial(model.encode, chunks),
        target=1,
        agrees=lambda ours, theirs: (ours * theirs).sum(axis=1).min() >= 0.9999,
    )
    work = f"MiniLM without its cache: {len(chunks)} real chunks of 30 to 900 characters"
    return Comparison(work, partial(minilm_uncached, chunks), [peer])


def growth(scale: float) -> Iterator[Growth]:
    table, count = token_table(scaled(50_000, scale)), scaled(10_000, scale)
    docs = documents(10 * count, list(table))
    yield Growth(
        f"`embed_documents`: {count:,} documents",
        partial(embed_documents, docs[:count], table),
        partial(embed_documents, docs, table),
    )
    chunks = mixed_chunks(scaled(16, scale, 4))
    yield Growth(
        f"MiniLM without its cache: {len(chunks)} chunks",
        partial(minilm_uncached, chunks),
        partial(minilm_uncached, chunks * 10),
    )

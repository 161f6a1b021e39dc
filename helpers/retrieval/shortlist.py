"""Each query's best rows, kept up to date while blocks of scores go by."""

from collections.abc import Iterable

import numpy as np

Candidates = tuple[np.ndarray, np.ndarray]  # rows and their scores, one line a query


def shortlist(
    score_blocks: Iterable[tuple[int, np.ndarray]], query_count: int, size: int
) -> Candidates:
    """The `size` best rows of each query, best first; unfilled places score `-inf`.

    Each block is its first row and its scores. Selecting from every block would take as long as
    computing it. But once a list is full, only a score above its last can enter, and one
    comparison finds the few that are.
    """
    shape = (query_count, size)
    kept = [(np.zeros(shape, dtype=np.intp), np.full(shape, -np.inf, dtype=np.float32))]
    to_beat = kept[0][1][:, :1]
    for first_row, block in score_blocks:
        columns, scores = _contenders(block, to_beat, size)
        kept.append((first_row + columns, scores))
        if sum(rows.shape[1] for rows, _ in kept) >= 2 * size:
            kept = [_best_of(kept, size)]
            to_beat = kept[0][1][:, -1:]
    return _best_of(kept, size)


def _contenders(block: np.ndarray, to_beat: np.ndarray, size: int) -> Candidates:
    """The columns of `block` that could enter the lists, and their scores."""
    above = block > to_beat
    if np.count_nonzero(above) > 4 * size * len(block):
        # The first block, or rows that run from worst to best: selecting is the cheaper way.
        columns = np.argpartition(block, -size, axis=1)[:, -size:]
        return columns, np.take_along_axis(block, columns, axis=1)
    query, column = np.divmod(np.flatnonzero(above), block.shape[1])
    counts = np.bincount(query, minlength=len(block))
    filled = np.arange(counts.max()) < counts[:, None]
    columns = np.zeros(filled.shape, dtype=np.intp)
    scores = np.full(filled.shape, -np.inf, dtype=np.float32)
    columns[filled], scores[filled] = column, block[query, column]
    return columns, scores


def _best_of(kept: list[Candidates], size: int) -> Candidates:
    rows, scores = (np.hstack(parts) for parts in zip(*kept, strict=True))
    best = np.argsort(-scores, axis=1)[:, :size]
    return np.take_along_axis(rows, best, axis=1), np.take_along_axis(scores, best, axis=1)

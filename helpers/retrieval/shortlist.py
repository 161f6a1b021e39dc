"""Each query's best rows, kept up to date while blocks of scores go by."""

from collections.abc import Iterable

import numpy as np

Candidates = tuple[np.ndarray, np.ndarray]  # rows and their scores, one line a query


def shortlist(
    score_blocks: Iterable[tuple[int, np.ndarray]], query_count: int, size: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Up to `size` rows a query, best first; their scores; and a floor that no other row is above.

    Each block is its first row and its scores. Selecting from every block would take as long as
    computing it. But once `size` rows have reached some score, only a higher one matters, and one
    comparison finds the few that are. Unfilled places score `-inf`.
    """
    floor = np.full((query_count, 1), -np.inf, dtype=np.float32)
    kept = [(np.zeros((query_count, size), dtype=np.intp), floor.repeat(size, axis=1))]
    for first_row, block in score_blocks:
        if first_row == 0 and block.shape[1] > size:
            floor = _reached_by(block, size)
        places, counts = _above(block, floor)
        if counts.max() > 4 * size:  # rows are getting better, and the floor is out of date
            floor = np.maximum(floor, _reached_by(block, size))
            places, counts = _above(block, floor)
        columns, scores = _gather(block, places, counts)
        kept.append((first_row + columns, scores))
        if sum(rows.shape[1] for rows, _ in kept) >= 3 * size:
            kept = [_best_of(kept, size)]
            floor = np.maximum(floor, kept[0][1][:, -1:])
    rows, scores = _best_of(kept, size)
    return rows, scores, np.maximum(floor, scores[:, -1:])


def _above(block: np.ndarray, floor: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The flat positions of the scores above their query's floor, and each query's count."""
    with np.errstate():  # restores the buffer size on the way out
        # With a buffer longer than a line, NumPy first copies each floor once for every score.
        np.setbufsize(512)
        places = np.flatnonzero(block > floor)
    line_starts = np.arange(len(block) + 1) * block.shape[1]
    return places, np.diff(np.searchsorted(places, line_starts))


def _reached_by(block: np.ndarray, size: int) -> np.ndarray:
    """For each query, a score that at least `size` rows reach, and seldom many more.

    Rows are dealt into piles, and only the best of each pile takes part in the selection.
    """
    depth = min(max(block.shape[1] // (4 * size), 1), 32)
    piles = block.shape[1] // depth
    peaks = block[:, : depth * piles].reshape(len(block), depth, piles).max(axis=1)
    return np.partition(peaks, -size, axis=1)[:, [-size]]


def _gather(block: np.ndarray, places: np.ndarray, counts: np.ndarray) -> Candidates:
    """The columns and scores at `places`, one line a query, padded to one length."""
    filled = np.arange(counts.max()) < counts[:, None]
    columns = np.zeros(filled.shape, dtype=np.intp)
    scores = np.full(filled.shape, -np.inf, dtype=np.float32)
    columns[filled], scores[filled] = places % block.shape[1], block.take(places)
    return columns, scores


def _best_of(kept: list[Candidates], size: int) -> Candidates:
    rows, scores = (np.hstack(parts) for parts in zip(*kept, strict=True))
    best = np.argsort(-scores, axis=1)[:, :size]
    return np.take_along_axis(rows, best, axis=1), np.take_along_axis(scores, best, axis=1)

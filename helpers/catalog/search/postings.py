"""Posting lists, and how to find the first few positions that several of them share.

A posting list holds, in ascending order, the positions of the products that have one token (or
one category). Walking a list is quick until two long ones seldom meet, so a long list also gets a
bitmap, in which a single `&` compares a whole block of products.
"""

from __future__ import annotations

from array import array
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from typing import Optional

BLOCK = 2048
# A list with at least one product in this many gets a bitmap, which then costs about
# COMMON / 8 bytes a posting at the most.
COMMON = 1024

# Bit b of bitmap[n] says whether position n * BLOCK + b is in the list.
Bitmap = list[int]
Term = tuple[Sequence[int], Optional[Bitmap]]


def build_postings(keys_by_position: Iterable[Iterable[str]]) -> dict[str, Sequence[int]]:
    """For each key, the positions that have it. Arrays bisect faster than lists of boxed ints."""
    postings: dict[str, list[int]] = {}
    for position, keys in enumerate(keys_by_position):
        for key in keys:
            postings.setdefault(key, []).append(position)
    return {key: array("i", positions) for key, positions in postings.items()}


def build_bitmaps(postings: Mapping[str, Sequence[int]], size: int) -> dict[str, Bitmap]:
    """A bitmap over `size` positions for each of the long lists."""
    bitmaps = {}
    for key, positions in postings.items():
        if len(positions) * COMMON >= size:
            bitmap = bitmaps[key] = [0] * (size // BLOCK + 1)
            for position in positions:
                bitmap[position // BLOCK] |= 1 << position % BLOCK
    return bitmaps


def first_shared(terms: list[Term], start: int, stop: int, limit: int) -> Sequence[int]:
    """The first `limit` positions from `start` up to `stop` that every term has."""
    if not terms:
        return range(start, stop)[:limit]
    if len(terms) == 1:
        return _between(terms[0][0], start, stop, limit)
    bitmaps = [bitmap for _, bitmap in terms if bitmap]
    if len(bitmaps) == len(terms):
        return _first_shared_bits(bitmaps, start, stop, limit)

    # Some list is short, and only its positions can match.
    short, *others = [positions for positions, bitmap in terms if not bitmap]
    shared = _between(short, start, stop, len(short))
    if others:
        shared = sorted(set(shared).intersection(*others))
    for bitmap in bitmaps:
        shared = [at for at in shared if bitmap[at // BLOCK] >> at % BLOCK & 1]
    return shared[:limit]


def _between(positions: Sequence[int], start: int, stop: int, limit: int) -> Sequence[int]:
    first = bisect_left(positions, start) if start else 0
    found = positions[first : first + limit]
    return found[: bisect_left(found, stop)] if found and found[-1] >= stop else found


def _first_shared_bits(bitmaps: list[Bitmap], start: int, stop: int, limit: int) -> list[int]:
    first, second, *others = bitmaps
    shared: list[int] = []
    for block in range(start // BLOCK, stop // BLOCK + 1):
        bits = first[block] & second[block]
        if not bits:
            continue
        for other in others:
            bits &= other[block]
        position = block * BLOCK
        if position < start:
            bits >>= start - position
            position = start
        while bits:
            step = (bits & -bits).bit_length()  # `x & -x` keeps only the lowest set bit.
            position += step
            if position > stop:
                return shared
            shared.append(position - 1)
            if len(shared) == limit:
                return shared
            bits >>= step
    return shared

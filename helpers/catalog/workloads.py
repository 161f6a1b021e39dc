"""Seeded, made-up data for the three time budgets.

Words and purchases follow Zipf's law, as real ones do: the n-th most common turns up 1/n as often
as the first. Evenly spread data would hide the slow cases, which are the common ones.
"""

from __future__ import annotations

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from .records import Order, Product

__all__ = ["Workload", "best_seller_workload", "recommend_workload", "search_workload"]

_WORDS = [f"w{rank}" for rank in range(20_000)]
_CATEGORIES = [f"c{rank}" for rank in range(30)]


@dataclass(frozen=True, repr=False)
class Workload:
    """Data to `rebuild` from (not timed), then calls that must end within `budget` seconds."""

    name: str
    budget: float
    products: list[Product]
    orders: list[Order]
    method: str
    calls: list[tuple[Any, ...]]

    def run(self, service: Any) -> list[Any]:
        """Make every call on a service that already holds the data, and return the results."""
        method = getattr(service, self.method)
        return [method(*arguments) for arguments in self.calls]

    def __repr__(self) -> str:
        return f"<Workload {self.name}: {len(self.calls):,} calls in {self.budget} s>"


def search_workload(seed: int = 0, *, scale: float = 1.0, filters: bool = False) -> Workload:
    """520 different queries of one or two tokens over 150,000 × `scale` products.

    With `filters`, the queries take turns to name a category, a price range, and both.
    """
    rng = random.Random(seed)
    products = _products(rng, _scaled(150_000, scale))
    draw_words, draw_categories = _zipf(rng, _WORDS), _zipf(rng, _CATEGORIES)
    queries: dict[frozenset[str], str] = {}
    while len(queries) < 520:
        words = draw_words(1 + len(queries) % 2)
        queries.setdefault(frozenset(words), " ".join(words))
    calls: list[tuple[Any, ...]] = []
    for turn, query in enumerate(queries.values()):
        category = draw_categories(1)[0] if filters and turn % 3 != 1 else None
        low, high = sorted([_price(rng), _price(rng)]) if filters and turn % 3 else (None, None)
        calls.append((query, category, low, high, 10))
    return Workload("Search", 0.1, products, [], "search", calls)


def recommend_workload(seed: int = 0, *, scale: float = 1.0) -> Workload:
    """1,000 calls over 20,000 products and 40,000 orders of 2 to 8 items (both × `scale`).

    Each call names a different product, drawn by popularity, so the best-sellers are among them.
    """
    rng = random.Random(seed)
    products = _products(rng, _scaled(20_000, scale))
    draw_ids = _zipf(rng, rng.sample([product.id for product in products], len(products)))
    orders = [Order(f"o{n}", draw_ids(rng.randint(2, 8))) for n in range(_scaled(40_000, scale))]
    asked: dict[str, None] = {}
    while len(asked) < min(1_000, len(products)):
        asked[draw_ids(1)[0]] = None
    return Workload("Recommend", 1.0, products, orders, "recommend", [(id_, 10) for id_ in asked])


def best_seller_workload(seed: int = 0, *, scale: float = 1.0) -> Workload:
    """5 top-20 calls for a product that is in every order, with 50,000 × `scale` others in all."""
    rng = random.Random(seed)
    products = _products(rng, _scaled(50_000, scale) + 1)
    best_seller, *others = rng.sample([product.id for product in products], len(products))
    draw_ids = _zipf(rng, others)
    orders = [Order(f"o{n}", [best_seller, other, *draw_ids(1)]) for n, other in enumerate(others)]
    return Workload("Best-seller", 0.75, products, orders, "recommend", [(best_seller, 20)] * 5)


def _scaled(count: int, scale: float) -> int:
    if not 0 < scale <= 100:
        raise ValueError(f"scale ({scale}) must be above 0 and at most 100; 1 is the budget's size")
    return max(1, round(count * scale))


def _zipf(rng: random.Random, values: Sequence[str]) -> Callable[[int], list[str]]:
    cumulative = list(accumulate(1 / rank for rank in range(1, len(values) + 1)))
    return lambda count: rng.choices(values, cum_weights=cumulative, k=count)


def _price(rng: random.Random) -> float:
    """Mostly tens of dollars, with a long tail and many ties."""
    return min(round(rng.lognormvariate(3.5, 1.5), 2), 1e6)


def _products(rng: random.Random, count: int) -> list[Product]:
    """Products with three words in the name and five in the description."""
    words, categories = _zipf(rng, _WORDS)(8 * count), _zipf(rng, _CATEGORIES)(count)
    return [
        Product(
            id=f"p{n}",
            name=" ".join(words[8 * n : 8 * n + 3]),
            category=categories[n],
            price=_price(rng),
            description=" ".join(words[8 * n + 3 : 8 * n + 8]),
        )
        for n in range(count)
    ]

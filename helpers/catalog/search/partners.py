"""Who is bought with whom, without ever listing all pairs.

One order of 50,000 items holds 2.5 billion pairs, so the index only leads from a product to its
orders, and partners are counted from those. That is slow for just two kinds of product. One in a
huge order: that order is looked into, never walked. A best-seller: it is ranked ahead of time.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import chain, islice

# An order with more products than this is worth looking into rather than walking.
LARGE_ORDER = 128
# A product is ranked ahead of time if counting its partners takes more steps than this...
SLOW_COUNT = 64
# ...while the steps spent stay below this many for each item ordered, so building stays linear.
STEPS_PER_ITEM = 8
# How many partners are kept for such a product. A larger `top_k` is counted afresh.
KEPT_PARTNERS = 50

Basket = Collection[str]
Ranking = list[tuple[str, int]]


def build_id_order(baskets: list[set[str]]) -> dict[str, int]:
    """Each ordered product's place when ids sort as strings. `repr` only settles 7 against "7"."""
    ids = sorted(set().union(*baskets), key=lambda id_: (str(id_), repr(id_)))
    return {id_: place for place, id_ in enumerate(ids)}


def build_orders_of(baskets: list[set[str]], id_order: dict[str, int]) -> dict[str, list[Basket]]:
    """For each product, its orders, smallest first. An order is stored once and shared."""
    orders_of: dict[str, list[Basket]] = {id_: [] for id_ in id_order}
    for ids in sorted(baskets, key=len):
        basket: Basket = tuple(ids)
        if len(ids) > LARGE_ORDER:
            # A dict is a set that remembers its order.
            basket = dict.fromkeys(sorted(ids, key=id_order.__getitem__)).keys()
        for id_ in basket:
            orders_of[id_].append(basket)
    return orders_of


def rank_best_sellers(
    orders_of: dict[str, list[Basket]], id_order: dict[str, int]
) -> dict[str, Ranking]:
    """The leading partners of the products that are slow to count, most often ordered first."""
    steps_left = STEPS_PER_ITEM * sum(map(len, orders_of.values()))
    rankings = {}
    for id_ in sorted(orders_of, key=lambda id_: -len(orders_of[id_])):
        baskets = orders_of[id_]
        steps = sum(map(len, baskets[:-1] if len(baskets[-1]) > LARGE_ORDER else baskets))
        if SLOW_COUNT < steps <= steps_left:
            steps_left -= steps
            rankings[id_] = rank_partners(id_, baskets, id_order, KEPT_PARTNERS)
    return rankings


def rank_partners(
    product_id: str, baskets: Sequence[Basket], id_order: Mapping[str, int], top_k: int
) -> Ranking:
    """The `top_k` products found most often in `baskets`, which come smallest first."""
    largest = baskets[-1]
    if len(largest) > LARGE_ORDER:
        counts = Counter(chain.from_iterable(baskets[:-1]))
        # Products found only in the largest order all count 1, so only its first ids can win.
        first_ids = islice(largest, min(top_k + 1, len(largest)))
        counts.update({*filter(largest.__contains__, counts), *first_ids})
    else:
        counts = Counter(chain.from_iterable(baskets))
    counts.pop(product_id, None)
    # Two stable sorts on plain keys are quicker than one on (-count, id) tuples.
    partners = sorted(counts, key=id_order.__getitem__)
    partners.sort(key=counts.__getitem__, reverse=True)
    return [(partner, counts[partner]) for partner in partners[:top_k]]

"""Text search and "bought together". Every answer is right, and every call scans everything."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple, Optional

from models.order import Order
from models.product import Product


def tokenize(text: str) -> set[str]:
    """The distinct whole words and numbers of `text`, case-folded."""
    return set(re.findall(r"[^\W_]+", text.casefold()))


def product_tokens(product: Product) -> set[str]:
    return tokenize(f"{product.name} {product.description}")


class TextIndex:
    """What `text_search` reads."""

    def __init__(self, products: list[Product]) -> None:
        self.products = products


class OrderIndex:
    """What `count_partners` reads."""

    def __init__(self, orders: Iterable[Order]) -> None:
        self.baskets = [tuple(order.product_ids) for order in orders]


class Indexes(NamedTuple):
    text: TextIndex
    orders: OrderIndex


def rebuild(products: Iterable[Product], orders: Iterable[Order]) -> Indexes:
    """Build new indexes. This is not timed, and may be called again with other data."""
    catalog = list(products)
    if len({product.id for product in catalog}) < len(catalog):
        raise ValueError("two products share an id; give each its own")
    if any(math.isnan(product.price) for product in catalog):
        raise ValueError("a product's price is NaN; give it a number")
    return Indexes(TextIndex(catalog), OrderIndex(orders))


def text_search(
    indexes: Indexes,
    query: str,
    category: Optional[str] = None,
    min_price: Optional[float] = None,
    max_price: Optional[float] = None,
    top_k: int = 10,
) -> list[Product]:
    """Products with every token of `query` that pass the filters, cheapest first."""
    wanted = tokenize(query)
    if top_k <= 0 or (query.strip() and not wanted):
        return []
    low = -math.inf if min_price is None else min_price
    high = math.inf if max_price is None else max_price
    matches = [
        product
        for product in indexes.text.products
        if (category is None or product.category == category)
        and low <= product.price <= high
        and wanted <= product_tokens(product)
    ]
    return sorted(matches, key=lambda product: product.price)[:top_k]


def cooccurrence_recommend(
    indexes: Indexes, product_id: str, top_k: int = 10
) -> list[tuple[str, int]]:
    """Other products, each with the number of orders that hold both."""
    if top_k <= 0:
        return []
    return best_partners(count_partners(indexes.orders, product_id), top_k)


def count_partners(index: OrderIndex, product_id: str) -> Counter[str]:
    counts: Counter[str] = Counter()
    for basket in index.baskets:
        if product_id in basket:
            counts.update(set(basket))
    del counts[product_id]
    return counts


def best_partners(counts: Counter[str], top_k: int) -> list[tuple[str, int]]:
    return sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))[:top_k]

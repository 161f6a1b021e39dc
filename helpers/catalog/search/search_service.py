"""The object that a shop calls."""

from __future__ import annotations

from collections.abc import Iterable

from ..records import Order, Product
from .indexes import cooccurrence_recommend, rebuild, text_search

__all__ = ["SearchService"]


class SearchService:
    """Search and recommendations over one catalog. Two services share nothing."""

    def __init__(self, products: Iterable[Product] = (), orders: Iterable[Order] = ()) -> None:
        self.rebuild(products, orders)

    def rebuild(self, products: Iterable[Product], orders: Iterable[Order]) -> None:
        """Replace all the data. If the new data is refused, the old indexes go on serving."""
        self._indexes = rebuild(products, orders)

    def search(
        self,
        query: str,
        category: str | None = None,
        min_price: float | None = None,
        max_price: float | None = None,
        top_k: int = 10,
    ) -> list[Product]:
        """The cheapest products with every query token, in the category and the price range."""
        return text_search(self._indexes, query, category, min_price, max_price, top_k)

    def recommend(self, product_id: str, top_k: int = 10) -> list[tuple[str, int]]:
        """`(other product, orders that hold both)`, highest count first, then by id."""
        return cooccurrence_recommend(self._indexes, product_id, top_k)

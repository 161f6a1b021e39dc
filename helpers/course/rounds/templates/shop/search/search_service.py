"""What the rest of the shop calls. Keep these names and signatures."""

from collections.abc import Iterable
from typing import Optional

from models.order import Order
from models.product import Product
from search import indexes


class SearchService:
    def __init__(self, products: Iterable[Product] = (), orders: Iterable[Order] = ()) -> None:
        self.rebuild(products, orders)

    def rebuild(self, products: Iterable[Product], orders: Iterable[Order]) -> None:
        self._indexes = indexes.rebuild(products, orders)

    def search(
        self,
        query: str,
        category: Optional[str] = None,
        min_price: Optional[float] = None,
        max_price: Optional[float] = None,
        top_k: int = 10,
    ) -> list[Product]:
        return indexes.text_search(self._indexes, query, category, min_price, max_price, top_k)

    def recommend(self, product_id: str, top_k: int = 10) -> list[tuple[str, int]]:
        return indexes.cooccurrence_recommend(self._indexes, product_id, top_k)

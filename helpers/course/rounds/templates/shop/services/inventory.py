"""How many of each product are left."""

from collections import Counter
from collections.abc import Iterable, Mapping


class OutOfStockError(Exception):
    pass


class InventoryService:
    def __init__(self, stock: Mapping[str, int]) -> None:
        self._stock = Counter(stock)

    def available(self, product_id: str) -> int:
        return self._stock[product_id]

    def reserve(self, product_ids: Iterable[str]) -> None:
        """Take one unit for each entry: all of them, or none."""
        wanted = Counter(product_ids)
        for product_id, units in wanted.items():
            if units > self._stock[product_id]:
                raise OutOfStockError(f"only {self._stock[product_id]} of {product_id!r} left")
        self._stock.subtract(wanted)

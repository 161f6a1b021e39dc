"""The products on sale, in the order in which they were listed."""

from collections.abc import Iterable

from models.product import Product


class CatalogService:
    def __init__(self, products: Iterable[Product] = ()) -> None:
        self._products = {product.id: product for product in products}

    def get(self, product_id: str) -> Product:
        if product_id not in self._products:
            raise LookupError(f"there is no product {product_id!r}")
        return self._products[product_id]

    def all(self) -> list[Product]:
        return list(self._products.values())

"""A shop's own products and orders, as the records that `helpers.catalog` searches."""

import os

from helpers.catalog import Order, Product
from helpers.loading.cells import as_id, as_ids, as_label, is_blank
from helpers.loading.columns import Column
from helpers.loading.decoding import check_encoding
from helpers.loading.errors import existing_path, naming, warn
from helpers.loading.prices import parse_prices
from helpers.loading.tables import Row, read_table

PRODUCT_ID = Column("id", ("product_id", "id", "sku", "item_id"))
NAME = Column("name", ("name", "product_name", "title", "product"))
CATEGORY = Column("category", ("category", "product_category", "department"), required=False)
PRICE = Column("price", ("price", "unit_price"))
DESCRIPTION = Column("description", ("description", "product_description"), required=False)

ORDER_ID = Column("id", ("order_id", "basket_id", "order_number", "order", "id"))
CUSTOMER = Column("customer", ("customer_id", "customer", "user_id"), required=False)
_ONE_PRODUCT = Column("one", ("product_id", "sku", "item_id", "product"), required=False)
PRODUCTS = Column("products", ("product_ids", *_ONE_PRODUCT.names, "products", "items", "skus"))


def load_products(
    path: str | os.PathLike[str],
    *,
    id_column: str | None = None,
    name_column: str | None = None,
    category_column: str | None = None,
    price_column: str | None = None,
    description_column: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> list[Product]:
    """One product a row of a table. `decimal` ("." or ",") settles prices such as "1,234"."""
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', not {decimal!r}")
    check_encoding(encoding)
    columns = [
        PRODUCT_ID.named(id_column),
        NAME.named(name_column),
        CATEGORY.named(category_column),
        PRICE.named(price_column),
        DESCRIPTION.named(description_column),
    ]
    file = existing_path(path)
    products: dict[str, Product] = {}
    with naming(file):
        rows = read_table(file, columns, encoding)
        prices = parse_prices([(row.place, row.cells["price"]) for row in rows], decimal)
        for (place, cells), price in zip(rows, prices, strict=True):
            with naming(place):
                product_id = str(as_id(cells["id"]))
                if product_id in products:
                    raise ValueError(f"the id {product_id!r} repeats; give every product its own")
                name, category, description = (
                    as_label(cells.get(key)) for key in ("name", "category", "description")
                )
                if not name:
                    raise ValueError("the name is missing; fill it in or remove the row")
                products[product_id] = Product(product_id, name, category, price, description)
    if rows and "category" not in rows[0].cells:
        warn(f"{file.name} has no category column, so every product's category is ''")
    return list(products.values())


def load_orders(
    path: str | os.PathLike[str],
    *,
    id_column: str | None = None,
    product_column: str | None = None,
    customer_column: str | None = None,
    encoding: str | None = None,
) -> list[Order]:
    """Orders from a table with a row for each item, or a list of product ids in each row."""
    check_encoding(encoding)
    columns = [
        ORDER_ID.named(id_column),
        PRODUCTS.named(product_column),
        CUSTOMER.named(customer_column),
        _ONE_PRODUCT,
    ]
    file = existing_path(path)
    items: dict[str, list[str]] = {}
    customers: dict[str, str] = {}
    with naming(file):
        for row in read_table(file, columns, encoding):
            with naming(row.place):
                order_id = str(as_id(row.cells["id"]))
                items.setdefault(order_id, []).extend(_product_ids(row))
                if not is_blank(row.cells.get("customer")):
                    customer = str(as_id(row.cells["customer"]))
                    if customers.setdefault(order_id, customer) != customer:
                        raise ValueError(f"order {order_id!r} has two customers; keep one")
    return [Order(order_id, ids, customers.get(order_id)) for order_id, ids in items.items()]


def _product_ids(row: Row) -> list[str]:
    cell = row.cells[PRODUCTS.key]
    if is_blank(cell):
        raise ValueError("the product id is missing; fill it in or remove the row")
    if row.cells.get(_ONE_PRODUCT.key) == cell and not isinstance(cell, list):
        return [str(as_id(cell))]
    ids = [str(product_id) for product_id in as_ids(cell)]
    if isinstance(cell, str) and len(ids) == 1 and " " in ids[0]:
        raise ValueError(
            f"{cell!r:.60} could be one product or several; separate ids with |, "
            "or give each a row under 'product_id'"
        )
    return ids

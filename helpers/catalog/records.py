"""Products and orders, and the checks that they pass before they are indexed."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from decimal import Decimal
from math import inf
from numbers import Real
from typing import Any


@dataclass(frozen=True)
class Product:
    """Frozen, so that a product in a result cannot be changed behind the index's back."""

    id: str
    name: str
    category: str
    price: float
    description: str = ""


@dataclass(frozen=True)
class Order:
    """One purchase. `product_ids` may repeat an id, and may name products no longer sold."""

    id: str
    product_ids: Sequence[str]
    customer_id: str | None = None


def is_number(value: Any) -> bool:
    """True for ints, floats, fractions and decimals, but not for booleans."""
    return isinstance(value, (float, int, Decimal, Real)) and not isinstance(value, bool)


def checked_products(products: Iterable[Product]) -> list[Product]:
    """`products` as a new list, refusing any that could not be searched or put in price order."""
    listed = _records(products, "products", Product)
    for row, product in enumerate(listed):
        for field in ("name", "category", "description"):
            text = getattr(product, field)
            if not isinstance(text, str) and text is not None:
                raise TypeError(
                    f'products has the {field} {text!r} in row {row}; use a string, or "" for none'
                )
        price = product.price
        if not is_number(price):
            raise TypeError(f"products has the price {price!r} in row {row}; use a number")
        if price != price or price in (inf, -inf):
            raise ValueError(
                f"products has the price {price} in row {row}; "
                "give it a finite price or leave the product out"
            )
    return listed


def checked_baskets(orders: Iterable[Order]) -> list[tuple[str, ...]]:
    """The distinct product ids of each order, copied."""
    baskets = []
    for row, order in enumerate(_records(orders, "orders", Order)):
        ids = order.product_ids
        if isinstance(ids, (str, bytes)):
            raise TypeError(f"orders has the product_ids {ids!r} in row {row}; wrap it in a list")
        try:
            baskets.append(tuple(dict.fromkeys(ids)))
        except TypeError as error:
            raise TypeError(
                f"orders has unusable product_ids in row {row} ({error}); use a list of strings"
            ) from error
    missing = set(filter(_is_missing, set().union(*baskets)))
    if missing:
        row = next(row for row, basket in enumerate(baskets) if missing.intersection(basket))
        raise ValueError(f"orders has a missing product id in row {row}; remove it or fill it in")
    return baskets


def _is_missing(value: Any) -> bool:
    try:
        return value is None or bool(value != value)
    except TypeError:  # pandas' NA is neither true nor false.
        return True


def _records(records: Iterable[Any], name: str, kind: type) -> list[Any]:
    """A list of records with `kind`'s fields and distinct ids. A shop's own classes will do."""
    if isinstance(records, (str, bytes, Mapping)) or not isinstance(records, Iterable):
        raise TypeError(f"{name} must be a list of {kind.__name__}, not a {type(records).__name__}")
    listed = list(records)
    needed = [field.name for field in fields(kind)]
    first_row: dict[Any, int] = {}
    for row, record in enumerate(listed):
        if type(record) is not kind and not all(hasattr(record, field) for field in needed):
            raise TypeError(
                f"{name} has a {type(record).__name__} in row {row}; "
                f"use {kind.__name__}({', '.join(needed)})"
            )
        try:
            first = first_row.setdefault(record.id, row)
        except TypeError as error:
            raise TypeError(
                f"{name} has the id {record.id!r} in row {row}; use a string"
            ) from error
        if _is_missing(record.id):
            raise ValueError(f"{name} has no id in row {row}; give every row an id")
        if first != row:
            raise ValueError(
                f"{name} repeats the id {record.id!r} in rows {first} and {row}; "
                "give every row its own id"
            )
    return listed

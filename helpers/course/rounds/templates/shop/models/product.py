"""Something that the shop sells."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Product:
    id: str
    name: str
    category: str
    price: float
    description: str = ""

"""One trip through the checkout."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Optional


@dataclass(frozen=True)
class Order:
    id: str
    # One entry for each unit bought: two mugs are the mug's id twice.
    product_ids: Sequence[str]
    customer_id: Optional[str] = None

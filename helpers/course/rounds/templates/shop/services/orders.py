"""The checkout, and the history of orders."""

from collections.abc import Iterable, Sequence
from typing import Optional

from models.order import Order
from services.catalog import CatalogService
from services.customers import CustomerService
from services.inventory import InventoryService
from services.notifications import NotificationService


class OrderService:
    def __init__(
        self,
        catalog: CatalogService,
        customers: CustomerService,
        inventory: InventoryService,
        notifications: NotificationService,
        history: Iterable[Order] = (),
    ) -> None:
        self._catalog = catalog
        self._customers = customers
        self._inventory = inventory
        self._notifications = notifications
        # Old orders may name products that have since left the catalog.
        self._orders = list(history)

    def place(self, product_ids: Sequence[str], customer_id: Optional[str] = None) -> Order:
        """Record an order. One that is refused changes nothing."""
        if not product_ids:
            raise ValueError("an order needs at least one product")
        total = sum(self._catalog.get(product_id).price for product_id in product_ids)
        customer = None if customer_id is None else self._customers.get(customer_id)
        self._inventory.reserve(product_ids)
        order = Order(f"o{len(self._orders) + 1}", tuple(product_ids), customer_id)
        self._orders.append(order)
        if customer is not None:
            self._notifications.confirm_order(customer, order, total)
        return order

    def all(self) -> list[Order]:
        return list(self._orders)

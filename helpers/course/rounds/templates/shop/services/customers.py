"""Customer accounts."""

from collections.abc import Iterable

from models.customer import Customer


class CustomerService:
    def __init__(self, customers: Iterable[Customer] = ()) -> None:
        self._customers = {customer.id: customer for customer in customers}

    def get(self, customer_id: str) -> Customer:
        if customer_id not in self._customers:
            raise LookupError(f"there is no customer {customer_id!r}")
        return self._customers[customer_id]

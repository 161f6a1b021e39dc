"""Messages to customers. They wait in an outbox: nothing is sent."""

from typing import NamedTuple

from models.customer import Customer
from models.order import Order


class Message(NamedTuple):
    to: str
    text: str


class NotificationService:
    def __init__(self) -> None:
        self.outbox: list[Message] = []

    def confirm_order(self, customer: Customer, order: Order, total: float) -> None:
        text = f"Thank you, {customer.name}. Order {order.id} comes to {total:.2f}."
        self.outbox.append(Message(customer.email, text))

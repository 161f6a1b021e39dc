"""The shop's JSON API, on this computer only. Start it with `python -m api.app [--port N]`.

GET  /search?q=laptop&category=accessories&min_price=0&max_price=50&top_k=10
GET  /recommendations?product_id=p1&top_k=10
GET  /orders
POST /orders    {"product_ids": ["p1", "p2"], "customer_id": "c1"}
"""

import argparse
import json
import math
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from http import HTTPStatus
from typing import Any, Callable, Optional
from urllib.parse import parse_qsl
from wsgiref.simple_server import make_server

from models.customer import Customer
from models.order import Order
from models.product import Product
from search.search_service import SearchService
from services.catalog import CatalogService
from services.customers import CustomerService
from services.inventory import InventoryService, OutOfStockError
from services.notifications import NotificationService
from services.orders import OrderService

MAX_BODY_BYTES = 1_000_000


class Shop:
    """A WSGI application. Everything lives in memory."""

    def __init__(
        self, products: Iterable[Product], customers: Iterable[Customer], history: Iterable[Order]
    ) -> None:
        self.catalog = CatalogService(products)
        self.inventory = InventoryService({product.id: 25 for product in self.catalog.all()})
        self.notifications = NotificationService()
        self.orders = OrderService(
            self.catalog, CustomerService(customers), self.inventory, self.notifications, history
        )
        self.finder = SearchService(self.catalog.all(), self.orders.all())

    def __call__(self, request: dict[str, Any], respond: Callable[..., Any]) -> list[bytes]:
        try:
            status, reply = self._route(request)
        except OutOfStockError as error:
            status, reply = HTTPStatus.CONFLICT, {"error": str(error)}
        except LookupError as error:
            status, reply = HTTPStatus.NOT_FOUND, {"error": str(error)}
        except ValueError as error:
            status, reply = HTTPStatus.BAD_REQUEST, {"error": str(error)}
        respond(f"{status.value} {status.phrase}", [("Content-Type", "application/json")])
        return [json.dumps(reply).encode("ascii")]

    def _route(self, request: dict[str, Any]) -> tuple[HTTPStatus, Any]:
        route = f"{request['REQUEST_METHOD']} {request['PATH_INFO']}"
        # WSGI hands over the query's bytes as Latin-1.
        options = dict(parse_qsl(request.get("QUERY_STRING", "").encode("latin-1").decode("utf-8")))
        if route == "GET /search":
            return HTTPStatus.OK, self._search(options)
        if route == "GET /recommendations":
            return HTTPStatus.OK, self._recommend(options)
        if route == "GET /orders":
            return HTTPStatus.OK, [asdict(order) for order in self.orders.all()]
        if route == "POST /orders":
            return HTTPStatus.CREATED, self._place_order(_read_json(request))
        raise LookupError(f"no route {route}; try /search, /recommendations or /orders")

    def _search(self, options: dict[str, str]) -> list[dict[str, Any]]:
        found = self.finder.search(
            options.get("q", ""),
            category=options.get("category"),
            min_price=_price(options, "min_price"),
            max_price=_price(options, "max_price"),
            top_k=_top_k(options),
        )
        return [asdict(product) for product in found]

    def _recommend(self, options: dict[str, str]) -> list[dict[str, Any]]:
        if "product_id" not in options:
            raise ValueError("product_id is missing; try /recommendations?product_id=p1")
        partners = self.finder.recommend(options["product_id"], top_k=_top_k(options))
        return [{"product_id": partner, "orders": count} for partner, count in partners]

    def _place_order(self, body: Any) -> dict[str, Any]:
        product_ids = body.get("product_ids") if isinstance(body, dict) else None
        if not isinstance(product_ids, list) or not all(isinstance(i, str) for i in product_ids):
            raise ValueError('send product_ids as a list of strings: {"product_ids": ["p1"]}')
        customer_id = body.get("customer_id")
        if customer_id is not None and not isinstance(customer_id, str):
            raise ValueError("customer_id must be a string, or left out for a guest")
        order = self.orders.place(product_ids, customer_id)
        # The very next recommendation has to know about this order.
        self.finder.rebuild(self.catalog.all(), self.orders.all())
        return asdict(order)


def _price(options: dict[str, str], name: str) -> Optional[float]:
    if name not in options:
        return None
    with suppress(ValueError):
        if not math.isnan(float(options[name])):
            return float(options[name])
    raise ValueError(f"{name} must be a number, not {options[name]!r}")


def _top_k(options: dict[str, str]) -> int:
    with suppress(ValueError):
        return int(options.get("top_k", "10"))
    raise ValueError(f"top_k must be a whole number, not {options['top_k']!r}")


def _read_json(request: dict[str, Any]) -> Any:
    length = int(request.get("CONTENT_LENGTH") or 0)
    if not 0 < length <= MAX_BODY_BYTES:
        raise ValueError(f"send a JSON body of at most {MAX_BODY_BYTES} bytes")
    try:
        return json.loads(request["wsgi.input"].read(length))
    except (ValueError, RecursionError) as error:
        raise ValueError(f"the body is not JSON: {error}") from error


def demo_shop() -> Shop:
    products = [
        Product("p1", "Laptop Pro", "computers", 999.99, "14 inch, 16 GB"),
        Product("p2", "Wireless Mouse", "accessories", 25.0, "For laptop or desktop"),
        Product("p3", "Laptop Sleeve", "accessories", 19.99, "Fits 14 inch"),
        Product("p4", "USB-C Charger", "accessories", 25.0, "65 W"),
        Product("p5", "Café Crème Mug", "kitchen", 8.5, "Große Tasse"),
        Product("p6", "Laptop Sticker", "accessories", 0.0, "Free with any order"),
    ]
    customers = [Customer("c1", "Demo customer", "demo@example.com")]
    history = [
        Order("o1", ("p1", "p2", "p3"), "c1"),
        Order("o2", ("p1", "p3")),
        Order("o3", ("p5", "p5", "p2"), "c1"),
    ]
    return Shop(products, customers, history)


def main() -> None:
    parser = argparse.ArgumentParser(description="Serve the demo shop on this computer.")
    parser.add_argument("--port", type=int, default=8000, help="0 takes any free port")
    with make_server("127.0.0.1", parser.parse_args().port, demo_shop()) as server:
        print(f"Serving on http://127.0.0.1:{server.server_port}/search?q=laptop", flush=True)
        with suppress(KeyboardInterrupt):
            server.serve_forever()


if __name__ == "__main__":
    main()

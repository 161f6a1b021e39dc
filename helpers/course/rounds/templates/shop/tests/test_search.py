"""Some of the results that must not change. Run: python -m unittest tests.test_search"""

import unittest

from models.order import Order
from models.product import Product
from search.search_service import SearchService

PRODUCTS = [
    Product("p1", "Laptop Pro", "computers", 999.99),
    Product("p2", "Wireless Mouse", "accessories", 25.0, "Pairs with any computer"),
    Product("p3", "Laptop Sleeve", "accessories", 19.99),
    Product("p4", "Wireless Charger", "accessories", 25.0),
]
ORDERS = [Order("o1", ["p1", "p3"]), Order("o2", ["p1", "p2"]), Order("o3", ["p3", "p4", "p2"])]


def ids(products: list[Product]) -> list[str]:
    return [product.id for product in products]


class SearchTest(unittest.TestCase):
    def setUp(self) -> None:
        self.service = SearchService(PRODUCTS, ORDERS)

    def test_cheapest_match_comes_first(self) -> None:
        found = self.service.search("laptop", min_price=0.0, max_price=2000.0, top_k=10)
        self.assertEqual(found, [PRODUCTS[2], PRODUCTS[0]])

    def test_every_token_must_match_in_name_or_description(self) -> None:
        self.assertEqual(ids(self.service.search("WIRELESS computer")), ["p2"])
        self.assertEqual(ids(self.service.search("wireless laptop")), [])

    def test_tokens_are_whole_words(self) -> None:
        self.assertEqual(ids(self.service.search("lap")), [])

    def test_category_filters(self) -> None:
        self.assertEqual(ids(self.service.search("laptop", category="computers")), ["p1"])

    def test_price_range_includes_both_ends(self) -> None:
        found = self.service.search("", min_price=19.99, max_price=25.0)
        self.assertEqual(ids(found), ["p3", "p2", "p4"])

    def test_top_k_cuts(self) -> None:
        self.assertEqual(ids(self.service.search("laptop", top_k=1)), ["p3"])
        self.assertEqual(ids(self.service.search("laptop", top_k=0)), [])

    def test_rebuild_replaces_the_catalog(self) -> None:
        self.service.search("laptop")
        self.service.rebuild([Product("p9", "Laptop Stand", "accessories", 30.0)], [])
        self.assertEqual(ids(self.service.search("laptop")), ["p9"])


class RecommendTest(unittest.TestCase):
    def test_equal_counts_go_by_id(self) -> None:
        service = SearchService(PRODUCTS, ORDERS)
        self.assertEqual(service.recommend("p1", top_k=5), [("p2", 1), ("p3", 1)])

    def test_highest_count_comes_first(self) -> None:
        service = SearchService(PRODUCTS, [*ORDERS, Order("o4", ["p3", "p1"])])
        self.assertEqual(service.recommend("p1"), [("p3", 2), ("p2", 1)])
        self.assertEqual(service.recommend("p1", top_k=1), [("p3", 2)])

    def test_unknown_product_has_no_partners(self) -> None:
        self.assertEqual(SearchService(PRODUCTS, ORDERS).recommend("p404"), [])

"""The rules, one by one. The scan must keep them too, since it is the oracle elsewhere."""

import json
from dataclasses import FrozenInstanceError
from decimal import Decimal
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from helpers.catalog import Order, Product, SearchService, tokenize
from helpers.catalog.scan import ScanningService
from helpers.catalog.search import indexes
from helpers.resources import DATA_DIR

PRODUCTS = [
    Product("p1", "Laptop Pro", "computers", 999.99, "15-inch"),
    Product("p9", "Wireless Mouse", "accessories", 25.0, "for any laptop"),
    Product("p3", "Laptop Sleeve", "accessories", 25),
    Product("p4", "Sticker", "", 0.0, "Straße"),
]
ORDERS = [
    Order("o1", ["p1", "p2", "p10", "p1", "p2"]),
    Order("o2", ["p1", "p3"]),
    Order("o3", ["p3", "p1"]),
    Order("o4", []),
]
CASES = [
    case
    for case in json.loads((DATA_DIR / "spec_cases.json").read_text(encoding="utf-8"))
    if case["function"].startswith("SearchService")
]


@pytest.fixture(params=[SearchService, ScanningService])
def service(request):
    return request.param(PRODUCTS, ORDERS)


def ids(products):
    return [product.id for product in products]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_worked_examples(service, case):
    service.rebuild([Product(**p) for p in case["products"]], [Order(**o) for o in case["orders"]])
    if case["function"].endswith("search"):
        assert ids(service.search(**case["args"])) == case["expected"]
    else:
        assert service.recommend(**case["args"]) == [tuple(pair) for pair in case["expected"]]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"query": "LAPTOP"}, ["p9", "p3", "p1"]),
        ({"query": "lap"}, []),
        ({"query": "laptop, mouse laptop"}, ["p9"]),
        ({"query": "laptop unheard"}, []),
        ({"query": "15"}, ["p1"]),
        ({"query": "STRASSE"}, ["p4"]),
        ({"query": "accessories"}, []),
        ({"query": " \t"}, ["p4", "p9", "p3", "p1"]),
        ({"query": "?!_"}, []),
        ({"query": "", "category": "Accessories"}, []),
        ({"query": "", "category": ""}, ["p4"]),
        ({"query": "", "max_price": 0}, ["p4"]),
        ({"query": "", "min_price": 25, "max_price": 25}, ["p9", "p3"]),
        ({"query": "", "min_price": 26, "max_price": 24}, []),
        ({"query": "", "min_price": Decimal("25.5"), "max_price": float("inf")}, ["p1"]),
        ({"query": "laptop", "category": "computers", "top_k": np.int64(1)}, ["p1"]),
        ({"query": "laptop", "top_k": 0}, []),
        ({"query": "laptop", "top_k": -1}, []),
        ({"query": "laptop", "top_k": 10**30}, ["p9", "p3", "p1"]),
    ],
)
def test_search_rules(service, arguments, expected):
    assert ids(service.search(**arguments)) == expected


def test_recommend_rules(service):
    assert service.recommend("p1") == [("p3", 2), ("p10", 1), ("p2", 1)]
    assert service.recommend("p1", 2) == [("p3", 2), ("p10", 1)]
    assert service.recommend("p2") == [("p1", 1), ("p10", 1)]
    assert service.recommend("p1", 0) == service.recommend("p1", -1) == []
    assert service.recommend("unknown") == service.recommend("p4") == []


def test_ids_keep_their_type_and_sort_as_strings(service):
    service.rebuild([], [Order(1, [7, 2, 10, "007"]), Order(2, ["7", 2])])
    assert service.recommend(7) == [("007", 1), (10, 1), (2, 1)]
    assert service.recommend("7") == [(2, 1)]


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("USB-C 3.0_hub", ["usb", "c", "3", "0", "hub"]),
        ("USB-C 3.0_hüb", ["usb", "c", "3", "0", "hüb"]),
        ("Cafe\u0301 CAFÉ", ["café", "café"]),
        ("किताब, 東京", ["किताब", "東京"]),
        ("İstanbul", ["i\u0307stanbul"]),
        ("❤\ufe0f…", []),
    ],
)
def test_tokens_are_whole_words(text, tokens):
    assert tokenize(text) == tokens


def test_results_and_inputs_are_not_shared_with_the_index():
    products, basket = list(PRODUCTS), ["p1", "p3"]
    service = SearchService(products, [Order(f"o{n}", basket) for n in range(100)])
    assert products == PRODUCTS
    for changed in (products, basket, service.search(""), service.recommend("p1")):
        changed.clear()
    assert len(service.search("")) == 4
    assert service.recommend("p1") == [("p3", 100)]
    with pytest.raises(FrozenInstanceError):
        service.search("")[0].price = 5


def test_rebuild_replaces_everything_in_one_service_only():
    first, second = SearchService(PRODUCTS, ORDERS), SearchService(iter(PRODUCTS), iter(ORDERS))
    first.rebuild([], [])
    assert first.search("") == first.recommend("p1") == SearchService().search("") == []
    assert ids(second.search("pro")) == ["p1"]
    assert second.recommend("p3") == [("p1", 2)]


def test_functions_take_the_indexes_first_and_any_record_class():
    built = indexes.rebuild([SimpleNamespace(**vars(p)) for p in PRODUCTS], ORDERS)
    assert ids(indexes.text_search(built, "laptop", "accessories", 0, 30, 1)) == ["p9"]
    assert indexes.cooccurrence_recommend(built, "p1", 1) == [("p3", 2)]


@pytest.mark.parametrize(
    ("products", "orders", "error", "message"),
    [
        ([*PRODUCTS, PRODUCTS[1]], [], ValueError, "products repeats the id 'p9' in rows 1 and 4"),
        ([Product("a", "x", "c", float("nan"))], [], ValueError, "price nan in row 0"),
        ([Product("a", "x", "c", float("inf"))], [], ValueError, "price inf in row 0"),
        ([Product("a", "x", "c", "9.99")], [], TypeError, "price '9.99' in row 0"),
        ([Product("a", float("nan"), "c", 1)], [], TypeError, "name nan in row 0"),
        ([Product(None, "x", "c", 1)], [], ValueError, "no id in row 0"),
        ([Product(pd.NA, "x", "c", 1)], [], ValueError, "no id in row 0"),
        ([Product(["a"], "x", "c", 1)], [], TypeError, "row 0"),
        ([{"id": "a"}], [], TypeError, "products has a dict in row 0"),
        (None, [], TypeError, "products must be a list"),
        ([], [ORDERS[0], ORDERS[0]], ValueError, "orders repeats the id 'o1'"),
        ([], [Order("o", "p1")], TypeError, "wrap it in a list"),
        ([], [Order("o", None)], TypeError, "product_ids in row 0"),
        ([], [ORDERS[0], Order("o", ["a", None])], ValueError, "missing product id in row 1"),
    ],
)
def test_a_refused_rebuild_leaves_the_old_index_serving(products, orders, error, message):
    service = SearchService(PRODUCTS, ORDERS)
    with pytest.raises(error, match=message):
        service.rebuild(products, orders)
    assert ids(service.search("pro")) == ["p1"]
    assert service.recommend("p3") == [("p1", 2)]


@pytest.mark.parametrize(
    ("method", "arguments", "error", "name"),
    [
        ("search", (None,), TypeError, "query"),
        ("search", ("a", ["c"]), TypeError, "category"),
        ("search", ("a", None, "5"), TypeError, "min_price"),
        ("search", ("a", None, None, float("nan")), ValueError, "max_price"),
        ("search", ("a", None, None, None, 2.5), TypeError, "top_k"),
        ("recommend", ("a", True), TypeError, "top_k"),
        ("recommend", (["a"],), TypeError, "product_id"),
    ],
)
def test_bad_arguments_are_named(method, arguments, error, name):
    with pytest.raises(error, match=name):
        getattr(SearchService(PRODUCTS, ORDERS), method)(*arguments)

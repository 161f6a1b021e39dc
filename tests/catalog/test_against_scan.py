"""The index gives the scan's results. Thresholds are shrunk so that small data takes every path."""

import random
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers.catalog import Order, Product, SearchService
from helpers.catalog.scan import ScanningService
from helpers.catalog.search import indexes, partners, postings
from helpers.catalog.workloads import best_seller_workload, recommend_workload, search_workload

WORDS = ["red", "RED", "Red!", "cup", "cup", "cup", "é", "7", "tea", "-"]
SEEDS = st.integers(0, 2**32)


@given(SEEDS, st.sampled_from([8, 16, 2048]), st.sampled_from([0, 2, 3, 1024]))
def test_search(seed, block, common):
    rng = random.Random(seed)

    def text():
        return " ".join(rng.choices(WORDS, k=rng.randint(0, 4)))

    def bound():
        return rng.choice([None, None, 0, 1, 2.5, 4, 9])

    products = [
        Product(f"p{n}", text(), rng.choice("aaabc"), rng.randint(0, 5), text())
        for n in range(rng.choice([0, 1, 16, 70]))
    ]
    with patch.multiple(postings, BLOCK=block, COMMON=common):
        service, scan = SearchService(products), ScanningService(products)
        for _ in range(30):
            category, top_k = rng.choice([None, None, *"abz"]), rng.choice([1, 3, 100])
            call = (text(), category, bound(), bound(), top_k)
            assert service.search(*call) == scan.search(*call), call


@given(SEEDS, st.sampled_from([0, 3, 128]), st.sampled_from([0, 10]), st.sampled_from([0, 2, 8]))
def test_recommend(seed, large, slow, steps):
    rng = random.Random(seed)
    ids = [f"p{n}" for n in range(14)]
    orders = [
        Order(f"o{n}", rng.choices(ids, k=rng.choice([0, 1, 2, 3, 20])))
        for n in range(rng.randint(0, 12))
    ]
    with patch.multiple(
        partners, LARGE_ORDER=large, SLOW_COUNT=slow, STEPS_PER_ITEM=steps, KEPT_PARTNERS=3
    ):
        service, scan = SearchService([], orders), ScanningService([], orders)
        for id_ in ids:
            for top_k in (1, 3, 4, 10**30):
                assert service.recommend(id_, top_k) == scan.recommend(id_, top_k)


@pytest.mark.parametrize(
    ("make", "options"),
    [(search_workload, {"filters": True}), (recommend_workload, {}), (best_seller_workload, {})],
)
def test_workloads(make, options):
    workload = make(3, scale=0.03, **options)
    service = SearchService(workload.products, workload.orders)
    scan = ScanningService(workload.products, workload.orders)
    results = workload.run(service)[::13]
    assert any(results)
    assert results == [getattr(scan, workload.method)(*call) for call in workload.calls[::13]]


def test_one_order_of_50_000_items():
    ids = [f"p{n}" for n in range(50_000)]
    orders = [Order("huge", ids), Order("small", ["p7", "p49999", "gone"])]
    assert SearchService([], orders).recommend("p7", 3) == [("p49999", 2), ("gone", 1), ("p0", 1)]


def test_ranking_ahead_stays_linear_when_huge_orders_overlap():
    ids = [f"p{n}" for n in range(2_000)]
    built = indexes.rebuild([], [Order(f"o{n}", ids) for n in range(3)])
    assert 0 < len(built.best_sellers) <= 2 * partners.STEPS_PER_ITEM
    assert indexes.cooccurrence_recommend(built, "p999", 2) == [("p0", 3), ("p1", 3)]

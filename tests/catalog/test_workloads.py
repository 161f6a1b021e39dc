from collections import Counter

import pytest

from helpers.catalog.workloads import best_seller_workload, recommend_workload, search_workload


@pytest.mark.parametrize("make", [search_workload, recommend_workload, best_seller_workload])
def test_the_seed_decides_the_data(make):
    assert make(1, scale=0.002) == make(1, scale=0.002) != make(2, scale=0.002)
    with pytest.raises(ValueError, match="scale"):
        make(scale=0)


def test_search_has_520_different_queries_over_skewed_words():
    workload = search_workload(scale=0.02)
    assert len({call[0] for call in workload.calls}) == 520
    assert {len(call[0].split()) for call in workload.calls} == {1, 2}
    words = Counter(word for product in workload.products for word in product.name.split())
    assert words["w0"] > 5 * words["w9"] > 0


def test_recommend_asks_about_1000_different_products():
    workload = recommend_workload(scale=0.1)
    assert (len(workload.products), len(workload.orders)) == (2_000, 4_000)
    assert len(set(workload.calls)) == 1_000


def test_the_best_seller_meets_every_other_product():
    workload = best_seller_workload(scale=0.01)
    best_seller = workload.calls[0][0]
    assert all(best_seller in order.product_ids for order in workload.orders)
    assert len({id_ for order in workload.orders for id_ in order.product_ids}) == 501

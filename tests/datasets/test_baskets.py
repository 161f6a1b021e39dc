import pandas as pd
import pytest

from helpers.datasets import baskets


@pytest.fixture(scope="module")
def data():
    return baskets.load_baskets()


def test_every_product_and_basket_is_there_once(data):
    products, orders = data
    assert len(products) == len({product.id for product in products}) == 92_331
    assert len(orders) == len({order.id for order in orders}) == 155_848
    assert sum(len(order.product_ids) for order in orders) == 1_469_307
    assert len({order.customer_id for order in orders}) == 2_469


def test_every_product_has_a_name_and_a_price(data):
    products, _ = data
    assert all(product.name and type(product.price) is float for product in products)
    assert all(0 <= product.price < 1e6 for product in products)
    cereal = next(product for product in products if product.id == "1141055")
    assert (cereal.name, cereal.category) == ("kids cereal 14.5 oz", "grocery")


def test_both_lists_are_shuffled(data):
    for records in data:
        ids = pd.Series([int(record.id) for record in records])
        assert abs(ids.rank().corr(pd.Series(range(len(ids))))) < 0.02


def test_prices_undo_discounts_and_fall_back_to_the_narrowest_group():
    catalog = pd.DataFrame(
        [
            (1, "milk", "dairy", "food"),
            (2, "brie", "dairy", "food"),
            (3, "milk", "dairy", "food"),
            (4, None, "dairy", "food"),
        ],
        columns=["product_id", "product_type", "product_category", "department"],
    )
    sales = pd.DataFrame(
        [(1, 2, 3.0, 0.5, 0.5), (1, 0, 9.0, 0, 0), (2, 1, 8.0, 0, 0), (3, 1, 0.0, 0, 0)],
        columns=["product_id", "quantity", "sales_value", "retail_disc", "coupon_match_disc"],
    )
    assert baskets._prices(catalog, sales).tolist() == [2.0, 8.0, 2.0, 5.0]

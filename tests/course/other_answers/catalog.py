from bisect import bisect_left
from collections import defaultdict
from itertools import islice

from helpers.catalog import tokenize


def token_postings(products):
    postings = defaultdict(list)
    for position in range(len(products)):
        for token in tokenize(products[position].name) + tokenize(products[position].description):
            if position not in postings[token][-1:]:
                postings[token].append(position)
    return postings


def price_window(prices, min_price, max_price):
    def count_while(is_before):
        low, high = 0, len(prices)
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if is_before(prices[middle]) else (low, middle)
        return low

    return [
        count_while(lambda price: min_price is not None and price < min_price),
        count_while(lambda price: max_price is None or price <= max_price),
    ]


def text_search(indexes, query, category, min_price, max_price, top_k):
    """Reads each candidate's own words instead of asking the other posting lists."""
    tokens = set(tokenize(query))
    if query.strip() and not tokens:
        return []
    start, stop = price_window(indexes.prices, min_price, max_price)
    positions = range(start, stop)
    if tokens:
        rarest = min((indexes.postings.get(token, []) for token in tokens), key=len)
        positions = rarest[bisect_left(rarest, start) : bisect_left(rarest, stop)]
    matches = (
        product
        for product in map(indexes.products.__getitem__, positions)
        if category in (None, product.category)
        and tokens.issubset(tokenize(product.name + " " + product.description))
    )
    return islice(matches, max(top_k, 0))


def orders_by_product(orders):
    orders_of = defaultdict(list)
    for basket in [frozenset(order.product_ids) for order in orders]:
        for product_id in basket:
            orders_of[product_id] += [basket]
    return orders_of


def cooccurrence_recommend(indexes, product_id, top_k):
    counts = {}
    for basket in indexes.orders_of.get(product_id, ()):
        for other in basket - {product_id}:
            counts[other] = counts.get(other, 0) + 1
    ranked = sorted(sorted(counts), key=counts.get, reverse=True)
    return [[other, counts[other]] for other in ranked[: max(top_k, 0)]]


def rank_by_lift(product_id, partners, times_ordered, total, min_together):
    share = {id_: count / total for id_, count in times_ordered.items()}
    lifts = [
        (count / total / share[product_id] / share[id_], id_)
        for id_, count in partners
        if count >= min_together
    ]
    return [(id_, lift) for lift, id_ in sorted(lifts, reverse=True)]


ANSWERS = {
    "token_postings": token_postings,
    "price_window": price_window,
    "text_search": text_search,
    "orders_by_product": orders_by_product,
    "cooccurrence_recommend": cooccurrence_recommend,
    "rank_by_lift": rank_by_lift,
}

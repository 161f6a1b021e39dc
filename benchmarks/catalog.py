"""Catalog search beside SQLite FTS5 and Tantivy; recommendations beside a SQLite self-join."""

import sqlite3
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from typing import Any

from benchmarks.catalog_peers import Fts5Search, SqlRecommender, TantivySearch
from benchmarks.harness import Call, Comparison, Growth, HardCase, Peer, scaled
from helpers.catalog import Order, SearchService
from helpers.catalog.search.partners import KEPT_PARTNERS
from helpers.catalog.workloads import (
    Workload,
    best_seller_workload,
    recommend_workload,
    search_workload,
)

SQLITE = f"SQLite {sqlite3.sqlite_version}"


def ratios(scale: float) -> Iterator[Comparison]:
    yield from _search_ratios(scale)
    yield from _recommend_ratios(recommend_workload(scale=scale))
    yield from _recommend_ratios(best_seller_workload(scale=scale))


def _search_ratios(scale: float) -> Iterator[Comparison]:
    plain, filtered = search_workload(scale=scale), search_workload(scale=scale, filters=True)
    service = SearchService(plain.products)
    engines = {
        f"{SQLITE} FTS5": Fts5Search(plain.products),
        f"Tantivy {version('tantivy')}": TantivySearch(plain.products),
    }
    for work, filters in ((plain, "no filters"), (filtered, "category and price filters")):
        yield Comparison(
            f"Catalog search: 520 queries, {len(plain.products):,} products, {filters}",
            partial(work.run, service),
            [Peer(name, partial(work.run, engine), target=3) for name, engine in engines.items()],
            budget=work.budget / 10,
        )


def _recommend_ratios(work: Workload) -> Iterator[Comparison]:
    service, sql = SearchService([], work.orders), SqlRecommender(work.orders)
    name = f"{SQLITE} indexed self-join"
    yield Comparison(
        f"{work.name}: {len(work.calls):,} calls, {len(work.orders):,} orders, after `rebuild`",
        partial(work.run, service),
        [Peer(name, partial(work.run, sql), target=5)],
        budget=work.budget / 10,
        before=lambda: service.rebuild([], work.orders),
    )
    # `rebuild` ranks best-sellers ahead of time. This row shows what is left without that help.
    afresh = replace(work, calls=[(id_, KEPT_PARTNERS + 1) for id_, _ in work.calls])
    yield Comparison(
        f"{work.name}: the same with `top_k={KEPT_PARTNERS + 1}`, so nothing is ranked ahead",
        partial(afresh.run, service),
        [Peer(name, partial(afresh.run, sql))],
    )


def growth(scale: float) -> Iterator[Growth | HardCase]:
    yield from _hard_searches(scale)
    yield from _hard_recommendations(scale)
    yield _rebuild_growth(scale)
    yield _call_growth("Catalog search: 520 queries, products", search_workload, scale)
    yield _call_growth("Recommend: 1,000 calls, products and orders", recommend_workload, scale)
    yield _call_growth("Best-seller: 5 calls, partners", best_seller_workload, scale)


def _ready(work: Workload) -> Call:
    products = work.products if work.method == "search" else []
    return partial(work.run, SearchService(products, work.orders))


def _call_growth(name: str, make: Callable[..., Workload], scale: float) -> Growth:
    return Growth(f"{name} × 10", _ready(make(scale=scale)), _ready(make(scale=10 * scale)))


def _rebuild_growth(scale: float) -> Growth:
    small, full = (
        (search_workload(scale=size).products, recommend_workload(scale=size).orders)
        for size in (scale / 10, scale)
    )
    return Growth(
        f"`rebuild`: up to {len(full[0]):,} products and {len(full[1]):,} orders",
        partial(SearchService, *small),
        partial(SearchService, *full),
    )


def _hard_searches(scale: float) -> Iterator[HardCase]:
    work = search_workload(scale=scale)
    # Alternating in price order, the two tokens leave no stretch that could be skipped.
    products = [
        replace(
            product,
            name=f"{product.name} {'odd' if position % 2 else 'even'}",
            category="rare" if position % 1500 == 0 else product.category,
        )
        for position, product in enumerate(sorted(work.products, key=lambda p: p.price))
    ]
    service = SearchService(products)
    hard_calls: dict[str, tuple[Any, ...]] = {
        "two common tokens that never meet": ("odd even",),
        "a rare category with a common token that it lacks": ("odd", "rare"),
    }
    for name, call in hard_calls.items():
        hard = replace(work, calls=[call] * len(work.calls))
        yield HardCase(
            f"Catalog search: {name}", partial(work.run, service), partial(hard.run, service)
        )


def _hard_recommendations(scale: float) -> Iterator[HardCase]:
    work = recommend_workload(scale=scale)
    ordinary = _ready(work)
    huge = Order("huge", [f"p{n}" for n in range(scaled(50_000, scale))])
    yield HardCase(
        f"Recommend: every product is also in one order of {len(huge.product_ids):,} items",
        ordinary,
        _ready(replace(work, orders=[*work.orders, huge])),
    )
    with_bag = [Order(order.id, [*order.product_ids, "bag"]) for order in work.orders]
    yield HardCase(
        "Recommend: a product in every order",
        ordinary,
        _ready(replace(work, orders=with_bag, calls=[("bag", 10)] * len(work.calls))),
    )
    few = replace(work, calls=work.calls[-20:])
    yield HardCase(
        "Recommend: 20 calls for products that are in two such orders",
        _ready(few),
        _ready(replace(few, orders=[*work.orders, huge, replace(huge, id="huge too")])),
        limit=None,
    )

"""Known mistakes in the shop. One is named only when it predicts the learner's very result."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from helpers.catalog import Product, tokenize
from helpers.catalog.scan import ScanningService
from helpers.course.rounds.catalog.cases import Build, Call

ALL_PAIRS = (
    "This looks like listing all pairs in rebuild. One order of n items has n × (n − 1) of them; "
    "index each product's orders, and count when asked."
)
_EVERYTHING = 10**9

Prediction = tuple[str, list[Any]]


def plain(result: list[Any]) -> list[list[Any]]:
    """A result as it arrives from the worker."""
    return [
        [r.id, r.name, r.category, r.price, r.description] if isinstance(r, Product) else list(r)
        for r in result
    ]


def recognise(
    call: Call, got: list[Any], data: Build, earlier: Sequence[Build | Call]
) -> str | None:
    """`data` is what the service should hold, and `earlier` the steps of the test so far."""
    mistakes = _search_mistakes if call.method == "search" else _recommend_mistakes
    for explanation, predicted in (*_lifetime_mistakes(call, data, earlier), *mistakes(call, data)):
        if plain(predicted) == got:
            return explanation
    if call.method == "recommend" and _only_ties_differ(call, got, data):
        return (
            "Equal counts are not in order of id. Ids sort as strings, so p10 comes before p2; "
            "Counter.most_common keeps ties in the order in which it met them."
        )
    return None


def _scan(call: Call, data: Build, **changes: Any) -> list[Any]:
    changed = replace(call, arguments={**call.arguments, **changes})
    return changed.on(ScanningService(data.products, data.orders))


def _lifetime_mistakes(
    call: Call, data: Build, earlier: Sequence[Build | Call]
) -> Iterator[Prediction]:
    if replace(call, then_clear=True) in earlier:
        yield "The caller is handed a list that the service keeps. Return a copy.", []
    for step in earlier:
        if not isinstance(step, Build) or step is data:
            continue
        if step.service != call.service:
            shared = "Two services share state. Keep it on the instance, not in a module or class."
            yield shared, _scan(call, step)
        elif step.how == "refuse":
            half_done = "A refused rebuild changed the index. Build the new one first, swap last."
            yield half_done, _scan(call, step)
        elif data.how == "rebuild":
            stale = "Results go stale after rebuild: something still holds the old data's answers."
            yield stale, _scan(call, step)


def _search_mistakes(call: Call, data: Build) -> Iterator[Prediction]:
    given = call.arguments
    query, top_k = given["query"], given.get("top_k", 10)
    low, high = given.get("min_price"), given.get("max_price")
    filtered = _scan(call, data, query="", top_k=_EVERYTHING)
    wanted = set(tokenize(query))

    if top_k <= 0:
        return
    if not wanted and query.strip():
        yield "A query of only punctuation is not blank: it finds nothing.", filtered[:top_k]
    if not query.strip():
        yield "A blank query finds nothing, but should apply the filters alone.", []
    if high == 0:
        yield (
            "max_price=0 is taken for no filter. Test `is None`.",
            _scan(call, data, max_price=None),
        )
    if high is not None:
        yield (
            "Products that cost exactly max_price are left out. The range includes both ends.",
            _scan(call, data, max_price=math.nextafter(high, -math.inf)),
        )
    if low is not None:
        yield (
            "Products that cost exactly min_price are left out. The range includes both ends.",
            _scan(call, data, min_price=math.nextafter(low, math.inf)),
        )
    cut = _scan(call, data, category=None, min_price=None, max_price=None)
    yield (
        "The matches are cut to top_k before they are filtered, so later ones are lost.",
        _scan(call, Build(cut)),
    )
    by_id = Build(sorted(data.products, key=lambda product: product.id))
    yield "Equal prices are put in order of id. They keep catalog order.", _scan(call, by_id)

    def ascii_words(text: str) -> set[str]:
        return set(re.findall("[a-z0-9]+", text.lower()))

    matchers = {
        "Any one token is enough to match. A product needs all of them.": (
            lambda text: bool(wanted & set(tokenize(text)))
        ),
        "Tokens match inside longer words. Only whole words count.": (
            lambda text: all(token in text.casefold() for token in wanted)
        ),
        "Tokens keep only a to z and digits. Accents and other alphabets count too.": (
            lambda text: set() < ascii_words(query) <= ascii_words(text)
        ),
    }
    for explanation, matches in matchers.items():
        yield explanation, [p for p in filtered if matches(f"{p.name} {p.description}")][:top_k]
    names = [product for product in data.products if wanted <= set(tokenize(product.name))]
    yield "Only names are searched. Descriptions count too.", _scan(call, Build(names))


def _recommend_mistakes(call: Call, data: Build) -> Iterator[Prediction]:
    product_id, top_k = call.arguments["product_id"], call.arguments.get("top_k", 10)
    baskets = [order.product_ids for order in data.orders if product_id in order.product_ids]
    if top_k <= 0:
        return

    def ranked(partners: list[str]) -> list[Any]:
        return sorted(Counter(partners).items(), key=lambda pair: (-pair[1], pair[0]))[:top_k]

    twice = "An item that is in one order twice is counted twice. Make each order a set first."
    units = [[id_ for id_ in basket if id_ != product_id] for basket in baskets]
    repeats = [basket.count(product_id) for basket in baskets]
    yield twice, ranked([id_ for basket in units for id_ in basket])
    for merge in (list, set):
        pairs = zip(units, repeats, strict=True)
        yield twice, ranked([id_ for basket, n in pairs for id_ in [*merge(basket)] * n])
    distinct = [id_ for basket in baskets for id_ in set(basket)]
    yield "The product is recommended as its own partner.", ranked(distinct)
    listed = {product.id for product in data.products} - {product_id}
    yield (
        "Partners that are missing from the catalog are dropped. They stay.",
        ranked([id_ for id_ in distinct if id_ in listed]),
    )


def _only_ties_differ(call: Call, got: list[Any], data: Build) -> bool:
    counts = dict(_scan(call, data, top_k=_EVERYTHING))
    return (
        [count for _, count in got] == [count for _, count in _scan(call, data)]
        and all(counts.get(partner) == count for partner, count in got)
        and len(dict(got)) == len(got)
    )

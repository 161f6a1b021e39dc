"""SQLite and Tantivy behind `SearchService`'s methods, tuned for the budgets' workloads.

Both search engines get the reference's advantages: rows stored in price order, a price range
turned into a row range by bisection, the category as one more token, and no ranking or positions.
They return row numbers only, and the products come from a Python list.
"""

import sqlite3
from bisect import bisect_left, bisect_right
from collections.abc import Iterable

from helpers.catalog import Order, Product, tokenize
from helpers.catalog.tokens import product_tokens

Bound = float | None


class _PriceOrdered:
    def __init__(self, products: Iterable[Product]) -> None:
        self.products = sorted(products, key=lambda product: product.price)
        self.prices = [product.price for product in self.products]
        self.load(
            " ".join([*product_tokens(product), f"_{product.category}"])
            for product in self.products
        )

    def search(
        self, query: str, category: str | None, low: Bound, high: Bound, top_k: int
    ) -> list[Product]:
        terms = tokenize(query) if category is None else [*tokenize(query), f"_{category}"]
        rows = None
        if low is not None and high is not None:
            rows = bisect_left(self.prices, low), bisect_right(self.prices, high) - 1
        return self.find(terms, rows, top_k)

    def load(self, texts: Iterable[str]) -> None:
        raise NotImplementedError

    def find(self, terms: list[str], rows: tuple[int, int] | None, top_k: int) -> list[Product]:
        """The first `top_k` products with every term, from row `rows[0]` to `rows[1]` inclusive."""
        raise NotImplementedError


class Fts5Search(_PriceOrdered):
    """In memory, contentless, without positions, merged into one segment."""

    _ANY_ROW = "SELECT rowid FROM words WHERE words MATCH ? ORDER BY rowid LIMIT ?"
    _IN_RANGE = _ANY_ROW.replace("ORDER", "AND rowid BETWEEN ? AND ? ORDER")

    def load(self, texts: Iterable[str]) -> None:
        self.db = sqlite3.connect(":memory:")
        self.db.execute(
            "CREATE VIRTUAL TABLE words USING fts5"
            "(text, content='', detail=none, columnsize=0, tokenize=\"ascii tokenchars '_'\")"
        )
        self.db.executemany("INSERT INTO words(rowid, text) VALUES (?, ?)", enumerate(texts))
        self.db.execute("INSERT INTO words(words) VALUES ('optimize')")
        self.db.commit()
        self.db.execute("BEGIN")  # One read transaction, not one for each query.

    def find(self, terms: list[str], rows: tuple[int, int] | None, top_k: int) -> list[Product]:
        sql = self._IN_RANGE if rows else self._ANY_ROW
        found = self.db.execute(sql, (" ".join(terms), *(rows or ()), top_k))
        return [self.products[row] for (row,) in found]


class TantivySearch(_PriceOrdered):
    """In memory, in one segment. All scores are equal, so hits come in row order."""

    def load(self, texts: Iterable[str]) -> None:
        import tantivy

        builder = tantivy.SchemaBuilder()
        builder.add_text_field("text", tokenizer_name="whitespace", index_option="basic")
        builder.add_integer_field("row", fast=True)
        self.tantivy, self.schema = tantivy, builder.build()
        index = tantivy.Index(self.schema)
        writer = index.writer(heap_size=1_000_000_000, num_threads=1)
        for row, text in enumerate(texts):
            writer.add_document(tantivy.Document(text=text, row=row))
        writer.commit()
        writer.wait_merging_threads()
        index.reload()
        self.searcher = index.searcher()

    def find(self, terms: list[str], rows: tuple[int, int] | None, top_k: int) -> list[Product]:
        tantivy, query = self.tantivy, self.tantivy.Query
        parts = [query.term_query(self.schema, "text", term, "basic") for term in terms]
        if rows:
            parts.append(query.range_query(self.schema, "row", tantivy.FieldType.Integer, *rows))
        if len(parts) > 1:
            parts = [query.boolean_query([(tantivy.Occur.Must, part) for part in parts])]
        hits = self.searcher.search(query.const_score_query(parts[0], 1), top_k, count=False).hits
        return [self.products[address.doc] for _, address in hits]


class SqlRecommender:
    """A self-join in memory, on integers numbered in id order, with a covering index each way."""

    _PARTNERS = """
        SELECT other.product, count(*) AS together
        FROM items AS mine JOIN items AS other ON other.basket = mine.basket
        WHERE mine.product = ?1 AND other.product != ?1
        GROUP BY other.product ORDER BY together DESC, other.product LIMIT ?2
    """

    def __init__(self, orders: list[Order]) -> None:
        self.ids = sorted({id_ for order in orders for id_ in order.product_ids})
        self.numbers = {id_: number for number, id_ in enumerate(self.ids)}
        self.db = sqlite3.connect(":memory:")
        self.db.executescript(
            "PRAGMA temp_store = MEMORY;"
            "CREATE TABLE items(basket INT, product INT, PRIMARY KEY(basket, product)) "
            "WITHOUT ROWID"
        )
        items = (
            (basket, self.numbers[id_])
            for basket, order in enumerate(orders)
            for id_ in set(order.product_ids)
        )
        self.db.executemany("INSERT INTO items VALUES (?, ?)", items)
        self.db.executescript("CREATE INDEX by_product ON items(product, basket); ANALYZE; BEGIN")

    def recommend(self, product_id: str, top_k: int) -> list[tuple[str, int]]:
        found = self.db.execute(self._PARTNERS, (self.numbers.get(product_id), top_k))
        return [(self.ids[number], together) for number, together in found]

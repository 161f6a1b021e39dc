"""Keyword search: a tokenizer that keeps product codes findable, and a BM25 index."""

from helpers.lexical.bm25 import BM25Index
from helpers.lexical.tokens import tokenize

__all__ = ["BM25Index", "tokenize"]

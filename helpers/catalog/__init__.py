"""Catalog search and "bought together" recommendations. Standard library only, Python 3.9 up."""

from .records import Order, Product
from .search.search_service import SearchService
from .tokens import tokenize

__all__ = ["Order", "Product", "SearchService", "tokenize"]

"""What counts as a word, for products and queries alike."""

from __future__ import annotations

import re
import unicodedata

from .records import Product

_ASCII_WORD = re.compile(r"[a-z0-9]+")


def tokenize(text: str) -> list[str]:
    """The case-folded words and numbers of `text`: "USB-C Straße" gives usb, c and strasse."""
    if not isinstance(text, str):
        raise TypeError(f"text must be a string, not {text!r}")
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    # "é" can be typed as one code point or two; both must give the same token.
    folded = unicodedata.normalize("NFC", unicodedata.normalize("NFD", text).casefold())
    kept = []
    in_word = False
    for character in folded:
        # A regular expression's \w would cut Hindi or Thai words at every vowel mark.
        in_word = character.isalnum() or (in_word and unicodedata.category(character)[0] == "M")
        kept.append(character if in_word else " ")
    return "".join(kept).split()


def product_tokens(product: Product) -> set[str]:
    """The tokens by which a product can be found: those of its name and its description."""
    return set(tokenize(f"{product.name or ''} {product.description or ''}"))

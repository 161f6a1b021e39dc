"""The words that carry a text's meaning, for matching a question or an answer to its sources."""

from helpers.lexical import tokenize

# BM25 learns from a corpus that these say little. Five sources are too few to learn that from.
_FUNCTION_WORDS = frozenset(
    tokenize(
        "about also am any been being can could from had has have he her him his i its many may me "
        "much my our shall she should so some than them those we were would you your"
    )
)


def content_words(text: str) -> set[str]:
    """The distinct search terms of `text`, without English function words."""
    return set(tokenize(text)) - _FUNCTION_WORDS

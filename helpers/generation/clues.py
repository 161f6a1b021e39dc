"""Cheap signs that a text does or does not answer a question. Most of them assume English."""

import math
import re
from collections import Counter

import numpy as np

from helpers.answering.prompt import Source
from helpers.answering.words import content_words
from helpers.lexical.tokens import code_spellings, whole_codes

_ASKS_FOR_NUMBER = re.compile(
    r"\bhow (?:many|much|long|far|large|big|old)\b|\b(?:what|which) (?:year|date)\b", re.IGNORECASE
)
_ASKS_FOR_NAME = re.compile(r"\W*who\b", re.IGNORECASE)
_NUMBER = re.compile(
    r"\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|[a-z]{3,5}teen"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|half|dozen|hundred|thousand|[mb]illion"
    r"|free|none|(?:an?|per) (?:hour|day|week|month|year))s?\b",
    re.IGNORECASE,
)


def word_shares(question: str, sentences: list[str], others: list[str]) -> np.ndarray:
    """The share of the question's words in each text. Words that few sentences hold count most."""
    asked = content_words(question)
    shared = [asked & content_words(text) for text in sentences + others]
    holders = Counter(word for words in shared[: len(sentences)] for word in words)
    weight = {word: math.log1p(len(sentences) / max(holders[word], 1)) for word in asked}
    total = math.fsum(weight.values()) or 1.0
    return np.array([math.fsum(weight[word] for word in words) / total for words in shared])


def missing_names(question: str, sources: list[Source]) -> np.ndarray:
    """For each source, how many of the question's names are in neither its text nor its id."""
    names = _names(question)
    return np.array([len(names - content_words(f"{id_} {text}")) for id_, text in sources])


def wrong_kind(question: str, sentences: list[str]) -> np.ndarray:
    """True where "how many" meets no number, or "who" meets no name but the question's own."""
    if _ASKS_FOR_NUMBER.search(question):
        return np.array([not _NUMBER.search(sentence) for sentence in sentences])
    if _ASKS_FOR_NAME.match(question):
        asked = content_words(question)
        return np.array([_names(sentence) <= asked for sentence in sentences])
    return np.zeros(len(sentences), bool)


def shares_a_code(question: str, sources: list[Source]) -> bool:
    codes = whole_codes(question)
    return bool(codes) and any(codes & code_spellings(source.text) for source in sources)


def about_a_look_alike(question: str, sources: list[Source], quotes: list[Source]) -> np.ndarray:
    """Which `quotes` are about QX-4411, say, when the question names QX-4410.

    A quote without a code of that pattern goes by its source. If the sources have look-alikes but
    never the code itself, none of them is about the right thing.
    """
    asked = {code for code in whole_codes(question) & code_spellings(question) if code[0].isalpha()}
    if not asked:
        return np.zeros(len(quotes), bool)
    patterns = set(map(_pattern, asked))

    def named_in(text: str) -> set[str]:
        return {code for code in code_spellings(text) if _pattern(code) in patterns}

    of_source = {id_: named_in(text) | named_in(id_.replace(".", " ")) for id_, text in sources}
    anywhere: set[str] = set().union(*of_source.values())
    if anywhere and not anywhere & asked:
        return np.ones(len(quotes), bool)
    named = [named_in(text) or of_source[id_] for id_, text in quotes]
    return np.array([bool(codes) and not codes & asked for codes in named], dtype=bool)


def _pattern(code: str) -> str:
    return re.sub(r"\d", "0", code)


def _names(sentence: str) -> set[str]:
    words = re.findall(r"\w+", sentence)[1:]
    if not any(word.islower() for word in words):
        return set()  # in a title or a shout, capitals mark nothing
    return content_words(" ".join(word for word in words if word[0].isupper()))

"""The words that carry a text's meaning, for matching a question or an answer to its sources."""

import re
import unicodedata

import Stemmer

UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # Chinese and Japanese are written without spaces
_WORD = re.compile(rf"([{UNSPACED}]+)|([^\W_{UNSPACED}]+)")
_ACCENT = re.compile("[\u0300-\u036f]")
_FUNCTION_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a about also am an and any are as at be been being but by can could d did do does for
        from had has have he her him his how i if in into is it its ll m many may me much my of on
        or our s shall she should so some such t than that the their them then there these they
        this those to us ve was we were what when where which who whom whose why will with would
        you your""",
    )
)


def content_words(text: str) -> set[str]:
    """Stems without case, accents or English function words; unspaced scripts give pairs."""
    plain = _ACCENT.sub("", unicodedata.normalize("NFKD", text)).casefold()
    words: list[str] = []
    for run, word in _WORD.findall(plain):
        if run:
            words += [run[at : at + 2] for at in range(max(len(run) - 1, 1))]
        elif word not in _FUNCTION_WORDS:
            words.append(word)
    # A stemmer may not be shared between threads, and one without a cache costs little to make.
    return set(Stemmer.Stemmer("english", 0).stemWords(words))

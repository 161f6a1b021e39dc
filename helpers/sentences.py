"""Where sentences and paragraphs end. These are rules of thumb, not a parser."""

import re

_ABBREVIATIONS = ("Mr", "Mrs", "Ms", "Dr", "St", "Jr", "Prof", "vs", r"e\.g", r"i\.e")
_NOT_AN_ABBREVIATION = "".join(rf"(?<!\b{word}\.)" for word in _ABBREVIATIONS)
_NOT_AN_INITIAL = r"(?<![\s.][A-Z]\.)"

# A Latin full stop needs a space after it, which spares "3.14"; a Chinese one never has one.
SENTENCE_END = (
    r"[.!?…。！？]"
    rf"(?:{_NOT_AN_ABBREVIATION}{_NOT_AN_INITIAL}[\"'”’»)\]]*(?=\s)"
    r"|(?<=[。！？])[”’」』）]*+(?=[^。！？]))"
)
PARAGRAPH_BREAK = r"\n[^\S\n]*\n"
_BEFORE_LIST_ITEM = r"\n(?=[^\S\n]*(?:[-*•]|#+|\d+[.)])[^\S\n])"

_BOUNDARY = re.compile(f"{SENTENCE_END}|{PARAGRAPH_BREAK}|{_BEFORE_LIST_ITEM}")
_ITEM_NUMBER = re.compile(r"\s*(?:#+ )?\d{1,2}(?:\.\d{1,2})*\.")


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """The half-open span of each sentence, heading or list item, without surrounding space.

    >>> sentence_spans("Mr. Ames paid 3.50. Then he left.")
    [(0, 19), (20, 33)]
    """
    spans = []
    start = 0
    for end in [*(match.end() for match in _BOUNDARY.finditer(text)), len(text)]:
        if end < len(text) and _ITEM_NUMBER.fullmatch(text, start, end):
            continue
        piece = text[start:end]
        if visible := piece.strip():
            first = start + len(piece) - len(piece.lstrip())
            spans.append((first, first + len(visible)))
        start = end
    return spans

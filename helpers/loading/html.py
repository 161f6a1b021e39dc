"""The text that a browser would show, with a blank line between blocks."""

import re

from helpers.loading.decoding import check_encoding, decode
from helpers.loading.errors import parsing

_UNSEEN = {"script", "style", "template", "noscript", "svg", "iframe"}
_BREAKS = (
    dict.fromkeys(["td", "th"], "\t")
    | dict.fromkeys(["br", "li", "tr", "dt", "dd", "option"], "\n")
    | dict.fromkeys(["p", "div", "pre", "blockquote", "hr", "ul", "ol", "dl", "table"], "\n\n")
    | dict.fromkeys(["title", "h1", "h2", "h3", "h4", "h5", "h6", "caption", "figcaption"], "\n\n")
    | dict.fromkeys(["header", "footer", "nav", "main", "section", "article", "aside"], "\n\n")
    | dict.fromkeys(["address", "details", "summary", "figure", "form", "fieldset"], "\n\n")
)
_GAPS = ("", " ", "\t", "\n", "\n\n")  # weakest first
_CHARSET = re.compile(rb"<(?:meta[^>]*charset|\?xml[^>]*encoding)\s*=\s*[\"']?([\w-]+)", re.I)


def html_text(content: bytes, encoding: str | None) -> str:
    markup = decode(content, _declared_encoding(content) or encoding)
    # Before mid-2025, the standard library's parser took minutes over a run of unclosed tags.
    from lxml import etree

    with parsing("HTML"):
        parser = etree.HTMLParser(target=_TextReader(), encoding="utf-8", huge_tree=True)
        parser.feed(markup.encode("utf-8"))
        return parser.close()


def _declared_encoding(content: bytes) -> str | None:
    declared = _CHARSET.search(content[:2048])
    name = declared[1].decode("ascii").lower() if declared else ""
    # Valid Unicode is recognised anyway, and browsers take Latin-1 to mean Windows-1252.
    if not name or name.startswith("utf") or name in ("iso-8859-1", "latin1", "us-ascii"):
        return None
    try:
        check_encoding(name)
    except ValueError:
        return None
    return name


class _TextReader:
    """Takes the parser's events in place of a tree, so that nesting has no limit."""

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._gap = ""
        self._unseen = 0
        self._preformatted = 0

    def start(self, tag: str, attrs: object) -> None:
        self._enter(tag, 1)

    def end(self, tag: str) -> None:
        self._enter(tag, -1)

    def data(self, data: str) -> None:
        if self._unseen:
            return
        if self._preformatted:
            self._write(data)
            return
        text = re.sub(r"[ \t\n\f]+", " ", data)
        self._widen_gap(" " if text.startswith(" ") else "")
        self._write(text.strip(" "))
        self._widen_gap(" " if text.endswith(" ") else "")

    def close(self) -> str:
        return "".join(self._parts)

    def _enter(self, tag: str, step: int) -> None:
        if tag in _UNSEEN:
            self._unseen = max(0, self._unseen + step)
        elif tag == "pre":
            self._preformatted = max(0, self._preformatted + step)
        if not self._unseen:
            self._widen_gap(_BREAKS.get(tag, ""))

    def _widen_gap(self, gap: str) -> None:
        self._gap = max(self._gap, gap, key=_GAPS.index)

    def _write(self, text: str) -> None:
        if text:
            self._parts += [self._gap, text] if self._parts else [text]
            self._gap = ""

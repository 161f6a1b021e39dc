"""The text that a browser would show, with a blank line between blocks."""

import re

from helpers.loading.decoding import check_encoding, decode
from helpers.loading.errors import parsing
from helpers.loading.typesetting import raised

HTML_SUFFIXES = (".html", ".htm", ".xhtml")

_UNSEEN = {
    "script",
    "style",
    "template",
    "noscript",
    "svg",
    "iframe",
    "del",
    "rt",
    "rp",
    "annotation",
}
_CELLS = ("td", "th")
_BREAKS = (
    dict.fromkeys(["button", "textarea"], " ")
    | dict.fromkeys(_CELLS, "\t")
    | dict.fromkeys(["br", "li", "tr", "dt", "dd", "option"], "\n")
    | dict.fromkeys(["p", "div", "pre", "blockquote", "hr", "ul", "ol", "dl", "table"], "\n\n")
    | dict.fromkeys(["title", "h1", "h2", "h3", "h4", "h5", "h6", "caption", "figcaption"], "\n\n")
    | dict.fromkeys(["header", "footer", "nav", "main", "section", "article", "aside"], "\n\n")
    | dict.fromkeys(["address", "details", "summary", "figure", "form", "fieldset"], "\n\n")
    | dict.fromkeys(["center", "legend", "dialog", "menu"], "\n\n")
)
_GAPS = ("", " ", "\t", "\n", "\n\n")  # weakest first
_CHARSET = re.compile(rb"<(?:meta[^>]*charset|\?xml[^>]*encoding)\s*=\s*[\"']?([\w-]+)", re.I)
# Browsers read these names as the larger code pages that Windows writes under them.
_READ_AS = (
    dict.fromkeys(["gb2312", "gbk", "x-gbk"], "gb18030")
    | dict.fromkeys(["shift_jis", "shift-jis", "x-sjis", "windows-31j"], "cp932")
    | dict.fromkeys(["euc-kr", "ks_c_5601-1987"], "cp949")
    | dict.fromkeys(["windows-874", "tis-620"], "cp874")
    | {"big5": "cp950", "iso-8859-9": "cp1254", "iso-8859-8-i": "iso-8859-8"}
)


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
    name = _READ_AS.get(name, name)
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
        # Paragraph breaks at a cell's edges are dropped, so that a row stays on one line.
        self._cell_is_empty = False
        self._rises = False

    def start(self, tag: str, attrs: object) -> None:
        self._enter(tag, 1)
        self._cell_is_empty |= tag in _CELLS and not self._unseen
        self._rises |= tag == "sup"

    def end(self, tag: str) -> None:
        if tag in _CELLS and not self._unseen:
            self._gap = self._gap if self._cell_is_empty else ""
            self._cell_is_empty = False
        self._rises &= tag != "sup"
        self._enter(tag, -1)

    def data(self, data: str) -> None:
        if self._unseen:
            return
        if self._preformatted:
            self._write(data)
            return
        text = re.sub(r"[ \t\n\f]+", " ", data.replace("\xad", ""))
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
        if not self._cell_is_empty:
            self._gap = max(self._gap, gap, key=_GAPS.index)

    def _write(self, text: str) -> None:
        if not text:
            return
        if self._rises and self._parts and not self._gap:
            text = raised(self._parts[-1], text)
        self._parts += [self._gap, text] if self._parts else [text]
        self._gap, self._cell_is_empty, self._rises = "", False, False

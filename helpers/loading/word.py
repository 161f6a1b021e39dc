"""The text of a DOCX file as Word shows it with every tracked change accepted."""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from typing import Any

from helpers.loading import limits
from helpers.loading.errors import parsing
from helpers.loading.html import HTML_SUFFIXES, html_text
from helpers.loading.typesetting import raised

# Names are matched without their namespace, which differs in files saved as Strict Open XML.
_LEFT_OUT = {"Fallback", "del", "moveFrom", "pPr", "rt"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_OFF = ("0", "false", "off")


def docx_parts(content: bytes) -> list[str]:
    """The body, with its tables and text boxes in reading order, and then its notes."""
    packed = limits.open_office_file(content)
    with parsing("DOCX"), zipfile.ZipFile(packed) as archive:
        texts = list(_Package(archive).texts())
    tidied = (re.sub(r"\n{3,}", "\n\n", text).replace("\xad", "").strip() for text in texts)
    return list(filter(None, tidied))


class _Package:
    """Opens only the parts with text. `docx.Document` gives up over one missing picture."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._embedded: dict[str, str] = {}

    def texts(self) -> Iterator[str]:
        (main,) = self._links("", "officeDocument").values()
        body = self._xml(main).find("{*}body")
        if body is None:
            raise ValueError("it is another kind of Office file")
        self._embedded = self._links(main, "aFChunk")
        yield self._text(body)
        for kind in ("footnotes", "endnotes"):
            for part in set(self._links(main, kind).values()):
                yield self._text(self._xml(part))

    def _xml(self, part: str) -> Any:
        from docx.oxml import parse_xml  # it expands no entities

        return parse_xml(self._archive.read(part))

    def _links(self, part: str, kind: str) -> dict[str, str]:
        """The parts of one kind to which `part` refers, by the id of the reference."""
        folder, name = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        links = self._xml(listing) if listing in self._archive.namelist() else []
        return {
            link.get("Id"): posixpath.normpath(posixpath.join(folder, link.get("Target"))).lstrip(
                "/"
            )
            for link in links
            if link.get("Type", "").endswith(f"/{kind}")
        }

    def _text(self, element: Any) -> str:
        name = _local(element.tag) if isinstance(element.tag, str) else None
        if name is None or name in _LEFT_OUT or (name == "r" and _is_hidden(element)):
            return ""
        if name == "t":
            return element.text or ""
        if name in _CHARACTERS:
            return _CHARACTERS[name]
        if name == "altChunk":
            return self._embedded_page(element) + "\n\n"
        pieces = [""]
        for child in element:
            if piece := self._text(child):
                rises = _is_superscript(child) and not _is_superscript(child.getprevious())
                pieces.append(raised(pieces[-1], piece) if rises else piece)
        text = "".join(pieces)
        if name == "tc":
            return " ".join(text.split()) + "\t"
        if name == "tr":
            return text.removesuffix("\t") + "\n"
        if name == "txbxContent":
            return "\n\n" + text
        return text + "\n\n" if name in ("p", "tbl") else text

    def _embedded_page(self, element: Any) -> str:
        """Report generators put HTML into a DOCX file, for Word to convert when it opens it."""
        part = self._embedded.pop(_attribute(element, "id"), "")  # once, however often it is named
        is_html = part.lower().endswith(HTML_SUFFIXES)
        return html_text(self._archive.read(part), None) if is_html else ""


def _is_hidden(run: Any) -> bool:
    setting = run.find("{*}rPr/{*}vanish")
    return setting is not None and _attribute(setting, "val") not in _OFF


def _is_superscript(run: Any) -> bool:
    setting = None if run is None else run.find("{*}rPr/{*}vertAlign")
    return setting is not None and _attribute(setting, "val") == "superscript"


def _attribute(element: Any, name: str) -> str:
    return next((value for key, value in element.attrib.items() if _local(key) == name), "")


def _local(name: str) -> str:
    return name.rpartition("}")[2]

"""Text out of PDF and DOCX files. It is slow work, so each result is kept in the cache folder."""

import hashlib
import io
import json
import logging
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from helpers.files import write_atomically
from helpers.loading import limits
from helpers.loading.decoding import whole_characters
from helpers.loading.errors import RefusedError, parsing, warn
from helpers.resources import cache_dir

# In the folder's name. Raise it whenever the same file would give other text.
CACHE_VERSION = 1

_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_LEFT_OUT = {_FALLBACK, _WORD + "del", _WORD + "moveFrom", _WORD + "pPr"}
_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})


def cached_pages(content: bytes, extract: Callable[[bytes], list[str]]) -> list[str]:
    """`extract(content)`, computed once for each distinct file."""
    name = f"{extract.__name__}-{hashlib.sha256(content).hexdigest()}.json"
    stored = cache_dir() / f"texts-v{CACHE_VERSION}" / name
    try:
        pages = json.loads(stored.read_bytes())
        if isinstance(pages, list) and all(isinstance(page, str) for page in pages):
            return pages
        raise ValueError("not a list of pages")
    except ValueError:
        warn(f"the cached text in {stored} was damaged, so its file is read again")
    except OSError:
        pass  # not cached yet
    pages = extract(content)
    try:
        write_atomically(stored, json.dumps(pages))
    except OSError as error:
        warn(f"extracted text could not be cached in {stored.parent} ({error.strerror})")
    return pages


def pdf_pages(content: bytes) -> list[str]:
    import pypdf

    with parsing("PDF"), _quiet("pypdf"):
        reader = pypdf.PdfReader(io.BytesIO(content))
        # A PDF that only restricts printing or copying opens with the empty password.
        if reader.is_encrypted and not reader.decrypt(""):
            raise RefusedError("encrypted; save a copy without a password")
        if len(reader.pages) > limits.MAX_PDF_PAGES:
            raise RefusedError(
                f"too large: it has {len(reader.pages):,} pages and the limit is "
                f"{limits.MAX_PDF_PAGES:,}; split it"
            )
        unpacked = 0
        for number, page in enumerate(reader.pages, 1):
            drawing = page.get_contents()
            size = 0 if drawing is None else len(drawing.get_data())
            unpacked += size
            limits.check_size(size, limits.MAX_PDF_PAGE_BYTES, f"page {number} unpacks to")
            limits.check_size(unpacked, limits.MAX_UNPACKED_BYTES, "it unpacks to at least")
        texts = [page.extract_text() for page in reader.pages]
    return [whole_characters(text).translate(_LIGATURES).strip() for text in texts]


@contextmanager
def _quiet(library: str) -> Iterator[None]:
    """pypdf logs each harmless oddity that it repairs, without naming the file."""
    logger = logging.getLogger(library)
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        logger.setLevel(level)


def docx_parts(content: bytes) -> list[str]:
    """The body, with its tables and text boxes in reading order, and then its notes."""
    archive = limits.open_office_file(content)
    import docx
    from docx.oxml import parse_xml

    with parsing("DOCX"):
        document = docx.Document(archive)
        notes = [
            parse_xml(link.target_part.blob)
            for link in document.part.rels.values()
            if link.reltype.endswith(("/footnotes", "/endnotes"))
        ]
        texts = [_word_text(part) for part in (document.element.body, *notes)]
    return [re.sub(r"\n{3,}", "\n\n", text).strip() for text in texts if text.strip()]


def _word_text(element: Any) -> str:
    """Walks the XML, because python-docx's `text` misses tracked insertions and form fields."""
    if not isinstance(element.tag, str) or element.tag in _LEFT_OUT:
        return ""
    name = element.tag.rpartition("}")[2]
    if name == "t":
        return element.text or ""
    if name in _CHARACTERS:
        return _CHARACTERS[name]
    text = "".join(_word_text(child) for child in element)
    if name == "tc":
        return " ".join(text.split()) + "\t"
    if name == "tr":
        return text.removesuffix("\t") + "\n"
    if name == "txbxContent":
        return "\n\n" + text
    return text + "\n\n" if name in ("p", "tbl") else text

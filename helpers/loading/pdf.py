"""The text of each page of a PDF file, in paragraphs, with what was typed into its forms."""

import io
import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from statistics import median_low
from typing import Any

from helpers.loading import limits
from helpers.loading.errors import RefusedError, parsing
from helpers.loading.typesetting import as_typed

_PARAGRAPH_GAP = 1.3  # times the page's usual distance between lines
_HEADING_SIZE = 1.15  # times the size of the line beside it
# A font that does not say which letters its shapes are gives control and private characters.
_NO_LETTER = re.compile("[\x00-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")


def pdf_pages(content: bytes) -> list[str]:
    import pypdf

    with parsing("PDF"), _quiet("pypdf"):
        reader = pypdf.PdfReader(io.BytesIO(content))
        # A PDF that only restricts printing or copying opens with the empty password.
        if reader.is_encrypted and not reader.decrypt(""):
            raise RefusedError("encrypted; save a copy without a password")
        _check_limits(reader.pages)
        texts = ["\n\n".join([_drawn_text(page), *_form_entries(page)]) for page in reader.pages]
    return as_typed(texts)


def is_garbled(page: str) -> bool:
    return len(_NO_LETTER.findall(page)) > max(5, len(page) // 10)


def _check_limits(pages: Sequence[Any]) -> None:
    if len(pages) > limits.MAX_PDF_PAGES:
        raise RefusedError(
            f"too large: it has {len(pages):,} pages and the limit is "
            f"{limits.MAX_PDF_PAGES:,}; split it"
        )
    unpacked = 0
    for number, page in enumerate(pages, 1):
        drawing = page.get_contents()
        size = 0 if drawing is None else len(drawing.get_data())
        unpacked += size
        limits.check_size(size, limits.MAX_PDF_PAGE_BYTES, f"page {number} unpacks to")
        limits.check_size(unpacked, limits.MAX_UNPACKED_BYTES, "it unpacks to at least")


class _Line:
    """A printed line. Its place and size are those of its longest piece, not of a raised mark."""

    def __init__(self) -> None:
        self.text = ""
        self.baseline = self.size = 0.0
        self._longest = 0

    def add(self, piece: str, baseline: float, size: float) -> None:
        self.text += piece
        if len(piece.strip()) > self._longest:
            self.baseline, self.size, self._longest = baseline, size, len(piece.strip())


def _drawn_text(page: Any) -> str:
    """pypdf's text, with a blank line wherever the layout shows a new paragraph or a heading."""
    lines = [_Line()]

    def visit(text: str, outer: list[float], inner: list[float], _font: Any, size: float) -> None:
        baseline = inner[4] * outer[1] + inner[5] * outer[3] + outer[5]
        for number, piece in enumerate(text.split("\n")):
            if number:
                lines.append(_Line())
            lines[-1].add(piece, baseline, abs(size * inner[3] * outer[3]))

    text: str = page.extract_text(visitor_text=visit)
    if text.split("\n") != [line.text for line in lines]:
        return text  # embedded drawings are reported twice, so their lines have no known place
    drops = [abs(above.baseline - below.baseline) for above, below in pairwise(lines)]
    usual = median_low([drop for drop in drops if drop > 1] or [0.0])
    parts = [lines[0].text]
    for (above, below), drop in zip(pairwise(lines), drops, strict=True):
        small, large = sorted((above.size, below.size))
        set_apart = drop > _PARAGRAPH_GAP * usual or large > _HEADING_SIZE * small
        # A sentence may go on in the next column, or after a formula.
        goes_on = below.text.lstrip()[:1].islower() or above.text.rstrip().endswith(("-", ","))
        parts += ["\n\n" if set_apart and not goes_on else "\n", below.text]
    return "".join(parts)


def _form_entries(page: Any) -> Iterator[str]:
    """Each filled field as "label: value". Fields lie over the page and are not drawn on it."""
    for annotation in _of_type(page.get("/Annots"), list):
        widget = _of_type(annotation, dict)
        field = widget if "/T" in widget else _of_type(widget.get("/Parent"), dict)
        if widget.get("/Subtype") != "/Widget" or field.get("/FT") == "/Btn":
            continue
        if value := _of_type(field.get("/V"), str).strip():
            label = _of_type(field.get("/TU") or field.get("/T"), str)
            yield f"{label}: {value}" if label else value


def _of_type(reference: Any, kind: type) -> Any:
    """What a PDF object refers to, or an empty `kind` if that is missing or something else."""
    value = None if reference is None else reference.get_object()
    return value if isinstance(value, kind) else kind()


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

"""Print users' text without letting it drive the terminal, and keep standard output clean."""

import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout

# Control characters, and the marks that reverse the text around them.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def plain(text: object) -> str:
    """`text` on one line, with its control characters spelt out."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], " ".join(str(text).split()))


@contextmanager
def notices_on_stderr() -> Iterator[list[str]]:
    """Show each warning once, as one line, and collect them. Stray prints go there too."""
    notices: list[str] = []

    def show(message: object, *_: object, **__: object) -> None:
        if str(message) not in notices:
            notices.append(str(message))
            print(f"workbook: note: {plain(message)}", file=sys.stderr)

    with warnings.catch_warnings(), redirect_stdout(sys.stderr):
        warnings.simplefilter("always", UserWarning)
        warnings.showwarning = show
        yield notices

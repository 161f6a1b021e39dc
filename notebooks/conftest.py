"""What nbval compares: printed text and the text form of each output."""

from typing import Any


def pytest_collectstart(collector: Any) -> None:
    # Progress bars go to stderr, and pandas' HTML changes between releases.
    if hasattr(collector, "skip_compare"):
        collector.skip_compare += ("stderr", "text/html")

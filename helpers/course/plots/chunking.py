"""Pictures of lesson 01."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from helpers.course.plots.style import COLOURS, literal, new_panels, new_plot, show

_MARKERS = "os^"


def chunks_over_text(text: str, ways: Mapping[str, Sequence[Any]]) -> None:
    """For each way of cutting: a bar for each `(start, end)`, with its characters drawn on it."""
    rows = sum(len(spans) + 1 for spans in ways.values())
    axes = new_plot(
        "Each bar is one chunk, under the text that it was cut from",
        "position in the text (characters)",
        "way of cutting",
        size=(11, 1.4 + 0.24 * min(rows, 40)),
    )

    def write(start: int, end: int, row: int, weight: str) -> None:
        for place, char in enumerate(text[start:end].replace("\n", "¶"), start):
            style = {"family": "monospace", "size": 8, "weight": weight}
            axes.text(place + 0.5, row, literal(char), style, ha="center", va="center")

    write(0, len(text), 0, "bold")
    top, middles = 1, []
    for colour, spans in zip(COLOURS, ways.values(), strict=False):
        for row, (start, end) in enumerate(spans, top):
            axes.barh(row, end - start, left=start, color=colour, alpha=0.3, edgecolor=colour)
            write(int(start), int(end), row, "normal")
        middles.append(top + (len(spans) - 1) / 2)
        top += len(spans) + 1
    axes.set(xlim=(0, len(text)), ylim=(top - 1, -0.8))
    axes.set_yticks(middles, list(ways))
    show()


def hit_rate_and_cost(sweep: pd.DataFrame, k: int) -> None:
    """`sweep` has a row for each `size` and `overlap_share`: `whole`, `hit_rate` and `stored`."""
    size = "chunk size (characters)"
    panels = new_panels(
        ("Answers left whole", size, "share of questions"),
        (f"Answers found in the top {k}", size, "hit rate"),
        ("What you embed and store", size, "multiple of the original text"),
        size=(11, 3.5),
    )
    sizes = sorted(set(sweep["size"]))
    for axes, column in zip(panels, ("whole", "hit_rate", "stored"), strict=True):
        for marker, (share, rows) in zip(_MARKERS, sweep.groupby("overlap_share"), strict=False):
            axes.plot(rows["size"], rows[column], marker=marker, label=f"overlap {share:.0%}")
        axes.set(xscale="log", ylim=(0, 1.05 * max(1, sweep[column].max())))
        axes.set_xticks(sizes, [str(size) for size in sizes])
        axes.minorticks_off()
    panels[0].legend(loc="lower right")
    show()

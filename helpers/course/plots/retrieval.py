"""Plots of lesson 03."""

from collections.abc import Mapping, Sequence
from textwrap import shorten
from typing import Any

import numpy as np
import pandas as pd

from helpers.course.plots.style import COLOURS, literal, new_plot, show


def arrows(query: Sequence[float], docs: Mapping[str, Sequence[float]]) -> None:
    """Two-dimensional vectors as arrows from the origin."""
    axes = new_plot(
        "Direction says what a text is about",
        "times it says “tax”",
        "times it says “war”",
        size=(5.5, 4.4),
    )
    vectors = {"question": query, **docs}
    for (name, (x, y)), colour in zip(vectors.items(), ("black", *COLOURS), strict=False):
        style = {"arrowstyle": "-|>", "color": colour, "linewidth": 2, "shrinkA": 0, "shrinkB": 0}
        axes.annotate("", (x, y), (0, 0), arrowprops=style, annotation_clip=False)
        axes.annotate(literal(name), (x, y), (4, 6), textcoords="offset points", ha="center")
    right, top = np.max(list(vectors.values()), axis=0)
    axes.set(xlim=(0, right + 1.5), ylim=(0, top + 1), aspect="equal")
    show()


def similarity_heat_map(scores: Any, questions: Sequence[str]) -> None:
    """Questions against their own passages, with the best of each row boxed."""
    scores = np.asarray(scores, dtype=float)
    axes = new_plot(
        "Cosines, with each row's best boxed", "the passage that answers question …", "question",
        size=(10, 4.6),
    )  # fmt: skip
    image = axes.imshow(scores, aspect="auto")
    axes.figure.colorbar(image, label="cosine")
    numbers = range(1, len(questions) + 1)
    labels = [
        f"{literal(shorten(text, 52, placeholder=' …'))}  {number}"
        for number, text in zip(numbers, questions, strict=True)
    ]
    axes.set_yticks(range(len(labels)), labels, fontsize=9)
    axes.set_xticks(range(len(labels)), map(str, numbers))
    for (row, column), score in np.ndenumerate(scores):
        colour = "black" if score > scores.min() + 0.6 * np.ptp(scores) else "white"
        is_best = column == scores[row].argmax()
        box = {"fill": False, "edgecolor": colour, "linewidth": 1.5} if is_best else None
        label = f"{round(score, 2) + 0:.2f}"
        axes.text(column, row, label, ha="center", va="center", color=colour, size=9, bbox=box)
    show()


def time_against_size(seconds: pd.DataFrame) -> None:
    """One line a column, over the document counts in the index."""
    axes = new_plot("Time to score every pair", "documents", "milliseconds")
    for name, marker in zip(seconds, "os^", strict=False):
        axes.loglog(seconds.index, seconds[name] * 1000, marker=marker, label=literal(name))
    axes.set_xticks(seconds.index, [f"{count:,}" for count in seconds.index])
    axes.tick_params(axis="x", which="minor", bottom=False)
    axes.yaxis.set_major_formatter("{x:g}")
    axes.legend()
    show()

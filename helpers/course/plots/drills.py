"""Lesson 00's pictures."""

from collections.abc import Callable, Mapping, Sequence
from timeit import repeat
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from helpers.course.plots.style import BLUE, GREEN, ORANGE, new_panels, new_plot, show


def show_broadcast(column: np.ndarray, row: np.ndarray) -> None:
    """A column and a row, each stretched to the shape of their sum."""
    shape = (len(column), len(row))
    tall, wide = np.broadcast_arrays(column[:, None], row)
    rows, columns = np.indices(shape)
    panels = new_panels(
        (f"a[:, None], shape ({shape[0]}, 1)", "axis 1", "axis 0"),
        (f"b, shape ({shape[1]},)", "axis 1", "axis 0"),
        (f"a[:, None] + b, shape {shape}", "axis 1", "axis 0"),
        size=(9, 2.4),
    )
    _draw_cells(panels[0], tall, columns == 0, BLUE)
    _draw_cells(panels[1], wide, rows == 0, ORANGE)
    _draw_cells(panels[2], tall + wide, rows >= 0, GREEN)
    show()


def plot_timings(ways: Mapping[str, Callable[..., Any]], sizes: Sequence[int], width: int) -> None:
    """Time each function on a matrix of each of `sizes` rows."""
    axes = new_plot("The same result, two ways", f"rows of {width} numbers", "milliseconds")
    matrices = [np.random.default_rng(0).random((size, width)) for size in sizes]
    for (label, function), marker in zip(ways.items(), "os^D", strict=False):
        times = [_milliseconds(function, matrix) for matrix in matrices]
        axes.loglog(sizes, times, marker=marker, label=label)
    axes.legend()
    show()


def _milliseconds(function: Callable[..., Any], matrix: np.ndarray) -> float:
    return 1000 * min(repeat(lambda: function(matrix), number=1, repeat=3))


def _draw_cells(axes: Axes, values: np.ndarray, stored: np.ndarray, colour: str) -> None:
    """Stored values are solid; the copies that broadcasting pretends to make are pale."""
    for (row, column), value in np.ndenumerate(values):
        alpha = 0.55 if stored[row, column] else 0.12
        axes.bar(column, 0.92, 0.94, bottom=row - 0.46, color=colour, alpha=alpha)
        axes.text(column, row, f"{value:g}", ha="center", va="center", color="black")
    height, width = values.shape
    axes.set(xticks=range(width), yticks=range(height), ylim=(height - 0.5, -0.5))

"""Pictures for the lesson on hybrid search."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from helpers.course.plots.style import BLUE, GREEN, GREY, ORANGE, RED, new_panels, show
from helpers.evaluation import bootstrap_interval

HALVES = ("dense", "BM25")
SHARE = "share of the questions"


def bm25_curves(score: Callable[[list[str], list[list[str]], float, float], ArrayLike]) -> None:
    """What `k1` does to repeats and `b` to length, as computed by `score`."""
    repeats, length = new_panels(
        ("Repeats count for less and less", "times the token occurs", "score ÷ score for once"),
        ("Long chunks are marked down", "length ÷ average length", "score ÷ score at average"),
    )
    counts = np.arange(1, 11)
    docs = [["token"] * count + ["other"] * (10 - count) for count in counts]
    for k1, style in ((0.5, ":"), (1.5, "-"), (5.0, "--")):
        scores = np.asarray(score(["token"], docs, k1, 0.75))
        repeats.plot(counts, scores / scores[0], style, label=f"k1 = {k1:g}")
    sizes = np.arange(1, 20)
    docs = [["token"] + ["other"] * (size - 1) for size in sizes]
    for b, style in ((0.0, ":"), (0.75, "-"), (1.0, "--")):
        scores = np.asarray(score(["token"], docs, 1.5, b))
        length.plot(
            sizes / sizes.mean(), scores / scores[len(sizes) // 2], style, label=f"b = {b:g}"
        )
    repeats.legend()
    length.legend()
    show()


def methods(results: Mapping[str, Mapping[str, ArrayLike]], k: int) -> None:
    """A panel for each set of questions: every method's MRR, against the better half's."""
    panels = new_panels(
        *((name, f"MRR@{k}, with its 95% interval", "method") for name in results), size=(10, 3.4)
    )
    for axes, by_method in zip(panels, results.values(), strict=True):
        intervals = {name: bootstrap_interval(values) for name, values in by_method.items()}
        for row, (name, (mean, low, high)) in enumerate(intervals.items()):
            colour, marker = (GREY, "s") if name in HALVES else (BLUE, "o")
            axes.plot([low, high], [row, row], color=colour)
            axes.plot(mean, row, marker, color=colour)
        better = max(intervals[half].mean for half in HALVES)
        axes.axvline(better, color=RED, linestyle="--", linewidth=1, label="the better half")
        axes.set_yticks(range(len(intervals)), list(intervals))
        axes.set(xlim=(0, 1.02), ylim=(len(intervals) + 0.2, -0.6))
        axes.legend(loc="lower left")
    show()


def weight_sweep(weights: Sequence[float], curves: Mapping[str, Sequence[float]], k: int) -> None:
    """MRR of score fusion over the weight on keywords, one curve for each set of questions."""
    (axes,) = new_panels(
        ("How far to trust keywords", "weight on BM25's z-score (0 is dense alone)", f"MRR@{k}"),
        size=(7.5, 3.4),
    )
    for (name, values), marker in zip(curves.items(), "os", strict=False):
        axes.plot(weights, values, marker=marker, label=name)
    axes.set_ylim(0, 1.02)
    axes.legend(loc="lower left")
    show()


def best_matches(best: Mapping[str, Mapping[str, ArrayLike]], chance: float) -> None:
    """Each question's best keyword match, as a "z-score" and as "coverage", set by set."""
    panels = new_panels(
        ("As a z-score, the best match always looks good", "z-score of the best match", SHARE),
        ("As coverage, the two sets come apart", "coverage of the best match", SHARE),
        size=(10, 3.4),
    )
    for axes, scale in zip(panels, ("z-score", "coverage"), strict=True):
        values = {name: np.asarray(scales[scale]) for name, scales in best.items()}
        bins = np.linspace(0, max(one.max() for one in values.values()), 16).tolist()
        for (name, one), colour, hatch in zip(
            values.items(), (BLUE, ORANGE), ("", "//"), strict=True
        ):
            shares = np.full(len(one), 1 / len(one))
            axes.hist(one, bins, weights=shares, color=colour, alpha=0.6, hatch=hatch, label=name)
    panels[1].axvline(chance, color=GREEN, linestyle="--", label="chance")
    panels[1].legend()
    show()

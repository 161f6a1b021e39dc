"""Pictures of lesson 04."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from helpers.course.markup import GREY, Shown, box, escape
from helpers.course.plots.style import COLOURS, new_panels, new_plot, show
from helpers.evaluation import bootstrap_interval


def metrics_over_k(ranks: Mapping[str, np.ndarray], deepest: int) -> None:
    """`ranks` holds each system's reciprocal rank for every query, at a cut of `deepest`."""
    panels = new_panels(
        ("Recall@k (hit rate), with 95% intervals", "k (results kept)", "share of queries"),
        ("MRR@k, with 95% intervals", "k (results kept)", "mean reciprocal rank"),
    )
    ks = [k for k in (1, 2, 3, 5, 10, 20, 30, 50) if k <= deepest]
    for marker, (name, reciprocal) in zip("os^", ranks.items(), strict=False):
        within = [reciprocal >= 1 / (k + 0.5) for k in ks]
        for axes, weight in zip(panels, (np.ones(1), reciprocal), strict=True):
            mean, low, high = zip(*(bootstrap_interval(w * weight) for w in within), strict=True)
            (line,) = axes.plot(ks, mean, marker=marker, label=name)
            axes.fill_between(ks, low, high, color=line.get_color(), alpha=0.15, linewidth=0)
    for axes in panels:
        axes.set(xscale="log", ylim=(0, 1.02))
        axes.set_xticks(ks, [str(k) for k in ks])
        axes.minorticks_off()
    panels[0].legend(loc="lower right")
    show()


def resampled_gaps(
    means: Mapping[str, np.ndarray], intervals: Mapping[str, Sequence[float]], k: int
) -> None:
    """A histogram of each comparison's resampled means, with its interval as a bar beneath."""
    axes = new_plot(
        "Is the gap luck? A bar that crosses the dashed line leaves that open",
        f"difference in MRR@{k}",
        "resamples",
    )
    everything = np.concatenate([[0.0], *means.values()])
    edges = np.linspace(everything.min() - 0.01, everything.max() + 0.01, 70).tolist()
    for row, (colour, name) in enumerate(zip(COLOURS, means, strict=False)):
        axes.hist(means[name], bins=edges, color=colour, alpha=0.6, label=name)
        height = 0.06 - 0.03 * row
        across = axes.get_xaxis_transform()
        axes.plot(intervals[name], [height, height], color=colour, linewidth=4, transform=across)
    top = axes.get_ylim()[1]
    axes.set_ylim(-0.12 * top, 1.25 * top)
    axes.axvline(0, color="black", linestyle="--", linewidth=1)
    axes.legend(loc="upper right")
    show()


def missed_queries(
    misses: pd.DataFrame, texts: Mapping[str, str], deepest: int, first: int = 4
) -> Shown:
    """A card for each miss: `misses` is the questions table with `rank` and `top` added."""
    cards, lines = [], []
    for miss in misses.itertuples():
        text = texts[miss.doc_id]
        before, after = text[max(0, miss.start - 110) : miss.start], text[miss.end : miss.end + 60]
        place = f"rank {miss.rank}" if miss.rank else f"not in the top {deepest}"
        cards.append(
            box(
                f"<b>{escape(miss.query_text)}</b><br>"
                f"Wanted ({escape(miss.doc_id)}, {place}): …{escape(before)}"
                f"<u><b>{escape(miss.answer)}</b></u>{escape(after)}…<br>"
                f"Came first ({escape(miss.top)}): {escape(texts[miss.top][:170])}…",
                GREY,
            )
        )
        lines.append(f"{miss.query_text} ({place})")
    html = "".join(cards[:first])
    if rest := cards[first:]:
        html += f"<details><summary>The other {len(rest)}</summary>{''.join(rest)}</details>"
    return Shown(html or "No misses.", "\n".join(lines) or "No misses.")

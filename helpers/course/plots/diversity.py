"""Pictures for the lesson on diverse results."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from helpers.course.plots.style import BLUE, GREEN, ORANGE, RED, literal, new_panels, show

_LOOKS = ((BLUE, "o"), (ORANGE, "s"), (GREEN, "^"))


def likeness(similarity: np.ndarray, chunk_ids: Sequence[str]) -> None:
    """The cosines between the candidates for one question, with copies showing as bright blocks."""
    (axes,) = new_panels(
        ("How alike are the top results?", "rank", "rank and chunk"), size=(7.5, 4.2)
    )
    image = axes.imshow(similarity, vmin=0, vmax=1)
    places = range(len(chunk_ids))
    axes.set_xticks(places, [str(place + 1) for place in places])
    axes.set_yticks(places, [literal(f"{name}   {n + 1}") for n, name in enumerate(chunk_ids)])
    axes.figure.colorbar(image, label="cosine between two chunks")
    show()


def trade_off(sweeps: Mapping[str, pd.DataFrame], k: int) -> None:
    """Relevance and hit rate against diversity. Each sweep's first row is plain top k.

    A sweep is indexed by its setting, and has the columns diversity, relevance and hit.
    """
    diversity = "diversity (1 − cosine with the nearest other result)"
    panels = new_panels(
        ("Diversity costs relevance", diversity, "relevance (mean cosine with the question)"),
        ("Does it find more answers?", diversity, f"hit rate in the top {k}"),
    )
    for axes, column in zip(panels, ("relevance", "hit"), strict=True):
        for (name, sweep), (colour, marker) in zip(sweeps.items(), _LOOKS, strict=True):
            axes.plot(sweep["diversity"], sweep[column], marker=marker, color=colour, label=name)
            side = 1 if colour == BLUE else -1  # the curves run close together
            for setting, row in sweep.iloc[1:].iterrows():
                axes.annotate(
                    f"{setting:g}",
                    (row["diversity"], row[column]),
                    xytext=(3 * side, 12 * side),
                    textcoords="offset points",
                    ha="center",
                    va="center",
                    color=colour,
                    fontsize=9,
                )
        axes.margins(0.08)
        plain = next(iter(sweeps.values())).iloc[0]
        axes.plot(plain["diversity"], plain[column], "*", color=RED, ms=14, label=f"plain top {k}")
    panels[0].legend(fontsize=9, loc="lower left")
    show()

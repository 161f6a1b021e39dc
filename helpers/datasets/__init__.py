"""The course's data. Each set has a card in `data/`."""

from helpers.datasets.labelled import LabelledSet

__all__ = ["LabelledSet"]

"""Generators: functions from a prompt to a reply."""

from collections.abc import Callable
from typing import Any

from helpers.answering import Generate
from helpers.generation.extractive import ExtractiveGenerator

__all__ = ["GENERATORS", "get_generator"]

GENERATORS = ("extractive",)


def get_generator(
    name: str = "extractive",
    *,
    embed: Callable[[list[str]], Any] | None = None,
    model: str | None = None,
    base_url: str | None = None,
) -> Generate:
    if name not in GENERATORS:
        raise ValueError(f"name must be one of {list(GENERATORS)}, not {name!r}")
    return ExtractiveGenerator(embed)

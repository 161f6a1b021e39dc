"""Generators: functions from a prompt to a reply."""

from helpers.answering import Generate
from helpers.embedding import Embed
from helpers.generation.extractive import ExtractiveGenerator

__all__ = ["GENERATORS", "get_generator"]

GENERATORS = ("extractive", "local", "server")


def get_generator(
    name: str = "extractive",
    *,
    embed: Embed | None = None,
    model: str | None = None,
    base_url: str | None = None,
) -> Generate:
    """A `generate` for `answer_question`.

    - "extractive" quotes the sources and is not a language model. It matches by words and, given
      `embed`, by meaning too. The others ignore `embed`.
    - "local" runs `model`, a hub name or a folder, through transformers (default flan-t5-base).
    - "server" asks `model` on the OpenAI-compatible server at `base_url`. Neither has a default.
    """
    if name not in GENERATORS:
        raise ValueError(f"there is no generator {name!r}; choose one of {', '.join(GENERATORS)}")
    if name == "server":
        from helpers.generation.server import ServerGenerator

        return ServerGenerator(base_url, model)
    if base_url is not None:
        raise ValueError(f"the {name} generator takes no base_url; choose the generator 'server'")
    if name == "local":
        from helpers.generation.local import LocalGenerator

        return LocalGenerator(model)
    if model is not None:
        raise ValueError("the extractive generator takes no model; choose 'local' or 'server'")
    return ExtractiveGenerator(embed)

"""The extractive generator: it quotes the sources' best sentences. It is not a language model."""

import math
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from helpers.answering.citations import parse_citations
from helpers.answering.prompt import DECLINE, Source
from helpers.answering.words import content_words
from helpers.generation.layouts import read_any_prompt
from helpers.sentences import sentence_spans

_DEFUSED = str.maketrans("[［【]］】`~", "((()))'-")


class ExtractiveGenerator:
    """Quote and cite the one or two source sentences that best match the question, or decline."""

    name = "extractive"

    def __init__(self, embed: Callable[[list[str]], Any] | None = None) -> None:
        self.embed = embed

    def __call__(self, prompt: str) -> str:
        sources, question = read_any_prompt(prompt)
        sentences = [
            Source(source.id, " ".join(source.text[start:end].split()))
            for source in sources
            for start, end in sentence_spans(source.text)
        ]
        scores = _overlap(question, [sentence.text for sentence in sentences])
        best = [sentences[row] for row in np.argsort(-scores, kind="stable")[:2] if scores[row] > 0]
        return _quote(best, [source.id for source in sources]) if best else DECLINE


def _overlap(question: str, texts: list[str]) -> np.ndarray:
    """The share of the question's words in each text. Words that few texts hold count most."""
    asked = content_words(question)
    shared = [asked & content_words(text) for text in texts]
    counts = Counter(word for words in shared for word in words)
    weight = {word: math.log(1 + len(texts) / max(counts[word], 1)) for word in asked}
    total = math.fsum(weight.values()) or 1.0
    return np.array([math.fsum(weight[word] for word in words) / total for words in shared])


def _quote(sentences: list[Source], known_ids: list[str]) -> str:
    """Each sentence and its id. Marks in a quote that would add or hide a citation are changed."""
    quoted = []
    for id_, text in sentences:
        harmless = parse_citations(f"{text} [{id_}]", known_ids) == ([id_], [])
        if not harmless or text.count("`") % 2 or f"[{id_}]" in text:
            text = text.translate(_DEFUSED)
        quoted.append(f"{text} [{id_}]")
    return " ".join(quoted)

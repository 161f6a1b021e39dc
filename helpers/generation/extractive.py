"""The extractive generator: it quotes the sources' best sentences. It is not a language model.

Its constants were chosen on every second XQuAD question and the "calibrate" half of the course's.
"""

import re
from itertools import compress

import numpy as np

from helpers.answering.citations import parse_citations
from helpers.answering.prompt import DECLINE, Source
from helpers.embedding import Embed, embed_batched, unit_rows
from helpers.embedding.lsa import Lsa
from helpers.generation import clues
from helpers.generation.layouts import read_any_prompt
from helpers.sentences import sentence_spans

# Choosing: a sentence scores its share of the question's words, plus its cosine, plus these.
SOURCE_WEIGHT = 0.3  # times its whole source's share, which may hold what "it" refers to
RANK_WEIGHT = 0.1  # over its source's rank
RUNNER_UP_GAP = 0.5  # the second sentence is quoted if it comes this near the first

# Declining.
SURE_SHARE = 0.7  # a sentence with this share of the question's words is always quoted
LEAST_SHARE = 0.3  # what a source must hold when words are all there is to go by
COSINE_MARGIN = 0.06  # over the embedder's `min_score`: enough to be read is not enough to answer
WRONG_KIND_COST = 0.15  # off the cosine of a sentence without the number or name that is asked for
MISSING_NAME_COST = 0.1  # off the cosine, for each name in the question that the source lacks
MOST_MISSING_NAMES = 2

_LEAD_IN = re.compile(r"#+ .*|.*[:?？]", re.DOTALL)
_LONGEST_LEAD_IN = 120
_DEFUSED = str.maketrans("[［【]］】`~", "((()))'-")


class ExtractiveGenerator:
    """Quote and cite the one or two source sentences that best match the question, or decline."""

    def __init__(self, embed: Embed | None = None) -> None:
        if embed is not None and not callable(embed):
            raise TypeError(f"embed must be a function or None, not {embed!r}; try get_embedder()")
        self._embed = embed
        # LSA drops the words that it has never seen, so off-topic questions score high with it.
        self._min_score = None if isinstance(embed, Lsa) else getattr(embed, "min_score", None)

    def __repr__(self) -> str:
        return "<generator extractive: quotes its sources; not a language model>"

    def __call__(self, prompt: str) -> str:
        sources, question = read_any_prompt(prompt)
        found = [(row, text) for row, source in enumerate(sources) for text in _split(source.text)]
        quotes = [Source(sources[row].id, text) for row, text in found]
        found = list(compress(found, ~clues.about_a_look_alike(question, sources, quotes)))
        if not found:
            return DECLINE
        owner = np.array([row for row, _ in found])
        sentences = [text for _, text in found]

        wholes, cut = [source.text for source in sources], [len(sentences)]
        share, source_share = np.split(clues.word_shares(question, sentences, wholes), cut)
        cosine, source_cosine = np.split(self._cosines(question, sentences + wholes), cut)
        kind_cost = WRONG_KIND_COST * clues.wrong_kind(question, sentences)

        if self._min_score is None:
            on_topic = source_share.max() >= LEAST_SHARE
        else:
            missing = clues.missing_names(question, sources).clip(max=MOST_MISSING_NAMES)
            fit = (cosine + source_cosine[owner]) / 2 - MISSING_NAME_COST * missing[owner]
            on_topic = (fit - kind_cost).max() >= self._min_score + COSINE_MARGIN
        if not (on_topic or share.max() >= SURE_SHARE or clues.shares_a_code(question, sources)):
            return DECLINE

        context = SOURCE_WEIGHT * source_share[owner] + RANK_WEIGHT / (1 + owner)
        scores = share + cosine - kind_cost + context
        chosen = [
            Source(sources[owner[at]].id, sentences[at][start:end])
            for at in _best(sentences, scores)
            for start, end in sentence_spans(sentences[at])  # a lead-in question is cited too
        ]
        return _quote(chosen, [source.id for source in sources])

    def _cosines(self, question: str, texts: list[str]) -> np.ndarray:
        if self._embed is None:
            return np.zeros(len(texts))
        units = unit_rows(embed_batched([question, *texts], self._embed))
        return units[1:] @ units[0]


def _split(text: str) -> list[str]:
    """Sentences, each on one line. A heading or a question stays with the sentence after it."""
    sentences: list[str] = []
    joins_next = False
    for start, end in sentence_spans(text):
        piece = " ".join(text[start:end].split())
        sentences.append(f"{sentences.pop()} {piece}" if joins_next else piece)
        joins_next = _leads_in(piece) and len(sentences[-1]) <= _LONGEST_LEAD_IN
    return sentences


def _leads_in(sentence: str) -> bool:
    return bool(_LEAD_IN.fullmatch(sentence)) and not sentence.endswith((".", "!", "。"))


def _best(sentences: list[str], scores: np.ndarray) -> list[int]:
    """The best sentence and a close runner-up. Overlapping chunks repeat or cut sentences."""
    first, *others = np.argsort(-scores, kind="stable").tolist()
    for other in others:
        if scores[other] < scores[first] - RUNNER_UP_GAP:
            break
        if sentences[other] in sentences[first]:
            continue
        if sentences[first] not in sentences[other]:
            return [first, other]
        first = other  # the whole of which the best is a fragment
    return [first]


def _quote(sentences: list[Source], known_ids: list[str]) -> str:
    """Each sentence and its id. Marks in a quote that would add or hide a citation are changed."""
    quoted = []
    for id_, text in sentences:
        inert = parse_citations(text, known_ids) == ([], []) and text.count("[") == text.count("]")
        # A code mark left open would swallow the citation, in this quote or the next.
        if not inert or re.search("`|~~~", re.sub("(?<!`)`[^`]+`(?!`)", "", text)):
            text = text.translate(_DEFUSED)
        quoted.append(f"{text} [{id_}]")
    return " ".join(quoted)

"""The `rag` round's last stage, graded by properties: any layout, wording and result type."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from helpers.answering import build_prompt, parse_citations
from helpers.course.exercise import Arguments, Case, Exercise, Function, Mistake

_QUESTION = "How long may I keep the kettle?"
_IDS = ("returns#1", "returns#10", "terms#0", "manual#4", "terms#7", "prices#2")
_CLAIM = "Thirty days"
_FORM = "return `text` and `citations`: as a pair, a dict or an object"
# Sources this short all fit in any prompt that the brief allows.
_SHORT = 60

Row = dict[str, Any]


@dataclass(frozen=True, repr=False)
class _Retriever:
    scores: Sequence[float]
    length: int = _SHORT

    def rows(self) -> list[Row]:
        return [
            {
                "chunk_id": chunk_id,
                "doc_id": chunk_id.split("#")[0],
                "start": 0,
                "end": self.length,
                "text": f"Passage {letter} ".ljust(self.length - 2, "z") + f"{letter}.",
                "score": score,
                "similarity": score,
            }
            for chunk_id, letter, score in zip(_IDS, "ABCDEF", self.scores, strict=False)
        ]

    def retrieve(self, question: str, k: int = 5) -> pd.DataFrame:
        rows = self.rows()[:k]
        if not rows:
            return _Retriever([0.0]).retrieve(question).head(0)
        # As after a real search, the index holds the chunks' old labels.
        return pd.DataFrame(rows, index=range(len(rows), 0, -1))

    def __repr__(self) -> str:
        found = dict(zip(_IDS, self.scores, strict=False))
        return f"finds {found}, {self.length} characters each"


@dataclass(frozen=True, repr=False)
class _Generator:
    reply: str

    def __call__(self, prompt: str) -> str:
        return self.reply

    def __repr__(self) -> str:
        return f"replies {self.reply!r}"


def _answer(
    question: str,
    retriever: Any,
    generate: Function,
    k: int,
    min_score: float,
    max_chars: int,
    slip: str = "",
) -> tuple[str, list[Row]]:
    """A plain answerer. `slip` names the one step that it gets wrong."""
    found = retriever.rows()[:k]
    least = {"no threshold": -1, "strict": min_score + 1e-9}.get(slip, min_score)
    kept = [row for row in found if row["score"] >= least]
    if not kept and slip != "no fallback":
        return "The documents don't say.", []

    def write() -> str:
        layout = "{text}\n" if slip == "no labels" else "[{chunk_id}] {text}\n"
        listed = "".join(map(layout.format_map, kept))
        return f"Answer from these sources alone, and cite their ids.\n{listed}Question: {question}"

    while kept and len(write()) > max_chars and slip not in ("no budget", "cut"):
        kept.pop()
    reply = generate(write()[:max_chars] if slip == "cut" else write())
    ids = re.split(r"[,;]\s*", ",".join(re.findall(r"\[([^][]+)\]", reply)))
    citable = found if slip == "cites retrieved" else kept
    cited = [row for row in citable if row["chunk_id"] in (reply if slip == "substring" else ids)]
    return reply, kept if slip == "cites all" else cited


def _observe(answer: Function, question: str, retriever: Any, generate: Any, *limits: Any) -> Any:
    prompts = []

    def recorded(prompt: str) -> str:
        if not isinstance(prompt, str):
            raise TypeError("generate takes the prompt as one string")
        prompts.append(prompt)
        return generate(prompt)

    result = answer(question, retriever, recorded, *limits)
    if result is None:
        return None
    try:
        if isinstance(result, tuple | list) and not hasattr(result, "citations"):
            text, cited = result
        else:
            text, cited = _field(result, "text"), _field(result, "citations")
        rows = cited.to_dict("records") if isinstance(cited, pd.DataFrame) else cited
        ids = [row if isinstance(row, str) else _field(row, "chunk_id") for row in rows]
    except (AttributeError, KeyError, TypeError, ValueError):
        return _FORM
    return {"text": text, "cited ids": ids, "prompts": prompts}


def _field(record: Any, name: str) -> Any:
    return record[name] if isinstance(record, Mapping) else getattr(record, name)


def _problem(got: Any, expected: Any, args: Arguments) -> str | None:
    if got == _FORM or not isinstance(got["text"], str):
        return f"your function should {_FORM}"
    question, retriever, generate, k, min_score, max_chars = args
    every = retriever.rows()
    passing = [row["chunk_id"] for row in every[:k] if row["score"] >= min_score]
    if not passing:
        if got["prompts"]:
            return "generate was called although no chunk reaches min_score"
        has_fallback = got["text"].strip() and not got["cited ids"]
        return None if has_fallback else "with no source, say so in `text` and cite nothing"
    if not got["prompts"]:
        return "generate was not called although a chunk reaches min_score"
    prompt = got["prompts"][-1]
    if any(len(sent) > max_chars for sent in got["prompts"]):
        return "the prompt is longer than max_chars"
    shown = [row["chunk_id"] for row in every if row["text"] in prompt]
    if problem := _prompt_problem(prompt, question, every, passing, shown):
        return problem

    valid, _ = parse_citations(generate.reply, shown)
    if extra := [chunk_id for chunk_id in got["cited ids"] if chunk_id not in valid]:
        return f"{extra[0]} is returned, but is not both cited by the reply and in the prompt"
    if sorted(got["cited ids"]) != sorted(valid):
        return f"the citations should be {valid}, each once"
    return "`text` should hold the reply" if valid and _CLAIM not in got["text"] else None


def _prompt_problem(
    prompt: str, question: str, every: list[Row], passing: list[str], shown: list[str]
) -> str | None:
    texts = [row["text"] for row in every]
    if any(text[:10] in prompt and text not in prompt for text in texts):
        return "a chunk is cut short in the prompt"
    if question not in prompt:
        return "the question is not in the prompt"
    if not set(shown) <= set(passing):
        return "the prompt has a chunk that is below min_score, or beyond the top k"
    if not shown or shown != passing[: len(shown)]:
        return "the prompt lacks the best chunks: only the worst may be dropped"
    if shown != passing and len(texts[0]) == _SHORT:
        return "a chunk that reaches min_score is left out, although it would fit"
    if not all(re.search(rf"{chunk_id}(?!\d)", prompt) for chunk_id in shown):
        return "a source in the prompt is not labelled with its chunk id"
    for part in (question, *texts, *sorted(shown, reverse=True)):
        prompt = prompt.replace(part, " ")
    return None if len(set(re.findall(r"\w+", prompt))) >= 5 else "the prompt has no instructions"


def _args(scores: Sequence[float], marks: str, k: int = 5, length: int = _SHORT) -> Arguments:
    return _QUESTION, _Retriever(scores, length), _Generator(f"{_CLAIM} {marks}."), k, 0.25, 4000


def _random(rng: np.random.Generator) -> Arguments:
    scores = sorted((rng.integers(1, 20, size=rng.integers(1, 7)) / 20).tolist(), reverse=True)
    marks = " and ".join(f"[{name}]" for name in rng.choice([*_IDS, "blog#3"], 2))
    question, retriever, generate, *_ = _args(scores, marks, length=int(rng.choice([_SHORT, 900])))
    k, min_score, max_chars = (
        int(rng.integers(1, 6)),
        rng.integers(1, 12) / 20,
        rng.integers(2500, 4000),
    )
    return question, retriever, generate, k, float(min_score), int(max_chars)


_SLIPS = {
    "no threshold": "Weak chunks are used as sources. Keep only those that reach min_score.",
    "strict": "A score of exactly min_score is turned away, but it should pass.",
    "no fallback": "With no source the model is asked all the same, and can only make it up.",
    "no labels": "The model cannot cite what has no name. Label each source with its chunk id.",
    "no budget": "The budget covers the whole prompt: instructions, labels and question too.",
    "cut": "The prompt is sliced to length. Drop whole chunks, the worst first.",
    "cites all": "Every source is returned as a citation. Return only those that the reply cites.",
    "cites retrieved": "Citations are checked against what was retrieved. The model saw only "
    "what was in the prompt, so only those ids are valid.",
    "substring": "An id is looked for as a substring, so returns#1 is found inside returns#10.",
}

ANSWER_QUESTION = Exercise(
    id="answer_question",
    reference=_answer,
    cases=[
        Case("one source cited", _args([0.9, 0.5], "[returns#1]")),
        Case("an id that begins with another", _args([0.9, 0.5], "[returns#10]")),
        Case("two ids in one bracket", _args([0.9, 0.5, 0.4], "[terms#0, returns#1]")),
        Case("an id cited twice", _args([0.9, 0.5], "[returns#1][returns#1]")),
        Case("a made-up id", _args([0.9], "[returns#1] [blog#3]")),
        Case("no citation", _args([0.9], "at least")),
        Case("a weak chunk cited", _args([0.9, 0.25, 0.1], "[terms#0] [returns#1]")),
        Case("more chunks than k", _args([0.9, 0.8, 0.7], "[returns#1]", k=2)),
        Case("nothing relevant", _args([0.2, 0.1], "[returns#1]")),
        Case("nothing retrieved", _args([], "[returns#1]")),
        Case("the texts alone fill the budget", _args([0.9] * 4, "[returns#1]", length=995)),
        Case("a dropped chunk cited", _args([0.9] * 3, "[terms#0] [returns#1]", length=1400)),
    ],
    generate=_random,
    random_cases=12,
    observe=_observe,
    compare=_problem,
    by_properties=True,
    hints=(),  # a round has its own, in words
    mistakes=[Mistake(partial(_answer, slip=slip), said) for slip, said in _SLIPS.items()],
    off_limits=[build_prompt, parse_citations],
)

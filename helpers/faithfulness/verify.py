"""Hold each claim of an answer against the chunks that it cites."""

from typing import Any

import numpy as np
import pandas as pd

from helpers.answering import Answer
from helpers.answering.citations import find_spelt
from helpers.answering.prompt import label
from helpers.faithfulness.claims import claims_around
from helpers.faithfulness.judges import Judge, get_judge
from helpers.validation import column_texts, require_columns


def verify_answer(answer: Answer, judge: Judge | str | None = None) -> pd.DataFrame:
    """One row a claim: `claim`, `start`, `end`, `cited_ids`, `support` and `supported`.

    The judge (default "details") reads the claim's cited chunks together. A claim with no valid
    citation has support 0 and is never supported. A refusal claims nothing and gives no rows.
    `start` and `end` are offsets into `answer.text`.
    """
    claims, texts = _claims_and_texts(answer)
    return _judged(claims, texts, _as_judge(judge)).drop(columns="invalid_ids")


def score_citations(answer: Answer, judge: Judge | str | None = None) -> dict[str, float]:
    """`citation_recall` and `citation_precision` of one answer; each is 0.0 with nothing to count.

    Recall is the share of claims that their citations support. Precision is the share of
    citations that earn their place: the claim is supported, and the chunk either supports it
    alone or cannot be left out. A made-up id is a citation that never does.
    """
    judge = _as_judge(judge)
    claims, texts = _claims_and_texts(answer)
    judged = _judged(claims, texts, judge)
    supported = judged[judged["supported"]]
    useful = sum(
        _count_useful(claim, [texts[id_] for id_ in ids], judge)
        for claim, ids in zip(supported["claim"], supported["cited_ids"], strict=True)
    )
    cited = sum(map(len, [*judged["cited_ids"], *judged["invalid_ids"]]))
    return {
        "citation_recall": len(supported) / max(len(judged), 1),
        "citation_precision": useful / max(cited, 1),
    }


def _count_useful(claim: str, chunks: list[str], judge: Judge) -> int:
    """How many of the chunks that together support `claim` are enough alone, or needed."""
    if len(chunks) == 1:
        return 1
    claims = [claim] * len(chunks)
    others = [_together(chunks[:row] + chunks[row + 1 :]) for row in range(len(chunks))]
    enough = judge(claims, chunks) >= judge.threshold
    needed = judge(claims, others) < judge.threshold
    return int((enough | needed).sum())


def _judged(claims: pd.DataFrame, texts: dict[Any, str], judge: Judge) -> pd.DataFrame:
    cites = np.array([len(ids) > 0 for ids in claims["cited_ids"]], dtype=bool)
    sources = [_together([texts[id_] for id_ in ids]) for ids in claims["cited_ids"][cites]]
    support = np.zeros(len(claims))
    support[cites] = judge(claims["claim"][cites], sources)
    return claims.assign(support=support, supported=cites & (support >= judge.threshold))


def _together(chunks: list[str]) -> str:
    return "\n\n".join(chunks)


def _claims_and_texts(answer: Answer) -> tuple[pd.DataFrame, dict[Any, str]]:
    if not isinstance(answer, Answer):
        raise TypeError(
            f"answer must be an Answer, not a {type(answer).__name__}; "
            "pass what answer_question returns"
        )
    if answer.status in ("declined", "no_source"):
        return claims_around("", []), {}
    texts = {}
    if len(cited := answer.citations):
        require_columns(cited, "answer.citations", ["chunk_id", "text"])
        chunks = column_texts(cited["text"], "answer.citations")
        texts = dict(zip(cited["chunk_id"].tolist(), chunks, strict=True))
    # The prompt may have spelt an id with escapes, and the generator copies what it saw.
    spellings = {spell(id_): id_ for spell in (label, str) for id_ in texts}
    return claims_around(answer.text, find_spelt(answer.text, spellings)), texts


def _as_judge(judge: Judge | str | None) -> Judge:
    if isinstance(judge, Judge):
        return judge
    if judge is None:
        return get_judge()
    if isinstance(judge, str):
        return get_judge(judge)
    raise TypeError(
        f"judge must be a name or a Judge, not {judge!r}; "
        "wrap a function of your own as Judge(name, function, threshold)"
    )

"""Exercises on whole answers: cutting one into claims, and scoring its citations."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np

from helpers import faithfulness
from helpers.course.exercise import Arguments, Case, Exercise, Mistake

Claims = list[tuple[str, list[str]]]
Supports = Callable[[str, list[str]], bool]


def _split(
    text: str,
    *,
    boundary: str = r"(?<=[.!?])\s+",
    citation: str = r"\s*\[([^\]]*)\]",
    separator: str = ",",
    listed: Callable[[list[str]], Iterable[str]] = dict.fromkeys,
) -> Claims:
    """A plain answer, with one part swapped in each known mistake."""
    claims = []
    for sentence in filter(None, re.split(boundary, text.strip())):
        groups = re.findall(citation, sentence)
        ids = [id_.strip() for group in groups for id_ in group.split(separator)]
        claim = re.sub(citation, "", sentence).strip()
        claims.append((claim, list(listed(ids))))
    return claims


def _with_sorted_ids(claims: Claims) -> Claims:
    return [(claim, sorted(ids)) for claim, ids in claims]


def _random_answer(rng: np.random.Generator) -> Arguments:
    words = ["rent", "is", "free", "3.50", "QX-4410", "tank,", "café"]
    citations = ["[a#0]", "[b#1]", "[b#1, a#0]", "[faq.md#2]", "[c#0,a#0]", "[c#0][b#1]"]
    sentences = []
    for _ in range(rng.integers(1, 4)):
        body = rng.permutation([*rng.choice(words, 2), *rng.choice(citations, rng.integers(3))])
        sentences.append(" ".join(["The", *body]) + str(rng.choice(list("..!?"))))
    return (str(rng.choice([" ", "\n", "  "])).join(sentences),)


SPLIT_CLAIMS = Exercise(
    id="split_claims",
    reference=_split,
    cases=[
        Case("one claim", ("It is free [a#0].",), [("It is free.", ["a#0"])]),
        Case("no citation", ("Yes! Why? Ask.",), [("Yes!", []), ("Why?", []), ("Ask.", [])]),
        Case("a decimal point", ("Pay 3.50 [a#0].",), [("Pay 3.50.", ["a#0"])]),
        Case("a dot in an id", ("Go [faq.md#1].",), [("Go.", ["faq.md#1"])]),
        Case("two ids in one bracket", ("Go [b#1, a#0].",), [("Go.", ["b#1", "a#0"])]),
        Case("a comma without a space", ("Go [a#0,b#1].",), [("Go.", ["a#0", "b#1"])]),
        Case("a space before the comma", ("Go [a#0 , b#1].",), [("Go.", ["a#0", "b#1"])]),
        Case("ids of other shapes", ("Go [faq, a/b#1].",), [("Go.", ["faq", "a/b#1"])]),
        Case("a line break before a citation", ("Go\n[a#0].",), [("Go.", ["a#0"])]),
        Case(
            "a sentence that starts with a digit", ("Go. 4 left.",), [("Go.", []), ("4 left.", [])]
        ),
        Case("two brackets", ("Go [a#0] now [b#1].",), [("Go now.", ["a#0", "b#1"])]),
        Case("a repeated id", ("Go [a#0][a#0].",), [("Go.", ["a#0"])]),
        Case("a citation comes first", ("[a#0] Go.",), [("Go.", ["a#0"])]),
        Case("no closing mark", ("Go.\nStop [a#0]",), [("Go.", []), ("Stop", ["a#0"])]),
        Case("space all round", (" Go. \n",), [("Go.", [])]),
        Case("an empty answer", ("",), []),
        Case("only white space", (" \n",), []),
    ],
    generate=_random_answer,
    hints=[
        "There are two jobs. First cut the text into sentences. Then, in each one, collect the "
        "citations and remove them.",
        "`re.split(r'(?<=[.!?])\\s+', text)` cuts at white space that follows a closing mark, and "
        "keeps the mark. What does it return for an empty text?",
        "One pattern, `r'\\s*\\[([^\\]]*)\\]'`, serves both `re.findall` and `re.sub`. Split its "
        "matches at commas. `dict.fromkeys` drops repeats and keeps the order.",
    ],
    mistakes=[
        Mistake(
            partial(_split, boundary=r"(?<=[.!?])\s*"),
            "A dot inside a number or an id ends the sentence. A closing mark counts only when "
            "white space or the end of the text follows it.",
        ),
        Mistake(
            partial(_split, boundary=r"(?<=\.)\s+"),
            "Only full stops end your sentences. `!` and `?` end them too.",
        ),
        Mistake(
            partial(_split, boundary=r"(?<=[.!?])\s+(?=[A-Z])"),
            "A sentence ends only before a capital. Here any white space after the mark ends it.",
        ),
        Mistake(
            partial(_split, citation=r"\[([^\]]*)\]"),
            "A gap is left where the citation stood. Remove the white space before it as well.",
        ),
        Mistake(
            partial(_split, citation=r"\s*\[(.*)\]"),
            "Two citations are read as one long one. `.*` is greedy: stop at the first `]`.",
        ),
        Mistake(
            partial(_split, separator="\0"),
            "`[a#0, b#1]` holds two ids. Split the inside at commas, and strip each piece.",
        ),
        Mistake(
            partial(_split, listed=list),
            "An id that a sentence cites twice is listed twice. Keep its first mention only.",
        ),
        Mistake(
            partial(_split, listed=lambda ids: sorted(set(ids))),
            "The ids are right, but their order is lost, as it is in a set. `dict.fromkeys` drops "
            "repeats and keeps the order.",
            symptom=lambda got, expected, args: _with_sorted_ids(got) == _with_sorted_ids(expected),
        ),
        Mistake(
            partial(_split, boundary=r"[.!?]\s+"),
            "The split swallows the closing mark. `(?<=[.!?])` looks back at it without taking it.",
        ),
        Mistake(
            partial(_split, boundary=r"(?<=[.!?]) +"),
            "Only a space ends your sentences. A line break is white space too: use `\\s`.",
        ),
        Mistake(
            partial(_split, separator=", "),
            "A comma may have no space after it. Split at the comma alone, and strip each piece.",
        ),
        Mistake(
            lambda text: [claim for claim in _split(text) if claim[1]],
            "Sentences without a citation are dropped. Keep them, with an empty list: they are "
            "the claims that nothing backs.",
        ),
    ],
    off_limits=[faithfulness.split_claims],
)


@dataclass(frozen=True, repr=False)
class _Needs:
    """A judge with known verdicts: a claim is supported by every id of any one of its ways."""

    ways: dict[str, list[str]]

    def __call__(self, claim: str, ids: list[str]) -> bool:
        if isinstance(ids, str):
            raise TypeError(f"supports takes a list of ids: pass [{ids!r}], not {ids!r}")
        return any(set(way.split("+")) <= set(ids) for way in self.ways[claim])

    def __repr__(self) -> str:
        needs = (f"{c} needs {' or '.join(w) or 'the impossible'}" for c, w in self.ways.items())
        return f"<{'; '.join(needs)}>"


def _result(recall: float, precision: float) -> dict[str, float]:
    return {"citation_recall": recall, "citation_precision": precision}


def _scores(
    claims: Claims,
    supports: Supports,
    *,
    earns: Callable[[bool, bool], bool] = lambda enough, needed: enough or needed,
) -> dict[str, float]:
    backed = [(claim, ids) for claim, ids in claims if supports(claim, ids)]
    useful = sum(
        earns(supports(claim, [id_]), not supports(claim, [o for o in ids if o != id_]))
        for claim, ids in backed
        for id_ in ids
    )
    cited = sum(len(ids) for _, ids in claims)
    return _result(len(backed) / max(len(claims), 1), useful / max(cited, 1))


def _one_chunk_at_a_time(claims: Claims, supports: Supports) -> dict[str, float]:
    return _scores(claims, lambda claim, ids: any(supports(claim, [id_]) for id_ in ids))


def _precision_of_backed_claims(claims: Claims, supports: Supports) -> dict[str, float]:
    backed = _scores([claim for claim in claims if supports(*claim)], supports)
    return {**_scores(claims, supports), "citation_precision": backed["citation_precision"]}


def _random_claims(rng: np.random.Generator) -> Arguments:
    def some_ids(least: int, most: int) -> list[str]:
        return rng.permutation(list("abcd"))[: rng.integers(least, most + 1)].tolist()

    names = "ABCD"[: rng.integers(1, 5)]
    ways = {name: ["+".join(some_ids(1, 2)) for _ in range(rng.integers(1, 3))] for name in names}
    return [(name, some_ids(0, 4)) for name in names], _Needs(ways)


def _case(name: str, cited: str, ways: list[str], recall: float, precision: float) -> Case:
    return Case(name, ([("A", list(cited))], _Needs({"A": ways})), _result(recall, precision))


CITATION_SCORES = Exercise(
    id="citation_scores",
    reference=_scores,
    cases=[
        _case("one right citation", "a", ["a"], 1.0, 1.0),
        _case("one wrong citation", "b", ["a"], 0.0, 0.0),
        _case("a needless citation", "ab", ["a"], 1.0, 0.5),
        _case("two chunks needed together", "ab", ["a+b"], 1.0, 1.0),
        _case("either chunk would do", "ab", ["a", "b"], 1.0, 1.0),
        _case("half of what is needed", "a", ["a+b"], 0.0, 0.0),
        _case("no citation at all", "", ["a"], 0.0, 0.0),
        Case(
            "an uncited claim and a wrong one",
            ([("A", ["a"]), ("B", []), ("C", ["a"])], _Needs({"A": ["a"], "B": ["b"], "C": ["c"]})),
            _result(1 / 3, 0.5),
        ),
        Case(
            "ids of several characters",
            ([("A", ["a#0", "b#1"])], _Needs({"A": ["a#0+b#1"]})),
            _result(1.0, 1.0),
        ),
        Case(
            "the same claim twice",
            ([("A", ["a"]), ("A", [])], _Needs({"A": ["a"]})),
            _result(0.5, 1.0),
        ),
        Case("no claims", ([], _Needs({})), _result(0.0, 0.0)),
    ],
    generate=_random_claims,
    hints=[
        "Recall counts claims, and precision counts citations. Keep three counters: supported "
        "claims, citations, and citations that earn their place.",
        "Ask `supports(claim, ids)` first. If that is false, the claim's citations still count in "
        "the denominator, and none of them earns anything.",
        "For one id of a supported claim, ask twice more: with that id alone, and with all the "
        "others. It earns its place if the first is true or the second is false.",
    ],
    mistakes=[
        Mistake(
            partial(_scores, earns=lambda enough, needed: True),
            "Every citation of a supported claim gets credit, so citing everything would score "
            "perfectly. A citation must be enough alone, or needed.",
        ),
        Mistake(
            partial(_scores, earns=lambda enough, needed: enough),
            "When two chunks support a claim only together, neither gets credit. A citation also "
            "earns its place if the others fail without it.",
        ),
        Mistake(
            partial(_scores, earns=lambda enough, needed: needed),
            "When either of two chunks would do, neither gets credit. A citation that supports "
            "the claim alone earns its place.",
        ),
        Mistake(
            _one_chunk_at_a_time,
            "A claim is judged against one chunk at a time. Hand `supports` all its ids together.",
        ),
        Mistake(
            lambda claims, supports: _scores([claim for claim in claims if claim[1]], supports),
            "Claims without citations are left out of recall. They count, as unsupported.",
        ),
        Mistake(
            _precision_of_backed_claims,
            "The citations of unsupported claims are missing from precision's denominator.",
        ),
    ],
    off_limits=[faithfulness.score_citations],
)

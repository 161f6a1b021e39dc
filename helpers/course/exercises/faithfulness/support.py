"""Exercises on one claim and one source: shared words, and the details that overlap misses."""

import re
from collections.abc import Callable, Collection
from functools import partial

import numpy as np

from helpers.course.exercise import Arguments, Case, Exercise, Mistake
from helpers.faithfulness import wording

_STOP = {"the", "is", "a"}
_NEGATIONS = {"no", "not", "never", "cannot", "neither", "nothing"}


def _tokens(text: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", text.lower())


def _support(
    claim: str,
    source: str,
    stop_words: set[str],
    *,
    tokens: Callable[[str], list[str]] = _tokens,
) -> float:
    words = set(tokens(claim)) - stop_words
    return len(words & set(tokens(source))) / max(len(words), 1)


def _jaccard(claim: str, source: str, stop_words: set[str]) -> float:
    words, held = (set(_tokens(text)) - stop_words for text in (claim, source))
    return len(words & held) / max(len(words | held), 1)


def _share_found(words: Collection[str], held: Collection[str]) -> float:
    return sum(word in held for word in words) / max(len(words), 1)


def _with_repeats(claim: str, source: str, stop_words: set[str]) -> float:
    return _share_found([w for w in _tokens(claim) if w not in stop_words], _tokens(source))


def _by_substring(claim: str, source: str, stop_words: set[str]) -> float:
    return _share_found(set(_tokens(claim)) - stop_words, source.lower())


def _random_texts(rng: np.random.Generator) -> Arguments:
    words = ["The", "the", "is", "a", "rent", "Rent", "current", "tank.", "tank", "QX-4410", "44"]
    claim, source = (" ".join(rng.choice(words, rng.integers(1, most))) for most in (7, 9))
    return claim, source, set(rng.choice(sorted(_STOP), 2).tolist())


WORD_SUPPORT = Exercise(
    id="word_support",
    reference=_support,
    cases=[
        Case("a longer source", ("Rent is due", "The rent is due in May", _STOP), 1.0),
        Case("half the words", ("The tank is red", "A tank", _STOP), 0.5),
        Case("nothing in common", ("Rent", "Tank", _STOP), 0.0),
        Case("a repeated word", ("red red tank", "red", _STOP), 0.5),
        Case("punctuation and case", ("TANK, red.", "(red) tank!", _STOP), 1.0),
        Case("a word inside another", ("rent", "current", _STOP), 0.0),
        Case("a code is two tokens", ("QX-4410", "QX-4411", _STOP), 0.5),
        Case("an underscore separates tokens", ("red_tank", "red", _STOP), 0.5),
        Case("other stop words", ("the red tank", "the tank", {"red"}), 1.0),
        Case("one word", ("tank", "tank", _STOP), 1.0),
        Case("only stop words", ("The", "The", _STOP), 0.0),
        Case("an empty source", ("tank", "", _STOP), 0.0),
    ],
    generate=_random_texts,
    hints=[
        "Turn each text into a set of tokens. Which set's size is the denominator?",
        "`re.findall` gives every run that matches a pattern. With sets, `-` takes one from "
        "another, and `&` keeps what two share.",
        "Take the stop words out of the claim's set, and divide the size of what it shares with "
        "the source by its own size. Return early if it is empty.",
    ],
    mistakes=[
        Mistake(
            _jaccard,
            "You divide by the words of both texts, so a long source lowers the score. A source "
            "may say more than the claim: divide by the claim's words only.",
        ),
        Mistake(
            lambda claim, source, stop_words: _support(source, claim, stop_words),
            "You divide by the source's words. Ask how much of the claim is in the source.",
        ),
        Mistake(
            lambda claim, source, stop_words: _support(claim, source, set()),
            "Stop words are counted. Words such as 'the' are in every source, and prove nothing.",
        ),
        Mistake(_with_repeats, "A repeated word counts twice. Use a set of the claim's words."),
        Mistake(
            _by_substring,
            "`word in source` looks for a substring, and finds 'rent' in 'current'. Tokenise the "
            "source too.",
        ),
        Mistake(
            partial(_support, tokens=lambda text: text.lower().split()),
            "`split()` leaves punctuation stuck to words. Take the runs of `[a-z0-9]`.",
        ),
        Mistake(
            partial(_support, tokens=lambda text: re.findall(r"\w+", text.lower())),
            "`\\w` also matches `_` and accented letters. A token here is a run of `[a-z0-9]`.",
        ),
    ],
    off_limits=[wording.overlap_support],
)


def _words(text: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Za-z]+", text)}


def _numbers_held(claim: str, source: str, number: str = r"\d+(?:[.,]\d+)*") -> bool:
    return set(re.findall(number, claim)) <= set(re.findall(number, source))


def _names_held(
    claim: str,
    source: str,
    skip: int = 1,
    is_name: Callable[[str], bool] = lambda word: word[0].isupper(),
) -> bool:
    names = filter(is_name, re.findall(r"[A-Za-z]+", claim)[skip:])
    return _words(" ".join(names)) <= _words(source)


def _closest(claim: str, source: str, boundary: str = r"(?<=[.!?])\s+") -> str:
    sentences = re.split(boundary, source)
    return max(sentences, key=lambda sentence: len(_words(sentence) & _words(claim)))


def _negated(text: str) -> bool:
    return bool(_words(text) & _NEGATIONS)


def _same_negations(claim: str, source: str) -> bool:
    return _words(claim) & _NEGATIONS == _words(_closest(claim, source)) & _NEGATIONS


def _same_polarity(claim: str, source: str, negated: Callable[[str], bool] = _negated) -> bool:
    return negated(claim) == negated(_closest(claim, source))


def _agree(
    claim: str,
    source: str,
    *,
    numbers: Callable[[str, str], bool] = _numbers_held,
    names: Callable[[str, str], bool] = _names_held,
    polarity: Callable[[str, str], bool] = _same_polarity,
) -> bool:
    """A plain answer, with one test swapped in each known mistake."""
    return numbers(claim, source) and names(claim, source) and polarity(claim, source)


def _random_pair(rng: np.random.Generator) -> Arguments:
    """A source, and one of its sentences with a part or two drawn again."""
    slots = [
        ["We", "Drivers", "Shops"],
        ["", "", "", "now", "never", "cannot", "do not"],
        ["pay", "charge", "refund"],
        ["Larkspur", "Gannet", "buyers"],
        ["3.50", "3", "50", "1,200", "200"],
    ]
    sentences = [[str(rng.choice(slot)) for slot in slots] for _ in range(rng.integers(1, 4))]
    claim = list(sentences[rng.integers(len(sentences))])
    for place in rng.integers(len(slots), size=rng.integers(1, 3)):
        claim[place] = str(rng.choice(slots[place]))
    written = [" ".join(filter(None, words)) + "." for words in [claim, *sentences]]
    return written[0], " ".join(written[1:])


DETAILS_AGREE = Exercise(
    id="details_agree",
    reference=_agree,
    cases=[
        Case("the source has more details", ("Pay 5.", "Pay Gannet 5 or 6."), True),
        Case("no details at all", ("It hums.", "Rent is due."), True),
        Case("a changed number", ("Pay 6.", "Pay 5."), False),
        Case("one number of two is changed", ("Pay 5 or 7.", "Pay 5 or 6."), False),
        Case("a number inside another", ("Pay 20.", "Pay 120."), False),
        Case("swapped decimals", ("Pay 5.2 now.", "Pay 2.5 now."), False),
        Case("a thousands comma", ("Pay 84 now.", "Pay 84,000 now."), False),
        Case("a number written another way", ("Pay 84000.", "Pay 84,000."), False),
        Case("a number before a full stop", ("Pay 5.", "Pay 5, or go."), True),
        Case("a look-alike code", ("Use QX-4410.", "Use QX-4411."), False),
        Case("a swapped name", ("Ask Gannet.", "Ask Larkspur."), False),
        Case("the source is just the name", ("Ask Gannet.", "Gannet."), True),
        Case("one name of two is swapped", ("Ask Gannet Freight.", "Ask Gannet Shipping."), False),
        Case("a name inside another", ("Ask Lark.", "Ask Larkspur."), False),
        Case("a name in another case", ("Ask the Buyer.", "Ask the BUYER."), True),
        Case("a name in capitals", ("Use the QX.", "Use the PW."), False),
        Case("a number in another sentence", ("We charge 5.", "We charge a fee. It is 5."), True),
        Case("a name in another sentence", ("We use Gannet.", "We use one. It is Gannet."), True),
        Case("a decimal point ends no sentence", ("We pay 2.5.", "We pay 2.5 or nothing."), False),
        Case("the first word is no name", ("Rent is due.", "Money is due."), True),
        Case("an added negation", ("We do not sell it.", "We sell it."), False),
        *(
            Case(f"a dropped {word!r}", ("We sell it.", f"{word.title()} we sell it."), False)
            for word in sorted(_NEGATIONS)
        ),
        Case("two different negations", ("We never sell it.", "We do not sell it."), True),
        Case("a negation in another sentence", ("We ship.", "Do not wait! We ship."), True),
        Case("a line break between sentences", ("We ship.", "Do not wait.\nWe ship."), True),
        Case("the source repeats a word", ("We ship.", "We say we never wait, we. We ship."), True),
        Case("the claim repeats a word", ("Pay, pay, pay, we ship.", "Do not pay. We ship."), True),
        Case("'no' inside a word", ("Send notes now.", "Send letters."), True),
        Case("the first of two closest sentences", ("We go.", "We go now? We never go."), True),
    ],
    generate=_random_pair,
    random_cases=40,
    hints=[
        "Write three small tests, for numbers, names and negation, and join them with `and`. A "
        "helper that turns a text into its set of lower-case words serves two of them.",
        "`a <= b` asks whether every member of the set `a` is in `b`. For the names, look at "
        "`re.findall('[A-Za-z]+', claim)[1:]` before you lower the case.",
        "Cut the source into sentences as in exercise 1. `max(sentences, key=...)` returns the "
        "first of those that share most words. Compare two booleans: is each text negated?",
    ],
    mistakes=[
        Mistake(
            partial(_agree, numbers=partial(_numbers_held, number=r"\d+")),
            "2.5 is read as the numbers 2 and 5, so 5.2 passes. Keep a number in one piece.",
        ),
        Mistake(
            partial(
                _agree,
                numbers=lambda c, s: all(n in s for n in re.findall(r"\d+(?:[.,]\d+)*", c)),
            ),
            "Numbers are looked for as substrings, so 20 is found in 120. Extract the source's "
            "numbers too, and compare whole ones.",
        ),
        Mistake(
            partial(_agree, numbers=lambda c, s: _numbers_held(c, s) and _numbers_held(s, c)),
            "You ask for the same numbers on both sides. The source may hold more than the claim.",
        ),
        Mistake(
            partial(_agree, names=partial(_names_held, skip=0)),
            "The claim's first word is taken for a name. It has a capital whatever it is: skip it.",
        ),
        Mistake(
            partial(_agree, polarity=lambda c, s: _negated(c) == _negated(s)),
            "A 'not' anywhere in the source counts. Look only at the closest sentence.",
        ),
        Mistake(
            partial(_agree, polarity=lambda c, s: _negated(c) <= _negated(_closest(c, s))),
            "An added 'not' is caught, but a dropped one is not. Either reverses the meaning.",
        ),
        Mistake(
            partial(
                _agree,
                polarity=partial(
                    _same_polarity, negated=lambda text: any(n in text.lower() for n in _NEGATIONS)
                ),
            ),
            "Negations are looked for as substrings, so 'now' holds 'no'. Compare whole words.",
        ),
        Mistake(
            partial(_agree, polarity=_same_negations),
            "You ask for the same negating word on both sides. Ask only whether each has one.",
        ),
        Mistake(
            partial(_agree, polarity=lambda c, s: _negated(c) == _negated(_closest(c, s, "[.!?]"))),
            "The source is cut at the dot in 2.5. A sentence ends only where white space follows.",
        ),
        Mistake(
            partial(_agree, names=partial(_names_held, is_name=str.istitle)),
            "A word in capitals, such as QX, is a name too. Test only its first letter.",
        ),
        Mistake(
            partial(_agree, numbers=lambda c, s: _numbers_held(c, _closest(c, s))),
            "Numbers are looked for in the closest sentence alone. Look in the whole source.",
        ),
    ],
    off_limits=[wording.details_support],
)

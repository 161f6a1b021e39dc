import itertools
import re

import numpy as np


def split_claims(text):
    claims = []
    for match in re.finditer(r"\S.*?(?:[.!?](?=\s|$)|$)", text.strip(), re.DOTALL):
        prose, *rest = match[0].split("[")
        ids = []
        for piece in rest:
            inside, after = piece.split("]")
            prose = prose.rstrip() + after
            ids += inside.replace(",", " ").split()
        claims.append([prose.strip(), sorted(set(ids), key=ids.index)])
    return claims


def word_support(claim, source, stop_words):
    words, held = (re.split("[^a-z0-9]", text.lower()) for text in (claim, source))
    found = [word in held for word in set(words) if word and word not in stop_words]
    return np.mean(found, dtype=np.float32) if found else 0


def best_cut(scores, supported):
    levels = sorted(set(scores), reverse=True)
    gains = [
        np.mean(scores[supported] >= level) - np.mean(scores[~supported] >= level)
        for level in levels[:-1]
    ]
    best = int(np.argmax(gains))
    return (levels[best] + levels[best + 1]) / 2


def details_agree(claim, source):
    def words(text):
        return re.sub("[^a-zA-Z]", " ", text).split()

    held = [match[0] for match in re.finditer(r"\d+([.,]\d+)*", source)]
    if any(match[0] not in held for match in re.finditer(r"\d+([.,]\d+)*", claim)):
        return False
    for word in words(claim)[1:]:
        if "A" <= word[0] <= "Z" and word.lower() not in words(source.lower()):
            return False
    sentences = re.split(r"[.!?]\s", source.lower())
    shared = [len(set(words(s)).intersection(words(claim.lower()))) for s in sentences]
    negation = re.compile(r"\b(no|not|never|cannot|neither|nothing)\b", re.IGNORECASE)
    return np.bool_(
        (negation.search(claim) is None) == (negation.search(sentences[np.argmax(shared)]) is None)
    )


def citation_scores(claims, supports):
    backed = [bool(ids) and supports(claim, ids) for claim, ids in claims]
    wasted = [
        not ok or (not supports(claim, [one]) and supports(claim, list(others)))
        for ok, (claim, ids) in zip(backed, claims, strict=True)
        if ids
        for one, others in zip(ids[::-1], itertools.combinations(ids, len(ids) - 1), strict=True)
    ]
    return {
        "citation_precision": 1 - np.mean(wasted) if wasted else 0,
        "citation_recall": np.mean(backed) if backed else 0,
    }


ANSWERS = {
    "split_claims": split_claims,
    "word_support": word_support,
    "best_cut": best_cut,
    "details_agree": details_agree,
    "citation_scores": citation_scores,
}

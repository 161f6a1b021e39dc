import numpy as np
import pandas as pd


def drop_near_duplicates(similarity, threshold):
    alive = np.ones(len(similarity), dtype=bool)
    for row in range(len(alive)):
        if alive[row]:
            alive[row + 1 :] &= similarity[row, row + 1 :] < threshold
    return np.flatnonzero(alive)


def cap_per_document(hits, cap, k):
    return hits.groupby("doc_id").head(cap).head(k).reset_index(drop=True)


def mmr_select(relevance, similarity, k, weight):
    picked, left = [], list(range(len(relevance)))

    def value(row):
        if not picked:
            return relevance[row]
        return weight * relevance[row] - (1 - weight) * max(similarity[row][p] for p in picked)

    while left and len(picked) < k:
        picked.append(max(left, key=value))
        left.remove(picked[-1])
    return picked


def merge_neighbours(hits):
    rows = []
    for doc_id, own in hits.groupby("doc_id"):
        letters = {
            hit.start + offset: letter
            for hit in own.itertuples()
            for offset, letter in enumerate(hit.text)
        }
        starts = sorted(at for at in letters if at - 1 not in letters)
        ends = sorted(at + 1 for at in letters if at + 1 not in letters)
        for start, end in zip(starts, ends, strict=True):
            score = own.loc[own["start"].between(start, end), "score"].max()
            rows.append((doc_id, start, end, "".join(map(letters.get, range(start, end))), score))
    rows.sort(key=lambda row: -row[-1])
    return pd.DataFrame(rows, columns=["doc_id", "start", "end", "text", "score"])


ANSWERS = {
    answer.__name__: answer
    for answer in (drop_near_duplicates, cap_per_document, mmr_select, merge_neighbours)
}

import numpy as np
import pandas as pd


def row_shares(weights):
    with np.errstate(invalid="ignore"):
        return np.nan_to_num((weights.T / weights.sum(axis=1)).T).astype(np.float32)


def number_pieces(counts):
    return np.nonzero(np.arange(counts.max(initial=0)) < counts[:, None])


def k_largest(scores, k):
    return pd.Series(scores).nlargest(k).index.tolist()


def first_true_rank(flags):
    misses = (flags.cumsum(axis=1) == 0).sum(axis=1)
    return (misses + 1) % (flags.shape[1] + 1)


def one_row_per_label(queries):
    labels = queries.set_index("query_id")["relevant_doc_ids"].explode().dropna()
    return labels.rename("doc_id").reset_index()


def best_score_per_doc(hits):
    best = hits.groupby("doc_id")["score"].transform("max")
    return hits.assign(score=best).drop_duplicates("doc_id")


def attach_titles(hits, docs):
    titles = docs.set_index("doc_id")["title"].reindex(hits["doc_id"], fill_value="untitled")
    return hits.assign(title=titles.to_numpy())


def rows_with_scores(chunks, positions, scores):
    scored = chunks.reset_index(drop=True)
    scored["score"] = scores
    return scored.loc[positions]


ANSWERS = {
    "pairwise_gaps": lambda a, b: np.maximum.outer(a, b) - np.minimum.outer(a, b),
    "center_rows": lambda matrix: (matrix.T - matrix.mean(axis=1)).T.tolist(),
    "row_shares": row_shares,
    "number_pieces": number_pieces,
    "best_first": lambda scores: np.lexsort((np.arange(len(scores)), -scores)),
    "k_largest": k_largest,
    "pick_per_row": lambda matrix, columns: matrix[np.arange(len(matrix))[:, None], columns],
    "first_true_rank": first_true_rank,
    "one_row_per_label": one_row_per_label,
    "best_score_per_doc": best_score_per_doc,
    "attach_titles": attach_titles,
    "rows_with_scores": rows_with_scores,
}

import numpy as np
import pandas as pd


def reciprocal_rank(ranking, relevant, k):
    found = np.flatnonzero([doc in relevant for doc in ranking][:k])
    return np.float32(1 / (found[0] + 1)) if len(found) else 0


def evaluate_retrieval(retrieved, relevant, k):
    ranks = [reciprocal_rank(docs, relevant.get(q, ()), k) for q, docs in retrieved.items()]
    return pd.DataFrame({"mrr_at_k": ranks or [0], "recall_at_k": np.sign(ranks or [0])}).mean()


def true_recall(ranking, relevant, k):
    return np.mean([doc in ranking[:k] for doc in set(relevant)] or [0])


def ndcg(ranking, grades, k):
    top = ranking[:k]
    gain = sum(grade / np.log2(top.index(doc) + 2) for doc, grade in grades.items() if doc in top)
    best = -np.sort(-np.array(list(grades.values())))[:k]
    return gain and gain / (best / np.log2(np.arange(len(best)) + 2)).sum()


def chunks_to_documents(doc_ids, k):
    return pd.Series(doc_ids).drop_duplicates().head(k)


def paired_bootstrap(a, b, draws):
    return np.quantile(np.take(a, draws).mean(1) - np.take(b, draws).mean(1), [0.025, 0.975])


ANSWERS = {
    answer.__name__: answer
    for answer in (
        reciprocal_rank,
        evaluate_retrieval,
        true_recall,
        ndcg,
        chunks_to_documents,
        paired_bootstrap,
    )
}

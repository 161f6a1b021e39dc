import numpy as np
import pandas as pd


def cosine_matrix(queries, docs):
    queries, docs = np.float32(queries), np.float32(docs)
    lengths = np.outer(np.sqrt((queries**2).sum(axis=1)), np.sqrt((docs**2).sum(axis=1)))
    return np.einsum("qd,nd->qn", queries, docs) / np.maximum(lengths, 1e-12)


def top_k_rows(scores, k):
    return [np.lexsort((np.arange(len(row)), -row))[:k].tolist() for row in scores]


def retrieve_top_k(doc_ids, doc_vectors, query_ids, query_vectors, k):
    if len(doc_ids) == 0:
        return dict.fromkeys(query_ids, ())
    docs = np.float32(doc_vectors)
    docs = docs / (np.linalg.norm(docs, axis=1, keepdims=True) + np.float32(1e-9))
    ids = np.array(doc_ids, dtype=object)
    return {
        query_id: ids[
            pd.Series(docs @ np.float32(query))
            .rank(method="first", ascending=False)
            .argsort()
            .to_numpy()[:k]
        ]
        for query_id, query in zip(query_ids, query_vectors, strict=True)
    }


def top_chunks(chunks, vectors, question_vector, k):
    scored = chunks.copy()
    scored.insert(0, "score", cosine_matrix([question_vector], vectors)[0])
    return scored.sort_values("score", ascending=False, kind="stable").head(k)


def rank_documents(docs_df, queries_df, embed, k):
    texts = [row.text for row in docs_df.itertuples()]
    batches = [embed(texts[start : start + 4]) for start in range(0, len(texts), 4)]
    vectors = np.vstack(batches or [embed([])])
    lines = []
    for query in queries_df.itertuples():
        best = top_chunks(docs_df, vectors, embed([query.query_text])[0], k)
        lines.append((best["score"].to_numpy(), tuple(best["doc_id"]), query.query_id))
    return pd.DataFrame(lines, columns=["scores", "doc_ids", "query_id"])


ANSWERS = {
    answer.__name__: answer
    for answer in (cosine_matrix, top_k_rows, retrieve_top_k, top_chunks, rank_documents)
}

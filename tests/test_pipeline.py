import zlib

import numpy as np
import pandas as pd
import pytest

from helpers.chunking import chunk_documents
from helpers.embedding import tokenize
from helpers.loading import load_collection
from helpers.pipeline import Pipeline, Settings

FILES = {
    "cats.txt": "Cats sleep for sixteen hours. Kittens drink milk. Whiskers measure gaps.",
    "dogs.txt": "Dogs bury bones in gardens. Puppies chew slippers. Collies herd sheep.",
    "owls.txt": "Owls hunt voles at night. Feathers muffle flight. Pellets hold fur.",
}


class WordCounts:
    """An embedder that remembers what it was asked to embed."""

    def __init__(self, fingerprint="words 1"):
        self.fingerprint, self.calls = fingerprint, []

    def __call__(self, texts):
        self.calls.append(texts)
        words = [[zlib.crc32(word.encode()) % 4096 for word in tokenize(text)] for text in texts]
        return np.array([np.bincount(row, minlength=4096) for row in words], np.float32)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("WORKBOOK_CACHE", str(tmp_path / ".cache"))
    for name, text in FILES.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    return tmp_path


def build(folder, embed=None, **options):
    settings = Settings(embedder=embed or WordCounts(), chunk_size=30, overlap=0, **options)
    return Pipeline(load_collection(folder), settings)


def embedded_by_a_new_pipeline(folder, fingerprint="words 1"):
    build(folder, embed := WordCounts(fingerprint))
    return [text for call in embed.calls for text in call]


def test_after_one_file_changes_only_its_chunks_are_embedded_again(folder):
    assert len(embedded_by_a_new_pipeline(folder)) == 9
    assert embedded_by_a_new_pipeline(folder) == []
    text = "Wolves howl at the moon. Packs share every kill."
    (folder / "dogs.txt").write_text(text, encoding="utf-8")
    changed = chunk_documents(pd.DataFrame({"doc_id": [0], "text": [text]}), 30, 0, "sentence")
    assert embedded_by_a_new_pipeline(folder) == changed["text"].tolist()
    assert "Wolves howl" in build(folder).ask("Why do wolves howl?").text


def test_a_deleted_file_drops_out_and_a_renamed_one_costs_nothing(folder):
    assert build(folder).ask("Collies herd what?").citations["file"].tolist() == ["dogs.txt"]
    (folder / "dogs.txt").unlink()
    (folder / "owls.txt").rename(folder / "birds.txt")
    assert embedded_by_a_new_pipeline(folder) == []
    assert build(folder).ask("Collies herd what?").status == "no_source"
    assert build(folder).ask("Owls hunt what?").citations["file"].tolist() == ["birds.txt"]


def test_another_model_gets_none_of_these_vectors(folder):
    assert embedded_by_a_new_pipeline(folder) == embedded_by_a_new_pipeline(folder, "words 2")


QUESTIONS = pd.DataFrame(
    [
        ("first", "Kittens drink what?", ["cats.txt"], "milk"),
        ("second", "Owls hunt voles, sheep", ["dogs.txt"], None),
        ("lost", "Pellets hold what?", {"gone.txt": 1}, "feathers"),
        ("none", "Zebras?", [], None),
    ],
    columns=["query_id", "query_text", "relevant_doc_ids", "answer"],
    index=[9, 9, 3, 1],
)


def test_a_report_that_can_be_worked_on_paper(folder):
    report = build(folder, search="keyword").evaluate(QUESTIONS, k=2)
    means = {name: each.mean for name, each in (report.metrics() | report.answer_metrics()).items()}
    assert means == pytest.approx(
        {
            "recall_at_k": 2 / 3,
            "true_recall_at_k": 2 / 3,
            "mrr_at_k": (1 + 1 / 2) / 3,
            "ndcg_at_k": (1 + 1 / np.log2(3)) / 3,
            "answered": 1,
            "contains_answer": 1 / 2,
            "cites_answer": 1 / 2,
            "refused_unanswerable": 1,
        }
    )
    assert report.misses()["query_id"].tolist() == ["lost", "second"]


def test_questions_are_embedded_together_and_once(folder):
    pipeline = build(folder, embed := WordCounts(), generator=lambda prompt: "No idea.")
    embed.calls.clear()
    pipeline.evaluate(QUESTIONS)
    assert embed.calls == [QUESTIONS["query_text"].tolist()]


def test_a_set_without_answers_never_calls_the_generator(folder):
    pipeline = build(folder, generator=lambda prompt: pytest.fail("the generator was called"))
    assert pipeline.evaluate(QUESTIONS.head(3).drop(columns="answer")).answers is None
    assert pipeline.evaluate(QUESTIONS, answers=False).answer_metrics() == {}
    with pytest.raises(ValueError, match="no question has a relevant document"):
        pipeline.evaluate(QUESTIONS.tail(1))


@pytest.mark.parametrize(
    "wrong", [{"generator": "gpt"}, {"judge": "x"}, {"mmr": 2}, {"sources": 0}]
)
def test_a_wrong_option_is_refused_before_anything_is_embedded(folder, wrong):
    with pytest.raises(ValueError, match=next(iter(wrong))):
        build(folder, embed := WordCounts(), **wrong)
    assert embed.calls == []

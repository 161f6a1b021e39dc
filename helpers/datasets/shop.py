"""The documents of a made-up shop. The card is `data/shop.md`."""

from helpers.datasets.labelled import LabelledSet
from helpers.datasets.labels import check_texts, labelled_set, read_labels
from helpers.resources import DATA_DIR


def load_shop() -> LabelledSet:
    """Manuals, policies and contracts with look-alike codes and repeated passages; 50 questions.

    A question's `kind` is "code", "paraphrase", "plain" or "duplicate" (its topic is that of a
    repeated passage, but its answer stands once, somewhere else).
    """
    labels = read_labels(DATA_DIR / "shop_questions.json")
    folder = DATA_DIR / "shop"
    texts = {
        doc_id: (folder / f"{doc_id}.txt").read_text(encoding="utf-8")
        for doc_id in labels["sha256"]
    }
    check_texts(texts, labels["sha256"], f"restore the file in {folder}")
    return labelled_set("shop", texts, labels["questions"])

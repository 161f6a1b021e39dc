"""A cross-encoder: it reads question and chunk together, so it is slow, and a finer judge."""

from collections.abc import Callable, Sequence
from importlib.util import find_spec

import numpy as np

from helpers.embedding.batching import text_list
from helpers.hub import model_folder

Reranker = Callable[[str, list[str]], Sequence[float] | np.ndarray]

REPO = "cross-encoder/ms-marco-MiniLM-L6-v2"
REVISION = "233902d25c440f23af6f7d6e94d2946bac0bee0a"
_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")
MAX_TOKENS = 512
_BATCH_SIZE = 8


def get_reranker() -> Reranker:
    """ms-marco-MiniLM-L6-v2 as a `(question, texts) -> scores` function. Needs the models extra.

    Scores are logits, higher for a better match. A pair is cut at `MAX_TOKENS` tokens.
    """
    if not (find_spec("torch") and find_spec("transformers")):
        raise ImportError(
            'the reranker needs torch and transformers; run `pip install ".[models]"` '
            "in the checkout"
        )
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    folder = model_folder(REPO, REVISION, _FILES, remedy="Or search without the reranker.")
    tokenizer = AutoTokenizer.from_pretrained(folder, local_files_only=True)
    model = AutoModelForSequenceClassification.from_pretrained(folder, local_files_only=True).eval()

    @torch.inference_mode()
    def rerank(question: str, texts: list[str]) -> np.ndarray:
        texts = text_list(texts, "texts")
        scores = np.empty(len(texts))
        # Texts of like length share a batch, so that little of it is padding.
        by_length = np.argsort([len(text) for text in texts])
        for start in range(0, len(texts), _BATCH_SIZE):
            batch = by_length[start : start + _BATCH_SIZE]
            pairs = tokenizer(
                [_encodable(question)] * len(batch),
                [_encodable(texts[row]) for row in batch],
                padding=True,
                truncation=True,
                max_length=MAX_TOKENS,
                return_tensors="pt",
            )
            scores[batch] = model(**pairs).logits[:, 0].numpy()
        return scores

    return rerank


def _encodable(text: str) -> str:
    """The tokenizer refuses half of a surrogate pair, which text from a PDF sometimes has."""
    return text.encode("utf-8", "replace").decode("utf-8")

"""A natural-language-inference model: it reads a source and a claim together."""

import warnings
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from helpers.hub import model_folder

REPO = "cross-encoder/nli-MiniLM2-L6-H768"
REVISION = "b95119ce93d3e065de6214e38cd4a97b0f2f2c6d"
FILES = (
    "config.json",
    "merges.txt",
    "model.safetensors",
    "special_tokens_map.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "vocab.json",
)
MAX_TOKENS = 512
BATCH_SIZE = 16
_REMEDY = 'The judge "details" needs no model.'


class EntailmentModel:
    """The probability that each premise entails its claim. The weights load on first use."""

    def __init__(self) -> None:
        try:
            import torch  # noqa: F401
            import transformers  # noqa: F401
        except ImportError as error:
            raise ImportError(
                'the judge "entailment" needs torch and transformers: run '
                f'`pip install ".[models]"` in the checkout. {_REMEDY}'
            ) from error

    def __call__(self, claims: list[str], premises: list[str]) -> NDArray[np.float64]:
        scores = np.zeros(len(claims))
        # Pairs of like length share a batch, so that little of it is padding.
        order = np.argsort([len(a) + len(b) for a, b in zip(claims, premises, strict=True)])
        for done in range(0, len(order), BATCH_SIZE):
            rows = order[done : done + BATCH_SIZE]
            scores[rows] = self._score([claims[r] for r in rows], [premises[r] for r in rows])
        return scores

    def _score(self, claims: list[str], premises: list[str]) -> NDArray[np.float32]:
        import torch

        tokenizer, model = self._loaded
        batch = tokenizer(
            premises,
            claims,
            padding=True,
            truncation=True,
            max_length=MAX_TOKENS,
            return_tensors="pt",
        )
        if any(encoding.overflowing for encoding in batch.encodings):
            warnings.warn(
                f"a claim and a sentence of its source pass {MAX_TOKENS} tokens together; "
                "the entailment model read only their beginnings",
                stacklevel=2,
            )
        with torch.inference_mode():
            probabilities = model(**batch).logits.softmax(dim=1)
        return probabilities[:, model.config.label2id["entailment"]].numpy()

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        folder = model_folder(REPO, REVISION, FILES, remedy=_REMEDY)
        model = AutoModelForSequenceClassification.from_pretrained(folder, local_files_only=True)
        return AutoTokenizer.from_pretrained(folder, local_files_only=True), model.eval()

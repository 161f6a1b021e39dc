"""The two calls that the workbook needs from OpenAI's protocol: chat and embeddings."""

import math
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from helpers.server.connection import Connection, ServerError, hide_key
from helpers.validation import whole_number

MAX_BATCH_TEXTS = 64
MAX_BATCH_CHARS = 100_000
_MAY_MEAN_TOO_LARGE = {400, 413, 422}  # servers differ in how they refuse a batch


class Client:
    """`model` on the server at `base_url`. The key, if one is needed, is in WORKBOOK_API_KEY."""

    def __init__(self, base_url: str | None, model: str | None, *, timeout: float = 120) -> None:
        if not (isinstance(timeout, int | float) and 0 < timeout < math.inf):
            raise ValueError(f"timeout must be a number of seconds above 0, not {timeout!r}")
        self._connection = Connection(base_url, timeout)
        if not isinstance(model, str) or not model.strip():
            raise ValueError("model is missing; give the name that the server knows it by")
        self.base_url = self._connection.base_url
        self.model = model
        self._batch_texts = MAX_BATCH_TEXTS

    def __repr__(self) -> str:
        return f"Client({self.base_url!r}, {self.model!r})"

    def chat(self, prompt: str, *, max_tokens: int | None = None) -> str:
        """The model's reply to `prompt`, at temperature 0. It warns if the reply was cut short."""
        if not isinstance(prompt, str):
            raise TypeError(f"prompt must be a string, not a {type(prompt).__name__}")
        messages = [{"role": "user", "content": prompt}]
        body = {"model": self.model, "messages": messages, "temperature": 0, "stream": False}
        if max_tokens is not None:
            body["max_tokens"] = whole_number(max_tokens, "max_tokens", minimum=1)
        text, finish_reason = self._read_chat(self._post_chat(body))
        cut_off = finish_reason in ("length", "content_filter")
        if not text.strip():
            why = f" (finish_reason: {finish_reason})" if cut_off else ""
            raise ServerError(f"{self.model} gave an empty reply{why}; try again, or another model")
        if cut_off:
            warnings.warn(
                f"The reply from {self.model} was cut off (finish_reason: {finish_reason}), "
                "so the answer or its citations may be incomplete.",
                stacklevel=2,
            )
        return hide_key(text)

    def embeddings(self, texts: Sequence[str]) -> np.ndarray:
        """One float32 row for each text, in order. Blank texts, which servers refuse, get zeros."""
        if isinstance(texts, str):
            raise TypeError("texts must be a list of strings; wrap a single text in a list")
        rows = [row for row, text in enumerate(texts) if text.strip()]
        # With only blanks to embed, one word is sent to learn the width.
        wanted = [texts[row] for row in rows] or ["blank"]
        parts = [part for batch in self._batches(wanted) for part in self._embed(batch)]
        if len({part.shape[1] for part in parts}) > 1:
            raise ServerError(f"{self.model} gave vectors of several widths; check the server")
        vectors = np.zeros((len(texts), parts[0].shape[1]), np.float32)
        vectors[rows] = np.concatenate(parts)[: len(rows)]
        return vectors

    def _post_chat(self, body: dict[str, Any]) -> Any:
        try:
            return self._connection.post("chat/completions", body)
        except ServerError as error:
            if error.status != 400 or "temperature" not in str(error):
                raise
        warnings.warn(f"{self.model} refuses temperature 0, so its replies may vary.", stacklevel=3)
        body = {name: value for name, value in body.items() if name != "temperature"}
        return self._connection.post("chat/completions", body)

    def _read_chat(self, reply: Any) -> tuple[str, Any]:
        try:
            choice = reply["choices"][0]
            content = choice["message"].get("content") or ""
            if isinstance(content, list):
                content = "".join(part.get("text", "") for part in content)
            if isinstance(content, str):
                return content, choice.get("finish_reason")
        except (LookupError, TypeError, AttributeError):
            pass
        raise ServerError(f"{self.base_url} sent no chat message; check that {self.model} can chat")

    def _batches(self, texts: list[str]) -> Iterator[list[str]]:
        batch: list[str] = []
        chars = 0
        for text in texts:
            if batch and (len(batch) >= self._batch_texts or chars + len(text) > MAX_BATCH_CHARS):
                yield batch
                batch, chars = [], 0
            batch.append(text)
            chars += len(text)
        yield batch

    def _embed(self, batch: list[str]) -> list[np.ndarray]:
        """Embed a batch, in halves if it is refused: no server publishes its limits."""
        body = {"model": self.model, "input": batch, "encoding_format": "float"}
        try:
            return [self._read_vectors(self._connection.post("embeddings", body), len(batch))]
        except ServerError as error:
            if error.status not in _MAY_MEAN_TOO_LARGE or len(batch) == 1:
                raise
        half = (len(batch) + 1) // 2
        parts = self._embed(batch[:half])
        self._batch_texts = min(self._batch_texts, half)
        return parts + [part for rest in self._batches(batch[half:]) for part in self._embed(rest)]

    def _read_vectors(self, reply: Any, count: int) -> np.ndarray:
        try:
            # Items may come in any order; each says which input it belongs to.
            items = sorted(reply["data"], key=lambda item: item["index"])
            vectors = np.array([item["embedding"] for item in items], np.float32)
            complete = [item["index"] for item in items] == list(range(count))
            if complete and vectors.ndim == 2 and vectors.size and np.isfinite(vectors).all():
                return vectors
        except (LookupError, TypeError, ValueError):
            pass
        raise ServerError(
            f"{self.base_url} did not send one numbered, finite vector for each of {count} texts; "
            f"check that {self.model} is an embedding model"
        )

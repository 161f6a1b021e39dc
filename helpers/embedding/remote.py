"""Embeddings from a server that speaks OpenAI's protocol."""

import numpy as np

from helpers.embedding.batching import Embedder
from helpers.server import Client


class RemoteEmbedder(Embedder):
    """Vectors as the server gives them. Nothing is known of the model, so it has no `min_score`."""

    def __init__(self, client: Client) -> None:
        self._client = client

    def __repr__(self) -> str:
        return f"<embedder server: {self._client.model} at {self._client.base_url}>"

    @property
    def fingerprint(self) -> str:
        return f"server {self._client.base_url} {self._client.model}"

    def encode(self, texts: list[str]) -> np.ndarray:
        return self._client.embeddings(texts)

"""Chat and embeddings from any OpenAI-compatible server, such as Ollama, llama.cpp or vLLM."""

from helpers.server.client import Client
from helpers.server.connection import KEY_VARIABLE, ServerError

__all__ = ["KEY_VARIABLE", "Client", "ServerError"]

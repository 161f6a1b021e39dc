"""Chat and embeddings from an OpenAI-compatible server: Ollama, llama.cpp, vLLM or a hosted one."""

from helpers.server.client import Client
from helpers.server.connection import KEY_VARIABLE, ServerError

__all__ = ["KEY_VARIABLE", "Client", "ServerError"]

"""Cut documents into overlapping chunks that remember where they came from."""

from helpers.chunking.documents import BOUNDARIES, chunk_documents

__all__ = ["BOUNDARIES", "chunk_documents"]

"""Milvus behind `search`: an embedded Milvus Lite by default, or a server."""

import hashlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import numpy as np

from helpers.resources import cache_dir
from helpers.retrieval.vectors import blocks
from helpers.scaling.base import ApproximateIndex, Hits, import_extra, unit_float32
from helpers.server.connection import is_loopback
from helpers.validation import whole_number

URI_VARIABLE = "WORKBOOK_MILVUS_URI"
TOKEN_VARIABLE = "WORKBOOK_MILVUS_TOKEN"
FORMAT_VERSION = 1
MAX_K = 16_384  # Milvus's own limit
_HITS_PER_REQUEST = 16_384
_TIMEOUT_SECONDS = 600
_CONNECT_SECONDS = 30


class MilvusIndex(ApproximateIndex):
    """`vectors` in a Milvus collection. Needs the `milvus` extra.

    `uri` is a server's address, or a path ending in `.db` for Milvus Lite. Without it and
    WORKBOOK_MILVUS_URI, Milvus Lite runs in the cache folder. `token` defaults to
    WORKBOOK_MILVUS_TOKEN.

    The collection is named after a hash of the vectors, so another corpus is never served, and
    a row's number is its key, so loading again sends only the batches that are not there yet.
    """

    def __init__(
        self,
        vectors: Any,
        *,
        uri: str | os.PathLike[str] | None = None,
        token: str | None = None,
        batch_size: int = 1000,
    ) -> None:
        batch_size = whole_number(batch_size, "batch_size", minimum=1)
        units = unit_float32(vectors, "vectors")
        super().__init__(units)
        digest = hashlib.blake2b(units.reshape(-1).data, digest_size=16).hexdigest()
        self.collection = f"workbook_v{FORMAT_VERSION}_{self._width}_{digest}"
        uri = uri or os.environ.get(URI_VARIABLE) or cache_dir() / "milvus" / f"{digest}.db"
        self._uri = _checked_uri(os.fspath(uri))
        self._token = (token or os.environ.get(TOKEN_VARIABLE, "")).strip()
        pymilvus = import_extra("pymilvus", "milvus")
        self._client = None
        if units.size:
            self._connect(pymilvus)
            self._load(units, batch_size)

    def drop(self) -> None:
        """Delete the collection, which otherwise stays for the next run."""
        if self._client is not None:
            self._call("drop_collection")

    def _connect(self, pymilvus: Any) -> None:
        if self._uri.endswith(".db"):
            import_extra("milvus_lite", "milvus")
            Path(self._uri).parent.mkdir(parents=True, exist_ok=True)
        elif not is_loopback(urlsplit(self._uri).hostname or ""):
            print(f"Your vectors are leaving this machine, for {self._uri}.", file=sys.stderr)
        self._client = self._guarded(
            pymilvus.MilvusClient, self._uri, token=self._token, timeout=_CONNECT_SECONDS
        )

    def _load(self, units: np.ndarray, batch_size: int) -> None:
        if self._call("has_collection") and not self._call("list_indexes"):
            self.drop()  # the last run was killed while creating it
        if not self._call("has_collection"):
            self._call(
                "create_collection",
                dimension=self._width,
                metric_type="IP",  # on unit rows this is the cosine, and zero rows are allowed
                consistency_level="Strong",  # a search sees every row written before it
            )
        self._call("load_collection")
        if self._rows_held(range(len(units))) == len(units):
            return
        for block in blocks(len(units), batch_size):
            rows = range(len(units))[block]
            if self._rows_held(rows) != len(rows):
                # Unlike insert, upsert replaces a row whose key is already there.
                self._call("upsert", [{"id": row, "vector": units[row].tolist()} for row in rows])
        self._call("flush")

    def _rows_held(self, rows: range) -> int:
        between = f"id >= {rows.start} and id < {rows.stop}"
        return self._call("query", filter=between, output_fields=["count(*)"])[0]["count(*)"]

    def _find(self, queries: np.ndarray, k: int) -> Iterator[Hits]:
        if k > MAX_K:
            raise ValueError(f"k ({k}) is above Milvus's limit of {MAX_K:,}; ask for fewer")
        for block in blocks(len(queries), min(_HITS_PER_REQUEST // k, 256)):
            for hits in self._call("search", queries[block].tolist(), limit=k):
                rows = np.array([hit["id"] for hit in hits], np.intp)
                yield rows, np.array([hit["distance"] for hit in hits])

    def _call(self, method: str, *args: Any, **options: Any) -> Any:
        call = getattr(self._client, method)
        return self._guarded(call, self.collection, *args, timeout=_TIMEOUT_SECONDS, **options)

    def _guarded(self, call: Any, *args: Any, **options: Any) -> Any:
        try:
            return call(*args, **options)
        except Exception as error:  # pymilvus passes on gRPC's errors beside its own
            problem = " ".join(str(error).split())
        # Raised out here so that it is not chained to an error that may quote the token.
        for secret in filter(None, (self._token, self._token.partition(":")[2])):
            problem = problem.replace(secret, "[token]")
        remedy = (
            "Only one process at a time can open it; if it is damaged, delete it"
            if self._uri.endswith(".db")
            else f"Check the address, and the token in {TOKEN_VARIABLE}"
        )
        raise RuntimeError(f"Milvus at {self._uri} failed: {problem}. {remedy}.")


def _checked_uri(uri: str) -> str:
    if "://" not in uri and uri.endswith(".db"):
        return str(Path(uri).expanduser())
    parts = urlsplit(uri)
    # The address is not quoted, in case it has a secret in it.
    if parts.scheme not in ("http", "https", "tcp") or not parts.hostname or uri.endswith(".db"):
        raise ValueError("uri must be an http, https or tcp address, or a path that ends in .db")
    if "@" in uri or parts.query:
        raise ValueError(f"uri must hold no password or ?; put the token in {TOKEN_VARIABLE}")
    return uri

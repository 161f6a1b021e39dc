"""An embedder for tests, which records its calls and whose vectors are known in advance."""

import zlib

import numpy as np


class Toy:
    def __init__(self, fingerprint="toy 1", width=8, dtype=np.float32):
        self.fingerprint, self.width, self.dtype = fingerprint, width, dtype
        self.calls = []

    def __call__(self, texts):
        self.calls.append(list(texts))
        return self.expected(texts)

    def expected(self, texts):
        seeds = [zlib.crc32(text.encode("utf-8", "surrogatepass")) / 7 for text in texts]
        return np.outer(seeds, np.arange(1, self.width + 1)).astype(self.dtype)

    @property
    def embedded(self):
        return [text for call in self.calls for text in call]


def numbered(count, prefix="text"):
    return [f"{prefix} {number}" for number in range(count)]

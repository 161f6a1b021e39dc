"""Term counts on disk, keyed by the texts, so that a second run tokenises nothing."""

import hashlib
import io
import unicodedata
import warnings
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

import numpy as np
import Stemmer

from helpers.files import write_atomically
from helpers.lexical.counting import TermCounts, count_terms
from helpers.resources import cache_dir

FORMAT = 1  # in the file's name, so that other versions' files are left alone
MIN_CHARS = 200_000  # less is counted about as fast as it is read back
FILES_KEPT = 8  # each edit of a corpus makes a new file


def cached_counts(texts: list[str]) -> TermCounts:
    """`count_terms(texts)`, read from the cache folder if it is there and saved if it is not."""
    if sum(map(len, texts)) < MIN_CHARS:
        return count_terms(texts)
    path = cache_dir() / "keywords" / f"v{FORMAT}-{_key(texts)}.npz"
    try:
        return _read(path)
    except (FileNotFoundError, NotADirectoryError):
        pass
    except Exception as error:  # a damaged archive fails in many ways, and all have one cure
        warnings.warn(
            f"the keyword index {path} could not be read ({type(error).__name__}); rebuilding it",
            stacklevel=2,
        )
    counts = count_terms(texts)
    try:
        _write(path, counts)
    except OSError as error:
        warnings.warn(f"the keyword index was not saved for next time: {error}", stacklevel=2)
    return counts


def _key(texts: list[str]) -> str:
    """Covers the texts and all that decides their terms, the tokenizer's own source included."""
    digest = hashlib.sha256(files("helpers.lexical").joinpath("tokens.py").read_bytes())
    digest.update(f"{Stemmer.version()} {unicodedata.unidata_version} {len(texts)}".encode())
    digest.update(np.array([len(text) for text in texts], dtype="<i8").tobytes())
    for text in texts:
        digest.update(text.encode("utf-8", "surrogatepass"))
    return digest.hexdigest()[:32]


def _read(path: Path) -> TermCounts:
    with path.open("rb") as file, np.load(file, allow_pickle=False) as saved:
        spellings = saved["vocabulary"].tobytes().decode("utf-8").split("\n")[:-1]
        vocabulary = dict(zip(spellings, range(len(spellings)), strict=True))
        terms, rows, counts = (saved[name].astype(np.intp) for name in ("terms", "rows", "counts"))
    with suppress(OSError):  # a read-only cache still serves
        path.touch()
    return TermCounts(vocabulary, terms, rows, counts)


def _write(path: Path, counts: TermCounts) -> None:
    spellings = "".join(f"{term}\n" for term in counts.vocabulary).encode("utf-8")
    archive = io.BytesIO()
    np.savez(
        archive,
        vocabulary=np.frombuffer(spellings, dtype=np.uint8),
        terms=_narrowed(counts.terms),
        rows=_narrowed(counts.rows),
        counts=_narrowed(counts.counts),
    )
    write_atomically(path, archive.getvalue())
    with suppress(OSError):  # another process may be tidying too
        others = set(path.parent.glob(f"v{FORMAT}-*.npz")) - {path}
        for old in sorted(others, key=lambda file: -file.stat().st_mtime)[FILES_KEPT - 1 :]:
            old.unlink()


def _narrowed(numbers: np.ndarray) -> np.ndarray:
    return numbers.astype(np.min_scalar_type(numbers.max(initial=0)))

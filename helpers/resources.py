"""Where the course's own files and the user's cache live."""

import os
from pathlib import Path

from platformdirs import user_cache_path

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the files inside the package; a checkout has them beside it.
_ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent

DATA_DIR = _ROOT / "data"
NOTEBOOKS_DIR = _ROOT / "notebooks"


def cache_dir() -> Path:
    """The folder for what can be computed again: `WORKBOOK_CACHE`, else the user's cache folder."""
    chosen = os.environ.get("WORKBOOK_CACHE")
    return Path(chosen).expanduser() if chosen else user_cache_path("rag-workbook", appauthor=False)

"""A clock for the shop's budgets that counts work: each line run in `search/` takes one tick."""

import sys
from pathlib import Path

# Chosen so that, at the tests' scale, a right index meets the budgets and slower designs miss.
SECONDS_A_LINE = 2e-6

_SEARCH = str(Path.cwd() / "search")
_lines = 0


def _count(frame, event, arg):
    global _lines
    if not frame.f_code.co_filename.startswith(_SEARCH):
        return None
    _lines += event == "line"
    return _count


def clock():
    sys.settrace(_count)
    return _lines * SECONDS_A_LINE

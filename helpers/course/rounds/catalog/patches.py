"""The stand-in for a coding assistant: a menu of requests, each with a diff prepared in advance.

A patch replaces whole definitions by name, so patches can be taken in any order.
"""

import difflib
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import count
from pathlib import Path

from helpers.course.rounds.catalog import shop
from helpers.course.rounds.catalog.source_edits import add_import, definitions, replace_definitions
from helpers.course.rounds.checks import Check, Limits
from helpers.course.rounds.plan import TEMPLATES
from helpers.course.rounds.state import Event, Kind, RoundState
from helpers.course.rounds.worker import LearnerError, WorkerStoppedError
from helpers.files import write_atomically, write_new

PREPARED = (
    "These diffs are prepared, not generated: no language model is involved. "
    "Some are right and some are subtly wrong, as an assistant's are."
)
TEST_PACKAGES = ("tests", "public_tests")


@dataclass(frozen=True)
class Patch:
    id: str
    request: str
    file: str
    right: bool
    review: str
    code: str
    imports: list[str] = field(default_factory=list)
    inside: str | None = None

    @cached_property
    def definitions(self) -> dict[str, str]:
        return definitions(self.code, self.inside)


@dataclass(frozen=True)
class Offer:
    """A patch, fitted to the learner's file as it is now."""

    patch: Patch
    before: bytes
    after: bytes
    edited: list[str]  # the learner's own definitions, which the patch would replace
    replaces: list[Patch]  # earlier patches to the same definitions

    @property
    def diff(self) -> str:
        before, after = (
            text.decode("utf-8-sig").splitlines() for text in (self.before, self.after)
        )
        names = f"a/{self.patch.file}", f"b/{self.patch.file}"
        return "\n".join(difflib.unified_diff(before, after, *names, lineterm=""))


@cache
def all_patches() -> list[Patch]:
    """The menu, in order."""
    return [
        Patch(**patch)
        for path in sorted((TEMPLATES / "patches").glob("*.toml"))
        for patch in tomllib.loads(path.read_text(encoding="utf-8"))["patch"]
    ]


def menu(state: RoundState) -> list[Patch]:
    if state.assistant != "patches":
        raise ValueError(
            f"this round's assistant is {state.assistant!r}; for patches, start a catalog round "
            "in another folder with --assistant patches"
        )
    return all_patches()


def offer(state: RoundState, patch: Patch) -> Offer:
    if not (state.folder / patch.file).is_file():
        raise ValueError(shop.missing_file_advice(patch.file))
    before = (state.folder / patch.file).read_bytes()
    try:
        source = before.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
        current = definitions(source, patch.inside)
    except (SyntaxError, ValueError) as error:
        raise ValueError(
            f"{patch.file} is not valid UTF-8 Python ({error}); mend it first"
        ) from error
    new = patch.definitions
    missing = [name for name in new if name not in current]
    if missing:
        raise ValueError(
            f"this diff rewrites {' and '.join(missing)}, which {patch.file} no longer has; "
            "make the change by hand, or pick another request"
        )
    starter = definitions(shop.starter_files()[patch.file], patch.inside)
    rivals = [
        p for p in all_patches() if p.file == patch.file and p.definitions.keys() & new.keys()
    ]
    edited = [
        name
        for name in new
        if current[name] not in (starter[name], *(p.definitions.get(name) for p in rivals))
    ]
    replaces = [p for p in rivals if p != patch and p.definitions.items() <= current.items()]

    source = replace_definitions(source, new, patch.inside)
    for statement in patch.imports:
        source = add_import(source, statement)
    after = source.replace("\n", "\r\n" if b"\r\n" in before else "\n").encode("utf-8")
    return Offer(patch, before, after, edited, replaces)


def try_offer(state: RoundState, offered: Offer, limits: Limits) -> Iterator[Check]:
    """Run the folder's tests, the learner's own included, on a copy that has the patch."""
    state.record(Event(Kind.TRIED, offered.patch.id))
    tests = {
        path.relative_to(state.folder).as_posix(): path.read_bytes()
        for package in TEST_PACKAGES
        for path in (state.folder / package).glob("*.py")
    }
    files = {**tests, **shop.learner_files(state.folder), offered.patch.file: offered.after}
    with shop.shop_worker(files, limits) as worker:
        try:
            worker.allow(limits.test_seconds)
            worker.call("import_service")
            names = [n for p in TEST_PACKAGES for n in worker.call("find_tests", package=p)]
        except LearnerError as error:
            yield Check("the tests can be loaded", False, str(error))
            return
        for name in names:
            worker.allow(limits.test_seconds)
            try:
                worker.call("run_test", name=name)
                yield Check(name, True)
            except LearnerError as error:
                yield Check(name, False, str(error))
                if isinstance(error, WorkerStoppedError):
                    return


def accept_offer(state: RoundState, offered: Offer, *, replace_edits: bool = False) -> Path:
    """Apply the patch, and return the path of a copy of the file as it was."""
    patch = offered.patch
    if not offered.diff:
        raise ValueError(f"{patch.file} already has this patch")
    if offered.edited and not replace_edits:
        raise ValueError(
            f"this diff would replace your own edits to {' and '.join(offered.edited)}, so nothing "
            "was changed; make the change by hand, or add --replace-edits (a backup is kept)"
        )
    paths = (_backups(state) / f"{number:03}-{Path(patch.file).name}" for number in count(1))
    backup = next(path for path in paths if write_new(path, offered.before))
    write_atomically((state.folder / patch.file).resolve(), offered.after)
    state.record(Event(Kind.ACCEPTED, patch.id))
    return backup


def reject(state: RoundState, patch: Patch) -> None:
    """Record the decision, unless the patch is in the file: rejecting would not take it out."""
    applied = False
    with suppress(ValueError):  # a file that the patch does not fit does not have it
        applied = not offer(state, patch).diff
    if applied:
        raise ValueError(
            f"{patch.file} already has this patch, and rejecting does not undo it; "
            f"edit the file, or copy an earlier one back from {_backups(state)}"
        )
    state.record(Event(Kind.REJECTED, patch.id))


def _backups(state: RoundState) -> Path:
    return state.folder / ".round" / "backups"

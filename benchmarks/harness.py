"""The three kinds of benchmark, each of which measures itself and gives lines of a table.

A topic is a module of this package with two generators. Each builds its inputs when it is
reached, at `scale` times the full size, so that one input is in memory at a time:

    def ratios(scale: float) -> Iterator[Comparison]: ...
    def growth(scale: float) -> Iterator[Growth | HardCase]: ...
"""

import operator
from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from statistics import median
from time import perf_counter
from typing import Any, ClassVar

from benchmarks.measure import Clock, interleaved_seconds, peak_mb
from benchmarks.processes import Process

Call = Callable[[], Any]

GROWTH_ALLOWANCE = 1.2  # for noise, and for caches that the smaller job fits
HARD_CASE_LIMIT = 5
SMALLEST_PEAK_MB = 4  # a smaller peak counts as this much: it is lost in the allocator's noise


class DisagreementError(Exception):
    """A peer's result differs from ours, so their times cannot be compared."""


def scaled(count: int, scale: float, minimum: int = 1) -> int:
    return max(round(count * scale), minimum)


@dataclass
class Peer:
    """Another way to do the work. `agrees(ours, theirs)` compares the two results.

    `target` is how many times faster the reference should be; without one the ratio is only shown.
    """

    name: str
    run: Call
    _: KW_ONLY
    target: float | None = None
    agrees: Callable[[Any, Any], Any] = operator.eq


@dataclass
class Comparison:
    """The reference beside its peers, on one input.

    `budget` is the most seconds that the reference may take. `before` runs, untimed, ahead of
    every call: to rebuild an index, say, so that each timed call is a first call.
    `extra_mb` says how far the reference's peak may lie above a peer's.
    """

    work: str
    ours: Call
    peers: Sequence[Peer]
    _: KW_ONLY
    budget: float | None = None
    extra_mb: Callable[[], float] | None = None
    before: Call | None = None

    RUNS: ClassVar = 7
    COLUMNS: ClassVar = (
        "Work", "Beside", "Our time", "Its time", "Our speed ÷ its (range)", "Target", "Result",
        "Peak MB, ours / its",
    )  # fmt: skip

    def measure(self, runs: int, clock: Clock = perf_counter) -> list[list[str]]:
        self._check_agreement()
        calls = [self.ours, *(peer.run for peer in self.peers)]
        our_peak, *peaks = _peaks(calls, self.before)
        ours, *others = interleaved_seconds(calls, runs, self.before, clock)
        lines = []
        for peer, theirs, peak in zip(self.peers, others, peaks, strict=True):
            speed = _ratios(theirs, ours)
            goals = {f"≥ {peer.target:.3g}×": median(speed) >= peer.target} if peer.target else {}
            if self.budget:
                goals[f"≤ {_duration([self.budget])}"] = median(ours) <= self.budget
            if self.extra_mb:
                goals[f"≤ {peak + self.extra_mb():,.0f} MB"] = our_peak <= peak + self.extra_mb()
            figures = [_duration(ours), _duration(theirs), _spread(speed)]
            memory = f"{our_peak:,.0f} / {peak:,.0f}"
            lines.append([self.work, peer.name, *figures, *_verdict(goals), memory])
        return lines

    def _check_agreement(self) -> None:
        """These first calls also warm up caches and compilers."""
        ours = self.ours()
        for peer in self.peers:
            if not peer.agrees(ours, peer.run()):
                raise DisagreementError(f"{self.work}: {peer.name} gives another result")


@dataclass
class Growth:
    """The same work at its usual size and at `factor` times that size.

    Neither time nor memory may grow faster than the job. `most_mb` also bounds the larger job's
    memory. `before` is as in `Comparison`.
    """

    work: str
    usual: Call
    larger: Call
    _: KW_ONLY
    factor: float = 10
    most_mb: float | None = None
    before: Call | None = None

    RUNS: ClassVar = 3
    COLUMNS: ClassVar = (
        "Growth", "Job", "Usual", "Larger", "Time ratio (range)", "Target", "Result",
        "Peak MB, usual / larger",
    )  # fmt: skip

    def measure(self, runs: int, clock: Clock = perf_counter) -> list[list[str]]:
        calls = [self.usual, self.larger]
        usual_peak, peak = _peaks(calls, self.before)
        usual, larger = interleaved_seconds(calls, runs, self.before, clock)
        growth, limit = _ratios(larger, usual), self.factor * GROWTH_ALLOWANCE
        goals = {f"≤ {limit:.3g}×": median(growth) <= limit}
        goals[f"memory ≤ {limit:.3g}×"] = not peak > limit * max(usual_peak, SMALLEST_PEAK_MB)
        if self.most_mb:
            goals[f"≤ {self.most_mb:g} MB"] = peak <= self.most_mb
        figures = [f"{self.factor:.3g}×", _duration(usual), _duration(larger), _spread(growth)]
        return [[self.work, *figures, *_verdict(goals), f"{usual_peak:,.0f} / {peak:,.0f}"]]


@dataclass
class HardCase:
    """An awkward input beside an ordinary one of the same size.

    Its time and memory may be `limit` times the ordinary one's; `None` only reports them.
    """

    work: str
    ordinary: Call
    hard: Call
    _: KW_ONLY
    limit: float | None = HARD_CASE_LIMIT
    before: Call | None = None

    RUNS: ClassVar = 3
    COLUMNS: ClassVar = (
        "Hard case", "Ordinary", "Hard", "Time ratio (range)", "Target", "Result",
        "Peak MB, ordinary / hard",
    )  # fmt: skip

    def measure(self, runs: int, clock: Clock = perf_counter) -> list[list[str]]:
        calls = [self.ordinary, self.hard]
        usual_peak, peak = _peaks(calls, self.before)
        ordinary, hard = interleaved_seconds(calls, runs, self.before, clock)
        slowdown = _ratios(hard, ordinary)
        goals = {}
        if self.limit:
            goals[f"time ≤ {self.limit:g}×"] = median(slowdown) <= self.limit
            allowed_mb = self.limit * max(usual_peak, SMALLEST_PEAK_MB)
            goals[f"memory ≤ {self.limit:g}×"] = peak <= allowed_mb
        figures = [_duration(ordinary), _duration(hard), _spread(slowdown)]
        return [[self.work, *figures, *_verdict(goals), f"{usual_peak:,.0f} / {peak:,.0f}"]]


def markdown_table(columns: Sequence[str], lines: Iterable[Sequence[str]]) -> str:
    table = [columns, ["---"] * len(columns), *lines]
    return "\n".join(f"| {' | '.join(line)} |" for line in table)


def _peaks(calls: Sequence[Call], before: Call | None) -> list[float]:
    peaks = []
    for call in calls:
        if before:
            before()
        peaks.append(call.peak_mb() if isinstance(call, Process) else peak_mb(call))
    return peaks


def _ratios(above: list[float], below: list[float]) -> list[float]:
    """One ratio a round, so that a slow spell of the machine falls on both sides."""
    return [a / b for a, b in zip(above, below, strict=True)]


def _verdict(goals: dict[str, bool]) -> list[str]:
    missed = [goal for goal, met in goals.items() if not met]
    if not goals:
        return ["none", "reported"]
    return [", ".join(goals), f"**missed** {', '.join(missed)}" if missed else "met"]


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _spread(ratios: list[float]) -> str:
    return f"{_figure(median(ratios))}× ({_figure(min(ratios))}–{_figure(max(ratios))})"


def _duration(seconds: list[float]) -> str:
    middle = median(seconds)
    return f"{_figure(middle)} s" if middle >= 1 else f"{_figure(middle * 1000)} ms"

import numpy as np
import pytest

from benchmarks import command, harness, measure
from benchmarks.harness import Comparison, DisagreementError, Growth, HardCase, Peer


class Clock:
    """A clock that moves only when one of its calls runs."""

    def __init__(self):
        self.now, self.log = 0.0, []

    def __call__(self):
        return self.now

    def call(self, seconds, result=None):
        def run():
            self.now += seconds
            self.log.append(seconds)
            return result

        return run


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(measure, "wait_until_idle", lambda: None)
    monkeypatch.setattr(measure.gc, "collect", lambda: None)
    return Clock()


def test_calls_take_turns_to_go_first_and_preparation_is_untimed(clock):
    calls = [clock.call(1), clock.call(2)]
    assert measure.interleaved_seconds(calls, 2, clock.call(9), clock) == [[1, 1], [2, 2]]
    assert clock.log == [9, 1, 9, 2, 9, 2, 9, 1]


def test_a_comparison_says_which_targets_are_missed(clock):
    peers = [Peer("slow", clock.call(8), target=4), Peer("quick", clock.call(3), target=2)]
    slow, quick = Comparison("work", clock.call(2), peers, budget=2).measure(3, clock)
    assert slow[:7] == ["work", "slow", "2 s", "8 s", "4× (4–4)", "≥ 4×, ≤ 2 s", "met"]
    assert quick[6] == "**missed** ≥ 2×"
    assert len(slow) == len(Comparison.COLUMNS)


def test_a_peer_that_disagrees_is_not_timed(clock):
    comparison = Comparison("work", clock.call(1, "a"), [Peer("peer", clock.call(2, "b"))])
    with pytest.raises(DisagreementError, match="work: peer"):
        comparison.measure(7, clock)
    assert clock.log == [1, 2]


@pytest.mark.parametrize(
    ("kind", "seconds", "result"),
    [
        (Growth, 10, "met"),
        (Growth, 13, "**missed** ≤ 12×"),
        (HardCase, 5, "met"),
        (HardCase, 6, "**missed** time ≤ 5×"),
    ],
)
def test_growth_and_hard_cases_are_held_to_their_limits(clock, kind, seconds, result):
    [line] = kind("work", clock.call(1), clock.call(seconds)).measure(1, clock)
    assert dict(zip(kind.COLUMNS, line, strict=True))["Result"] == result


@pytest.mark.parametrize(
    ("peaks", "growth", "comparison"),
    [
        ([150, 100], "met", "met"),
        ([151, 100], "met", "**missed** ≤ 150 MB"),
        ([10, 121], "**missed** memory ≤ 12×", "met"),
        ([0, 40], "met", "met"),
    ],
)
def test_memory_is_held_to_its_limits(clock, monkeypatch, peaks, growth, comparison):
    monkeypatch.setattr(harness, "_peaks", lambda calls, before: peaks)
    call = clock.call(1)
    [grown] = Growth("work", call, call).measure(1, clock)
    [compared] = Comparison("work", call, [Peer("its", call)], extra_mb=lambda: 50).measure(
        1, clock
    )
    assert (grown[-2], compared[-2]) == (growth, comparison)


@pytest.mark.parametrize("native", {False, measure.sees_native_memory()})
def test_the_peak_counts_memory_that_the_call_has_freed(monkeypatch, native):
    monkeypatch.setattr(measure, "sees_native_memory", lambda: native)
    assert measure.peak_mb(lambda: np.ones(5_000_000).sum()) == pytest.approx(40, abs=5)
    assert measure.peak_mb(lambda: None) < 5


@pytest.mark.parametrize("arguments", [["harness"], ["--scale", "0"], ["--runs", "0"]])
def test_bad_arguments_are_refused(arguments):
    with pytest.raises(SystemExit, match="2"):
        command.parse(arguments)


@pytest.mark.full
@pytest.mark.parametrize("kind", [[], ["--growth"]])
def test_the_command_prints_a_table(capsys, kind):
    assert command.main(["retrieval", "--scale", "0.002", "--runs", "1", *kind]) == 0
    assert "| `VectorIndex.search`: 1,000 queries" in capsys.readouterr().out

"""Run one stage of the `catalog` round against the learner's two files."""

import ast
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from helpers.catalog import workloads
from helpers.course.rounds.catalog import mistakes, shop
from helpers.course.rounds.catalog.cases import (
    Build,
    Call,
    Script,
    hidden_tests,
    huge_order_test,
    recommend,
    search,
)
from helpers.course.rounds.checks import Check, Judge, Limits
from helpers.course.rounds.state import RoundState
from helpers.course.rounds.worker import LearnerError, Worker, WorkerStoppedError

_BUDGETS: dict[str, Callable[..., workloads.Workload]] = {
    "recommend": workloads.recommend_workload,
    "search": workloads.search_workload,
    "best-seller": workloads.best_seller_workload,
}
_OPTIONS = {"search": ("category", "min_price", "max_price", "top_k"), "recommend": ("top_k",)}
_LOAD_SECONDS = 120


@contextmanager
def judge(state: RoundState, limits: Limits) -> Iterator[Judge]:
    yield lambda stage: _judge_stage(state, stage.id, limits)


def _judge_stage(state: RoundState, stage: str, limits: Limits) -> Iterator[Check]:
    """The stage's checks, one by one. They end early if the code cannot load, hangs or crashes."""
    files = shop.learner_files(state.folder)
    if stage == "results":
        yield _read_only_check(state)
    syntax = _syntax_problem(files)
    if syntax:
        yield Check("the two files can be read as Python 3.9", False, syntax)
        return
    seed = state.seed + 1  # the public tests use 0
    with shop.shop_worker(files, limits) as worker:
        run = _Run(worker, limits)
        try:
            run.begin("the service can be imported")
            worker.call("import_service")
            if stage == "results":
                for name, script in hidden_tests(seed).items():
                    yield run.play(name, script)
            else:
                yield from run.budget(_BUDGETS[stage](seed, scale=limits.scale))
            if stage == "best-seller":
                yield run.huge_order(seed)
        except LearnerError as error:
            yield Check(run.test, False, f"{run.step}\n{error}".strip())


def _read_only_check(state: RoundState) -> Check:
    edited = shop.edited_read_only_files(state)
    message = (
        f"Changed or missing: {', '.join(edited)}.\nOnly {' and '.join(shop.EDITABLE)} are yours "
        "to edit; your own tests go in new files.\nMove the changed files away, then run "
        "`workbook round start catalog DIR` to get the originals back. The clock runs on."
    )
    return Check("the read-only files are unchanged", not edited, message if edited else "")


def _syntax_problem(files: dict[str, bytes]) -> str | None:
    for name in shop.EDITABLE:
        if name not in files:
            return shop.missing_file_advice(name)
        try:
            ast.parse(files[name], feature_version=(3, 9))
        except SyntaxError as error:
            line = (error.text or "").strip()
            return f"SyntaxError: {error.msg}\n{name}, line {error.lineno or 1}: {line}"
        except (ValueError, RecursionError, MemoryError) as error:
            return f"{name} cannot be read as Python ({error}). Save it as UTF-8 text."
    return None


class _Run:
    """Drives the worker, and remembers which test and which call it was at."""

    def __init__(self, worker: Worker, limits: Limits) -> None:
        self.worker, self.limits = worker, limits
        self.test = self.step = ""
        self.held: dict[str, Build] = {}

    def begin(self, test: str) -> None:
        self.test, self.step = test, ""
        self.worker.allow(self.limits.test_seconds)

    def play(self, test: str, script: Script) -> Check:
        self.begin(test)
        try:
            for at, step in enumerate(script):
                if isinstance(step, Build):
                    self._build(step)
                    continue
                self.step = str(step)
                got = self.worker.call("call", **vars(step))
                if failure := self._compare(step, got, script[:at]):
                    return failure
        except WorkerStoppedError:
            raise
        except LearnerError as error:
            return Check(test, False, f"{self.step}\n{error}")
        return Check(test, True)

    def budget(self, work: workloads.Workload) -> Iterator[Check]:
        test = f"{len(work.calls):,} calls in under {work.budget:g} s"
        seconds, results = self._time(test, work)
        if work.budget <= seconds < 2 * work.budget and len(results) * 10 >= len(work.calls):
            # Even CPU time wavers on a busy machine, so a near miss runs again from a new service.
            seconds, results = self._time(test, work)
        if seconds >= work.budget:
            spent = f"{seconds:.2f} s of CPU time went on {len(results):,} of the calls."
            yield Check(test, False, spent)
            return
        yield Check(test, True, f"{seconds:.3f} s of CPU time; the budget is {work.budget:g} s")

        self.test = "right results at full size"
        make = search if work.method == "search" else recommend
        calls = (
            make(first, **dict(zip(_OPTIONS[work.method], others, strict=True)))
            for first, *others in work.calls
        )
        yield next(filter(None, map(self._compare, calls, results)), Check(self.test, True))
        if work.method == "search":
            yield self.play("filters at full size, not timed", _filtered_searches(work))

    def _time(self, test: str, work: workloads.Workload) -> tuple[float, list[Any]]:
        self.begin(test)
        self._build(Build(work.products, work.orders))
        self.step = f"the timed calls of {work.method}"
        self.worker.allow(self.limits.test_seconds)
        timed = self.worker.call(
            "timed",
            service="first",
            method=work.method,
            calls=work.calls,
            budget=work.budget,
            clock_file=self.limits.clock_file and str(self.limits.clock_file),
        )
        return timed["seconds"], timed["results"]

    def huge_order(self, seed: int) -> Check:
        items = round(50_000 * self.limits.scale)
        try:
            return self.play(f"one order of {items:,} items", huge_order_test(seed, items))
        except WorkerStoppedError as error:
            # The same rebuild has just coped with more data in small orders.
            mistake = mistakes.ALL_PAIRS if self.step.startswith("rebuild") else None
            return Check(self.test, False, f"{self.step}\n{error}", mistake)

    def _build(self, step: Build) -> None:
        self.step = f"rebuild with {len(step.products):,} products and {len(step.orders):,} orders"
        if step.how != "refuse":
            self.held[step.service] = step
        with self.worker.aside(_LOAD_SECONDS):
            self.worker.call(
                "load",
                products=mistakes.plain(list(step.products)),
                orders=[[order.id, order.product_ids] for order in step.orders],
            )
        self.worker.call("build", service=step.service, how=step.how)

    def _compare(self, call: Call, got: list[Any], earlier: Script | None = None) -> Check | None:
        data = self.held[call.service]
        expected = mistakes.plain(call.on(data.reference))
        if got == expected:
            return None
        lines = [
            str(call),
            f"expected {_brief(call, expected)}",
            f"got      {_brief(call, got)}",
            *_evidence(call, data, expected, got),
        ]
        # Predicting a mistake takes several scans, which only small data makes quick.
        small = len(data.products) <= 1000
        mistake = mistakes.recognise(call, got, data, earlier or []) if small else None
        return Check(self.test, False, "\n".join(lines), mistake)


def _filtered_searches(work: workloads.Workload) -> Script:
    """Filters that leave matches far down a token's list, where a capped index loses them."""
    dearest = sorted(work.products, key=lambda product: -product.price)[:10]
    script: Script = []
    for product, (query, *_) in zip(dearest, work.calls, strict=False):
        script.append(search(product.name.split()[0], min_price=product.price))
        script.append(search(query, category=product.category))
    return script


def _brief(call: Call, rows: list[Any]) -> str:
    shown = [repr(row[0] if call.method == "search" else tuple(row)) for row in rows[:12]]
    return f"[{', '.join(shown)}{f', … {len(rows)} in all' if len(rows) > 12 else ''}]"


def _evidence(call: Call, data: Build, expected: list[Any], got: list[Any]) -> list[str]:
    """The few records that a reader needs in order to see the difference."""
    if call.method == "recommend":
        product_id = call.arguments["product_id"]
        baskets = [order.product_ids for order in data.orders if product_id in order.product_ids]
        few = 0 < sum(map(len, baskets)) <= 30
        return [f"its orders: {baskets}"] if few else []
    differing = [row for row in got if row not in expected]
    differing += [row for row in expected if row not in got]
    return [f"Product{tuple(row)!r}" for row in (differing or expected)[:3]]

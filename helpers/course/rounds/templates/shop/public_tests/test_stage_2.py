"""The three budgets, at full size. Run: python -m unittest public_tests.test_stage_2

They count this process's CPU time, so other programs cost you little. `rebuild` is not timed.
"""

import gc
import time
import unittest

from public_tests import workloads
from search.search_service import SearchService


class BudgetTest(unittest.TestCase):
    def assert_within_budget(self, work: workloads.Workload) -> None:
        method = getattr(SearchService(work.products, work.orders), work.method)
        gc.collect()  # so that no timed call pays for rebuild's garbage
        started = time.process_time()
        for done, arguments in enumerate(work.calls, start=1):
            method(*arguments)
            spent = time.process_time() - started
            if spent >= work.budget:
                self.fail(
                    f"{spent:.2f} s for {done} of {len(work.calls)} calls; "
                    f"the budget for all of them is {work.budget} s"
                )

    def test_1_recommend(self) -> None:
        self.assert_within_budget(workloads.recommend_workload())

    def test_2_search(self) -> None:
        self.assert_within_budget(workloads.search_workload())

    def test_3_best_seller(self) -> None:
        self.assert_within_budget(workloads.best_seller_workload())

"""Use the installed package across the worker processes of a local Dask cluster.

pip install . distributed && python -m unittest discover tests
"""

from __future__ import annotations

import os
import unittest
from typing import Any, Callable

import tally
from distributed import Client, Future, LocalCluster


def count(text: str) -> tally.Tally:
    counts = tally.Tally()
    counts.add(text)
    return counts


class Cluster(unittest.TestCase):
    client: Client
    workers: list[str]

    @classmethod
    def setUpClass(cls) -> None:
        cluster = LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            processes=True,
            host="127.0.0.1",
            dashboard_address=None,
            # Even with no dashboard the scheduler serves HTTP, by default on a fixed port.
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        )
        cls.addClassCleanup(cluster.close)
        cls.client = Client(cluster)
        cls.addClassCleanup(cls.client.close)
        cls.workers = sorted(cls.client.nthreads())

    def on(self, worker: int, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        """Call a function on one worker. An argument that is a future stands for its result."""
        return self.client.submit(function, *arguments, workers=[self.workers[worker]], pure=False)

    def through_workers(self, value: Any) -> Any:
        """Send a value to one worker, from there to the other, and back."""
        first = self.on(0, lambda it: it, value)
        return self.on(1, lambda it: it, first).result()

    def test_the_workers_are_other_processes(self) -> None:
        workers = {self.on(worker, os.getpid).result() for worker in (0, 1)}
        self.assertEqual(len(workers - {os.getpid()}), 2)

    def test_a_function_is_a_task(self) -> None:
        futures = self.client.map(tally.words, ["To be", "or NOT"])
        self.assertEqual(self.client.gather(futures), [["to", "be"], ["or", "not"]])

    def test_a_class_and_its_methods_are_tasks(self) -> None:
        made = self.on(0, tally.Tally, {"be": 2, "or": 1})
        self.assertEqual(self.on(1, tally.Tally.most_common, made).result(), "be")
        self.assertEqual(self.on(1, count("a b b").most_common).result(), "b")

    def test_an_instance_keeps_its_class_and_value(self) -> None:
        counts = self.through_workers(count("To be, or not to be"))
        self.assertIs(type(counts), tally.Tally)
        self.assertEqual((len(counts), counts["be"], counts["or"]), (4, 2, 1))

    def test_an_instance_comes_from_a_worker(self) -> None:
        counts = self.on(0, count, "a b b").result()
        counts.add("b")
        self.assertEqual(counts["b"], 3)

    def test_an_error_reaches_the_client(self) -> None:
        with self.assertRaisesRegex(ValueError, "^no word has been counted$"):
            self.on(0, tally.Tally.most_common, tally.Tally()).result()

    def test_an_error_fails_the_tasks_that_depend_on_it(self) -> None:
        failed = self.on(0, tally.words, 7)
        with self.assertRaisesRegex(TypeError, "'text'"):
            self.on(1, len, failed).result()

    def test_an_instance_of_a_subclass_keeps_both_values(self) -> None:
        counts = self.through_workers(tally.LimitedTally(3, {"be": 2}))
        self.assertIs(type(counts), tally.LimitedTally)
        self.assertEqual((counts.limit, counts["be"]), (3, 2))

    def test_an_error_keeps_its_class_and_fields(self) -> None:
        with self.assertRaisesRegex(tally.TooManyWords, "^the text has 3 words") as caught:
            self.on(0, tally.LimitedTally(2).add, "a b c").result()
        error = self.through_workers([caught.exception])[0]
        self.assertEqual((type(error), error.count, error.limit), (tally.TooManyWords, 3, 2))

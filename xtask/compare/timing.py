"""Timing a tool, on all the rows or on the first few."""

import gc
import statistics
import time
from collections.abc import Callable, Mapping
from typing import NamedTuple, TypeVar

from .arrays import Floats

T = TypeVar("T")
Explain = Callable[[Floats], Floats]

MOST_REPEATS = 9


class Timed(NamedTuple):
    # For all the rows, even if fewer were timed.
    seconds: float
    # Of the rows that were timed.
    answers: Floats


class Stopwatch:
    def __init__(self, quick: bool, cpu_time: bool) -> None:
        self.cpu_time = cpu_time
        self.clock = time.process_time if cpu_time else time.perf_counter
        # No new repeat, and no longer prefix, starts after this many seconds.
        self.patience = 0.05 if quick else 2.0
        self.least_rounds = 1 if quick else 3

    def once(self, work: Callable[[], T]) -> tuple[float, T]:
        gc.collect()
        start = self.clock()
        answer = work()
        return self.clock() - start, answer

    def median(self, work: Callable[[], T]) -> tuple[float, T]:
        """Short work is repeated."""
        seconds, answer = self.once(work)
        times = [seconds]
        while len(times) < MOST_REPEATS and sum(times) < self.patience:
            times.append(self.once(work)[0])
        return statistics.median(times), answer

    def in_turn(
        self, works: Mapping[str, Callable[[], T]], warm: bool = False
    ) -> dict[str, tuple[float, T]]:
        """Median times and answers. The works alternate, so a slow spell of the machine hits all.

        A first run may compile or import something, so it is outvoted by two more. If every tool
        is `warm` from an earlier run, long work is timed only once.
        """
        least_rounds = 1 if warm else self.least_rounds
        times: dict[str, list[float]] = {name: [] for name in works}
        answers: dict[str, T] = {}
        for rounds in range(1, 3 * MOST_REPEATS + 1):
            for name, work in works.items():
                seconds, answers[name] = self.once(work)
                times[name].append(seconds)
            spent = sum(map(sum, times.values()))
            if rounds >= least_rounds and spent > len(works) * self.patience:
                break
        return {name: (statistics.median(times[name]), answers[name]) for name in works}

    def whole(self, fit: Callable[[], Explain], rows: Floats) -> Timed:
        """Set-up and all the rows."""
        return Timed(*self.median(lambda: fit()(rows)))

    def by_prefix(self, fit: Callable[[], Explain], rows: Floats) -> Timed:
        """For a tool whose cost is the same for each row. Set-up counts once, with the first row,
        which may finish it. The other rows cost what those of the longest prefix did."""

        def start() -> Explain:
            explain = fit()
            explain(rows[:1])
            return explain

        first, explain = self.median(start)
        count = 1
        while True:
            seconds, answers = self.once(lambda: explain(rows[:count]))  # noqa: B023
            if count == len(rows) or seconds > self.patience / 2:
                return Timed(first + seconds / count * (len(rows) - 1), answers)
            count = min(4 * count, len(rows))

    def each(self, explain: Explain, rows: Floats) -> tuple[float, list[Floats]]:
        """The median time of a call for one row, after a first call that does not count."""
        explain(rows[-1:])
        times: list[float] = []
        answers = []
        while len(times) < len(rows) and (not times or sum(times) < self.patience):
            row = rows[len(times) : len(times) + 1]
            start = self.clock()
            answers.append(explain(row))
            times.append(self.clock() - start)
        return statistics.median(times), answers

"""Showing how far a run has come."""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import final

# A run that ends sooner shows nothing.
QUIET_SECONDS = 2.0
SECONDS_BETWEEN_LINES = 0.5


@dataclass(frozen=True)
class Progress:
    """The work done so far in one call of `explain`."""

    rows_explained: int
    rows: int
    model_rows: int


Listener = bool | Callable[[Progress], object]


@final
class Meter:
    """Adds up the runs of one call, and tells a listener or the standard error stream."""

    def __init__(self, rows: int, listener: Listener) -> None:
        self._listener = listener
        self._earlier = self._now = Progress(0, rows, 0)
        self._start = time.monotonic()
        self._next_line = self._start + QUIET_SECONDS
        # How long it took to explain the rows that are done.
        self._seconds_spent = 0.0
        self._widest = 0
        self._has_shown = False
        # Whether the listener has raised an exception, which is how it stops a run.
        self.has_failed = False

    def __enter__(self) -> "Meter":
        return self

    def __exit__(self, *_: object) -> None:
        if self._has_shown:
            self._show("\n")

    def start_again(self) -> None:
        """Forgets the rows that were done, but not the model rows that were spent."""
        self._now = Progress(0, self._now.rows, self._now.model_rows)

    def next_run(self) -> Callable[[int, int], None]:
        """What a run reports to. Its counts start from 0."""
        self._earlier = self._now
        return self._report

    def _report(self, rows_explained: int, model_rows: int) -> None:
        earlier = self._earlier
        if earlier.rows_explained + rows_explained > self._now.rows_explained:
            self._seconds_spent = time.monotonic() - self._start
        # Rows are explained again while a bad one is sought.
        done = min(earlier.rows_explained + rows_explained, earlier.rows)
        self._now = Progress(done, earlier.rows, earlier.model_rows + model_rows)
        if callable(self._listener):
            self.has_failed = True
            self._listener(self._now)
            self.has_failed = False
        elif self._listener and time.monotonic() >= self._next_line:
            self._next_line = time.monotonic() + SECONDS_BETWEEN_LINES
            self._has_shown = True
            self._show("")

    def _show(self, end: str) -> None:
        now = self._now
        line = f"explained {now.rows_explained:,} of {now.rows:,}; {now.model_rows:,} model rows"
        if 0 < now.rows_explained < now.rows:
            whole = self._seconds_spent * now.rows / now.rows_explained
            line += f"; about {_duration(whole - (time.monotonic() - self._start))} left"
        # A shorter line must cover the one before it.
        self._widest = max(self._widest, len(line))
        print(f"\r{line:{self._widest}}", end=end, file=sys.stderr, flush=True)


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 90 * 60 else f"{seconds / 3600:.1f} h"

"""Progress on standard error: one line that a terminal rewrites, or a line now and then."""

import sys
import time
from datetime import timedelta

TERMINAL_PERIOD = 0.2  # seconds
LOG_PERIOD = 10  # seconds


def say(message: str) -> None:
    print(f"svmcv-colmap: {message}", file=sys.stderr, flush=True)


class Progress:
    def __init__(self, verb: str, total: int) -> None:
        self._verb, self._total, self._done = verb, total, 0
        self._is_terminal = sys.stderr.isatty()
        self._start = self._shown = time.monotonic()
        self._show()

    def close(self) -> None:
        self._show()
        if self._is_terminal:
            print(file=sys.stderr)

    def advance(self, pairs: int) -> None:
        self._done += pairs
        period = TERMINAL_PERIOD if self._is_terminal else LOG_PERIOD
        if time.monotonic() - self._shown >= period:
            self._show()

    def _show(self) -> None:
        self._shown = time.monotonic()
        elapsed = self._shown - self._start
        line = f"{self._verb} {self._done:,} of {self._total:,} pairs"
        if self._done:
            line += f" in {timedelta(seconds=round(elapsed))}"
        if 0 < self._done < self._total:
            left = elapsed * (self._total - self._done) / self._done
            line += f", {timedelta(seconds=round(left))} left"
        if self._is_terminal:
            print(f"\r{line:<79}", end="", file=sys.stderr, flush=True)
        else:
            say(line)

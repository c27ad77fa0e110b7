"""Progress on standard error: one line that a terminal rewrites, or a line now and then."""

import sys
import time
from datetime import timedelta

TERMINAL_PERIOD = 0.2  # seconds
LOG_PERIOD = 10  # seconds


def say(message: str) -> None:
    print(f"svmcv-colmap: {message}", file=sys.stderr, flush=True)


class Progress:
    """Counts work whose total may grow. It says nothing until there is some."""

    def __init__(self, verb: str, noun: str, total: int = 0) -> None:
        self._verb, self._noun, self._total, self._done = verb, noun, 0, 0
        self._is_terminal = sys.stderr.isatty()
        self._start = self._shown = time.monotonic()
        self._is_total_known = total > 0
        self.expect(total)

    def close(self) -> None:
        self._show()
        if self._is_terminal and self._total:
            print(file=sys.stderr)

    def expect(self, count: int) -> None:
        self._total += count
        if self._total == count:
            self._show()

    def advance(self, count: int) -> None:
        self._done += count
        period = TERMINAL_PERIOD if self._is_terminal else LOG_PERIOD
        if time.monotonic() - self._shown >= period:
            self._show()

    def _show(self) -> None:
        if not self._total:
            return
        self._shown = time.monotonic()
        elapsed = self._shown - self._start
        line = f"{self._verb} {self._done:,} of {self._total:,} {self._noun}"
        if self._done:
            line += f" in {timedelta(seconds=round(elapsed))}"
        if self._is_total_known and 0 < self._done < self._total:
            left = elapsed * (self._total - self._done) / self._done
            line += f", {timedelta(seconds=round(left))} left"
        if self._is_terminal:
            print(f"\r{line:<79}", end="", file=sys.stderr, flush=True)
        else:
            say(line)

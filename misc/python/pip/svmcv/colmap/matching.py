"""Feeds the pairs to the workers in bounded memory, and writes what comes back."""

import time
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from typing import TypeVar

from .database import Images
from .errors import InputError
from .features import PreparedImage, prepare
from .pair_tables import Pair, PairTables
from .pairs import Selection
from .progress import Progress
from .two_view import Matches, TwoViewGeometry, match_pair
from .workers import Pending, Workers

# Images that stay prepared while their partners pass by. Each partner is read once per block.
BLOCK_SIZE = 64
# Tasks sent ahead for each thread, so that none idles behind a slow pair.
TASKS_AHEAD = 4
# Seconds of work that a kill may leave to be done again.
COMMIT_PERIOD = 1

Task = tuple[list[Pair], Pending[list[TwoViewGeometry]]]
T = TypeVar("T")


class Job:
    """The pairs of a selection that have features, and are not done."""

    def __init__(self, images: Images, tables: PairTables, selection: Selection) -> None:
        self._images, self._tables, self._selection = images, tables, selection
        self._usable = {key for key, image in images.by_id.items() if image.features}
        self.selected = self.pending = 0
        for image in self._usable:
            partners = self._partners(image)
            self.selected += len(partners)
            self.pending += len(partners - tables.read_done(image))

    def run(self, workers: Workers, progress: Progress) -> None:
        under_way: deque[Task] = deque()
        results: list[tuple[Pair, TwoViewGeometry]] = []
        tasks = self._submit(workers)
        committed = time.monotonic()
        limit = TASKS_AHEAD * max(workers.count_threads(), 1)
        try:
            while True:
                while len(under_way) < limit and (task := next(tasks, None)):
                    under_way.append(task)
                if not under_way:
                    break
                pairs, future = under_way.popleft()
                results += zip(pairs, future.result(), strict=True)
                progress.advance(len(pairs))
                if time.monotonic() - committed >= COMMIT_PERIOD:
                    self._tables.write(results)
                    results, committed = [], time.monotonic()
                    limit = TASKS_AHEAD * max(workers.count_threads(), 1)  # a cluster may grow
        finally:
            self._tables.write(results)

    def _partners(self, image: int) -> set[int]:
        return {other for other in self._selection(image) if other > image} & self._usable

    def _read_putative(self, pair: Pair) -> Matches | None:
        matches = self._tables.read_putative(pair)
        a, b = (self._images.by_id[image] for image in pair)
        if matches is not None and (matches >= (a.features, b.features)).any():
            raise InputError(
                f"the imported matches of {a.name!r} and {b.name!r} name keypoints that they lack"
            )
        return matches

    def _submit(self, workers: Workers) -> Iterator[Task]:
        def load(image: int) -> Pending[PreparedImage]:
            return workers.submit(prepare, self._images.read_features(image))

        for block in _chunks(sorted(self._usable), BLOCK_SIZE):
            firsts_of = defaultdict(list)
            for first in block:
                for second in self._partners(first) - self._tables.read_done(first):
                    firsts_of[second].append(first)
            held: dict[int, Pending[PreparedImage]] = {}
            for second, firsts in sorted(firsts_of.items()):
                held.update((first, load(first)) for first in firsts if first not in held)
                partner = load(second)
                if second <= block[-1]:
                    held[second] = partner
                for chunk in _chunks(firsts, workers.task_size):
                    pairs = [(first, second) for first in chunk]
                    putative = [self._read_putative(pair) for pair in pairs]
                    images = (held[first] for first in chunk)
                    yield pairs, workers.submit(_match_pairs, putative, partner, *images)


def _match_pairs(
    putative: list[Matches | None], second: PreparedImage, *firsts: PreparedImage
) -> list[TwoViewGeometry]:
    return [match_pair(first, second, given) for first, given in zip(firsts, putative, strict=True)]


def _chunks(items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))

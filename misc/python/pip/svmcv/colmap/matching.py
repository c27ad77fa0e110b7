"""Feeds the pairs to the workers in bounded memory, and writes what comes back."""

import time
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import TypeVar

from .database import Images
from .features import PreparedImage, prepare
from .pair_tables import PairTables
from .pairs import Pair, Selection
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
    """Matches or verifies the pairs that it is given, unless they are done or lack the data."""

    def __init__(self, images: Images, tables: PairTables, workers: Workers) -> None:
        self._images, self._tables, self._workers = images, tables, workers
        self._usable = {key for key, image in images.by_id.items() if image.is_usable}
        self.described = {key for key in self._usable if images.by_id[key].has_descriptors}

        # Successive selections return to the same images.
        @lru_cache(2 * BLOCK_SIZE)
        def load(image: int) -> Pending[PreparedImage]:
            return workers.submit(prepare, images.read_features(image))

        self._load = load

    def count(self, selection: Selection) -> tuple[int, int]:
        """Returns how many of the pairs are done, and how many are to do."""
        counts = [[*map(len, self._partners(image, selection))] for image in self._usable]
        return sum(done for done, _ in counts), sum(pending for _, pending in counts)

    def run(self, selection: Selection, progress: Progress) -> None:
        workers = self._workers
        under_way: deque[Task] = deque()
        results: list[tuple[Pair, TwoViewGeometry]] = []
        tasks = self._submit(selection)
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

    def _partners(self, image: int, selection: Selection) -> tuple[set[int], set[int]]:
        """Returns the higher ids whose pair with the image is done, and those that are to do."""
        partners = {other for other in selection(image) if other > image} & self._usable
        done = partners and partners & self._tables.read_done(image)
        described = self.described if image in self.described else set()
        imported = self._tables.imported
        pending = {key for key in partners - done if key in described or (image, key) in imported}
        return done, pending

    def _submit(self, selection: Selection) -> Iterator[Task]:
        workers = self._workers
        for block in _chunks(sorted(self._usable), BLOCK_SIZE):
            firsts_of = defaultdict(list)
            for first in block:
                for second in self._partners(first, selection)[1]:
                    firsts_of[second].append(first)
            held: dict[int, Pending[PreparedImage]] = {}
            for second, firsts in sorted(firsts_of.items()):
                held.update((first, self._load(first)) for first in firsts if first not in held)
                partner = self._load(second)
                for chunk in _chunks(firsts, workers.task_size):
                    pairs = [(first, second) for first in chunk]
                    putative = [self._tables.read_putative(pair) for pair in pairs]
                    images = (held[first] for first in chunk)
                    yield pairs, workers.submit(_match_pairs, putative, partner, *images)


def _match_pairs(
    putative: list[Matches | None], second: PreparedImage, *firsts: PreparedImage
) -> list[TwoViewGeometry]:
    return [match_pair(first, second, given) for first, given in zip(firsts, putative, strict=True)]


def _chunks(items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))

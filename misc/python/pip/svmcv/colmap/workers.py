"""Where the work runs: on this machine's threads, or on a Dask cluster."""

from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol, TypeVar

import svmcv

from .errors import InputError
from .progress import say

CONNECT_TIMEOUT = 10  # seconds
# Pairs in a task. Few let Ctrl-C act at once, and a second's worth hides a cluster's round trips.
LOCAL_TASK_SIZE = 8
CLUSTER_TASK_SIZE = 64

T_co = TypeVar("T_co", covariant=True)


class Pending(Protocol[T_co]):
    """A future of either kind."""

    def result(self) -> T_co: ...


@dataclass(frozen=True)
class Workers:
    # submit(function, *arguments). As in Dask, an argument that is a future stands for its result.
    submit: Callable[..., Pending[Any]]
    count_threads: Callable[[], int]
    task_size: int


@contextmanager
def local_workers(threads: int | None) -> Iterator[Workers]:
    before = svmcv.getNumThreads()
    count = threads or before
    svmcv.setNumThreads(1)  # whole pairs share the cores better than the parts of one
    pool = ThreadPoolExecutor(count)
    try:
        yield Workers(lambda *call: pool.submit(_resolve, *call), lambda: count, LOCAL_TASK_SIZE)
    finally:
        pool.shutdown(cancel_futures=True)
        svmcv.setNumThreads(before)


def _resolve(function: Callable[..., Any], *arguments: Any) -> Any:
    # The pool starts tasks in order, so whatever this waits for is already running.
    return function(*(each.result() if isinstance(each, Future) else each for each in arguments))


@contextmanager
def cluster_workers(address: str) -> Iterator[Workers]:
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise InputError("--scheduler needs Dask: pip install distributed") from error
    try:
        client = Client(address, timeout=CONNECT_TIMEOUT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from error

    def count_threads() -> int:
        return sum(client.nthreads().values())

    try:
        with client:
            if not count_threads():
                say("waiting for the cluster's first worker")
            yield Workers(partial(client.submit, pure=False), count_threads, CLUSTER_TASK_SIZE)
    except (CancelledError, ImportError, KilledWorker, OSError, RuntimeError) as error:
        raise InputError(
            f"the cluster failed: {error!r}. Its scheduler and workers need this version of svmcv. "
            "Run the same command to resume."
        ) from error

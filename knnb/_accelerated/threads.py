"""Run batches of work on a thread pool. NumPy releases the GIL while it computes."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from contextvars import copy_context
from functools import cache
from threading import Lock

from threadpoolctl import ThreadpoolController

from knnb._accelerated import is_enabled
from knnb._batches import CHUNK_SIZE, make_slices

_get_blas = cache(lambda: ThreadpoolController().select(user_api="blas"))
_blas_limit_lock = Lock()  # the BLAS thread limit is global, so one caller at a time may change it


def get_thread_count(n_jobs: int | None) -> int:
    """Resolve ``n_jobs``. None is BLAS's own limit, which OMP_NUM_THREADS and joblib set."""
    core_count = os.process_cpu_count() or 1
    if n_jobs is None:
        return min((blas.num_threads for blas in _get_blas().lib_controllers), default=core_count)
    return n_jobs if n_jobs > 0 else max(1, core_count + 1 + n_jobs)


def map_in_threads[T, R](
    function: Callable[[T], R], items: Sequence[T], n_jobs: int | None
) -> Iterator[R]:
    """Yield ``function(item)`` in order. Ctrl-C cancels the items that have not started."""
    thread_count = get_thread_count(n_jobs) if len(items) > 1 and is_enabled() else 1
    if thread_count < 2 or not _blas_limit_lock.acquire(blocking=False):
        yield from map(function, items)
        return
    with ExitStack() as stack:
        stack.callback(_blas_limit_lock.release)
        stack.enter_context(_get_blas().limit(limits=1))
        pool, futures = ThreadPoolExecutor(thread_count), []
        stack.callback(pool.shutdown, cancel_futures=True)
        for item in items:  # the context holds the caller's np.errstate
            futures.append(pool.submit(copy_context().run, function, item))
            if len(futures) > 2 * thread_count:  # bounds the results in memory
                yield futures.pop(0).result()
        yield from (future.result() for future in futures)


def run_on_chunks(function: Callable[[slice], None], row_count: int, column_count: int) -> None:
    """Call ``function`` on slices of rows that fit in the cache, in threads if there are many."""
    chunks = make_slices(row_count, 4 * CHUNK_SIZE / column_count)
    list(map_in_threads(function, chunks, None if len(chunks) > 8 else 1))

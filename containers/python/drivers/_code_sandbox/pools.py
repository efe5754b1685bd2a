"""Makes a multiprocessing pool fail where it would wait for ever: it replaces a dead worker, but not its task."""

from __future__ import annotations

import signal
import time
import weakref
from multiprocessing import ProcessError, TimeoutError, connection
from typing import Any

CHECK_SECONDS = 0.1
REPLACEMENT_SECONDS = 2
KILLING_SECONDS = 0.25

pools: Any = weakref.WeakSet()
noticed_kills: Any = weakref.WeakSet()


class BrokenPool(ProcessError):
    __module__ = "multiprocessing"


def guard(module: Any) -> None:
    pool_type = module.Pool
    if not hasattr(pool_type, "_repopulate_pool_static"):
        return  # before Python 3.8, a result does not know its pool
    # For each pool's queue of tasks, the workers that have not ended in the normal way.
    workers: Any = weakref.WeakKeyDictionary()
    populate, repopulate, join = pool_type._repopulate_pool, pool_type._repopulate_pool_static, pool_type.join
    wait, next_item = module.ApplyResult.wait, module.IMapIterator.next

    def note_workers(context: Any, make: Any, size: int, pool: list[Any], tasks: Any, results: Any, *rest: Any) -> None:
        known = workers.setdefault(tasks, []) if hasattr(tasks, "_rlock") else []  # a pool of threads has none
        if known and all_have_ended(known):
            free_locks(tasks._rlock, results._wlock)
        repopulate(context, make, size, pool, tasks, results, *rest)
        known[:] = [worker for worker in known if worker.exitcode != 0 and worker not in pool] + pool

    def note_pool(pool: Any) -> None:
        pools.add(pool)
        populate(pool)

    def deaths(pool: Any) -> int:
        return sum(worker.exitcode not in (0, None) for worker in workers.get(pool._inqueue, []))

    def note_earlier_deaths(result_type: Any) -> None:
        create = result_type.__init__

        def create_and_note(result: Any, pool: Any, *arguments: Any, **options: Any) -> None:
            result.earlier_deaths = deaths(pool)
            create(result, pool, *arguments, **options)

        result_type.__init__ = create_and_note

    def check(result: Any) -> None:
        pool = result._pool
        if pool is not None and deaths(pool) > result.earlier_deaths:
            pool.terminate()
            raise BrokenPool("A worker of the pool died, so its task would never end.") from None

    def checked_wait(result: Any, timeout: float | None = None) -> None:
        while timeout is None and not result._event.wait(CHECK_SECONDS):
            check(result)
        wait(result, timeout)

    def checked_next(results: Any, timeout: float | None = None) -> Any:
        while timeout is None:
            try:
                return next_item(results, CHECK_SECONDS)
            except TimeoutError as error:
                if error.args:  # the task's own
                    raise
            check(results)
        return next_item(results, timeout)

    def checked_join(pool: Any) -> None:
        while pool._state == module.CLOSE and pool._worker_handler.is_alive():
            pool._worker_handler.join(CHECK_SECONDS)
            for result in list(pool._cache.values())[:1]:
                check(result)
        join(pool)

    pool_type._repopulate_pool_static = staticmethod(note_workers)
    pool_type._repopulate_pool = note_pool
    pool_type.join = checked_join
    module.ApplyResult.wait = checked_wait
    module.IMapIterator.next = module.IMapIterator.__next__ = checked_next
    note_earlier_deaths(module.ApplyResult)
    note_earlier_deaths(module.IMapIterator)


def await_new_workers() -> None:
    """A pool whose workers were killed between cells is of no use until its own thread has replaced them."""
    deadline = time.monotonic() + REPLACEMENT_SECONDS
    for pool in list(pools):
        while pool._state == "RUN" and not is_complete(pool) and time.monotonic() < deadline:
            time.sleep(0.005)


def is_complete(pool: Any) -> bool:
    workers = list(pool._pool)
    ended = connection.wait([worker.sentinel for worker in workers if hasattr(worker, "sentinel")], 0)
    return len(workers) == pool._processes and not ended


def all_have_ended(workers: list[Any]) -> bool:
    """Workers are killed one by one, and the pool's thread may run in between, so a new kill waits for the rest."""
    killed = [worker for worker in workers if worker.exitcode == -signal.SIGKILL and worker not in noticed_kills]
    deadline = time.monotonic() + (KILLING_SECONDS if killed else 0)
    while any(worker.exitcode is None for worker in workers) and time.monotonic() < deadline:
        time.sleep(0.005)
    ended = [worker for worker in workers if worker.exitcode is not None]
    noticed_kills.update(ended)
    return len(ended) == len(workers)


def free_locks(*locks: Any) -> None:
    """One of the workers that were killed between cells held the lock on the tasks."""
    for lock in locks:
        lock.acquire(False)
        lock.release()

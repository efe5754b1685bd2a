"""Lets joblib and multiprocessing get over the loss of their helper processes, which may be killed between cells."""

from __future__ import annotations

import _thread
import os
import sys
import time

from _code_sandbox.imports.own import own_module
from _code_sandbox.imports.watcher import after_import

TYPE_CHECKING = False  # saves every run the import of typing
if TYPE_CHECKING:
    from typing import Any

LOKY = "joblib.externals.loky"
KILLED = -9
KILLING_SECONDS = 0.25


class TrackerGuard:
    """A resource tracker's successor complains of each resource that only the dead one was told about."""

    def __init__(self, module: Any) -> None:
        self.tracker = module._resource_tracker
        self.lock = getattr(_thread, "RLock")()
        self.owner = os.getpid()
        self.registered: set[str] = set()
        self.orphans: set[str] = set()
        self.send = self.tracker._send
        self.tracker._send = self.send_unless_orphan
        self.ensure_running = self.tracker.ensure_running
        self.tracker.ensure_running = self.ensure_running_quietly

    def notice_death(self) -> None:
        with self.lock:
            if self.tracker._pid is None or is_running(self.tracker._pid):
                return
            os.close(self.tracker._fd)
            self.tracker._fd = self.tracker._pid = None  # it then starts another, without a warning
            self.orphans |= self.registered
            self.registered.clear()

    def ensure_running_quietly(self) -> None:
        if os.getpid() == self.owner:
            self.notice_death()
        self.ensure_running()

    def send_unless_orphan(self, command: str, name: str, kind: str) -> None:
        if os.getpid() == self.owner and command != "PROBE":
            self.notice_death()
            if command == "REGISTER":
                self.orphans.discard(name)
                self.registered.add(name)
            elif name in self.orphans:
                return
            elif command == "UNREGISTER":
                self.registered.discard(name)
        self.send(command, name, kind)


guards: list[TrackerGuard] = []


def is_running(child: int) -> bool:
    try:
        return os.waitpid(child, os.WNOHANG)[0] == 0
    except ChildProcessError:
        return False


def free_locks_of_killed_workers(module: Any) -> None:
    """A Pool replaces its dead workers, but one of them held the lock on its tasks, so the new ones would get none."""
    repopulate = getattr(module.Pool, "_repopulate_pool_static", None)
    if repopulate is None:  # before Python 3.8
        return
    # For each pool's queue of tasks, the workers as they were after the last change.
    workers = own_module("weakref").WeakKeyDictionary()

    def free_and_refill(context: Any, make: Any, size: int, pool: Any, tasks: Any, results: Any, *rest: Any) -> None:
        if hasattr(tasks, "_rlock") and were_all_killed(workers.get(tasks, [])):  # a pool of threads has no such lock
            for lock in (tasks._rlock, results._wlock):
                lock.acquire(False)
                lock.release()
        repopulate(context, make, size, pool, tasks, results, *rest)
        workers[tasks] = list(pool)

    module.Pool._repopulate_pool_static = staticmethod(free_and_refill)


def were_all_killed(workers: list[Any]) -> bool:
    """Workers are killed one by one, and the pool's thread may run in between, so a kill waits for the rest."""
    if not any(worker.exitcode == KILLED for worker in workers):
        return False
    deadline = time.monotonic() + KILLING_SECONDS
    while any(worker.exitcode is None for worker in workers) and time.monotonic() < deadline:
        time.sleep(0.005)
    return all(worker.exitcode is not None for worker in workers)


def install() -> None:
    after_import("multiprocessing.pool", free_locks_of_killed_workers)
    for name in ("multiprocessing.resource_tracker", LOKY + ".backend.resource_tracker"):
        after_import(name, lambda module: guards.append(TrackerGuard(module)))


def recover() -> None:
    """Before each cell."""
    for guard in guards:
        guard.notice_death()
    executor = getattr(sys.modules.get(LOKY + ".reusable_executor"), "_executor", None)
    if executor is None or executor._flags.shutdown and not executor._flags.broken:
        return
    # Its own thread notices dead workers too, but perhaps only after the cell has given them work.
    if executor._flags.broken or not all(worker.is_alive() for worker in list(executor._processes.values())):
        manager = executor._executor_manager_thread
        if manager is not None:
            manager.join(1)

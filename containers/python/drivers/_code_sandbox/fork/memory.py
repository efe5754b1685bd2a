"""How much of the sandbox's memory is in use, and a bound on what this process may add."""

from __future__ import annotations

import contextlib
import resource

# Each file with the fields that add up to the memory which the kernel cannot take back, and their unit. These are
# cgroup v2, cgroup v1, and gVisor, which shows no cgroup but counts only the sandbox.
COUNTERS = (
    ("/sys/fs/cgroup/memory.stat", ("anon", "shmem", "kernel"), 1),
    ("/sys/fs/cgroup/memory/memory.stat", ("total_rss", "total_shmem"), 1),
    ("/proc/meminfo", ("AnonPages:", "Shmem:"), 1024),
)


def sum_of_fields(path: str, fields: tuple[str, ...]) -> int:
    try:
        with open(path, "rb") as file:
            return sum(int(line.split()[1]) for line in file if line.split()[0].decode() in fields)
    except (OSError, IndexError):
        return 0


def in_use(limit: int) -> int:
    """A count over the sandbox's limit is the whole machine's, and is passed over."""
    counts = (sum_of_fields(path, fields) * unit for path, fields, unit in COUNTERS)
    return next((count for count in counts if 0 < count <= limit), 0)


def grow_by_at_most(room: int) -> None:
    """A larger allocation then fails at once. Should memory run out all the same, this process is the one killed."""
    with contextlib.suppress(OSError), open("/proc/self/oom_score_adj", "w") as score:
        score.write("1000")
    allocated = sum_of_fields("/proc/self/status", ("VmData:",)) * 1024
    if allocated:
        with contextlib.suppress(OSError, ValueError):
            resource.setrlimit(resource.RLIMIT_DATA, (allocated + room, allocated + room))

/*
 * What this sandbox is really held to, which the server reads at the handshake and judges before any code runs.
 * An engine can accept a limit, show it when inspected, and still not apply it. The kernel's own files do not lie.
 */
#include "supervisor.h"

#include <linux/capability.h>
#include <linux/seccomp.h>
#include <mntent.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#define CGROUP "/sys/fs/cgroup/"

static struct {
    uint64_t memory;
    uint64_t swap;
    uint64_t millicpus;
    uint64_t processes;
    uint32_t safeguards;
} found;

static uint64_t smaller(uint64_t a, uint64_t b) { return a < b ? a : b; }

/* The number that a text starts with. Cgroups write "max" or "-1" for no limit. */
static uint64_t limit_at(const char *text) {
    return *text >= '0' && *text <= '9' ? smaller(strtoull(text, NULL, 10), NO_LIMIT) : NO_LIMIT;
}

static uint64_t limit_in(const char *path) {
    char text[64];
    return read_small_file(AT_FDCWD, path, text, sizeof text) ? limit_at(text) : NO_LIMIT;
}

static uint64_t meminfo_bytes(const char *field) {
    char text[4096];
    const char *line = read_small_file(AT_FDCWD, "/proc/meminfo", text, sizeof text) ? strstr(text, field) : NULL;
    return line ? strtoull(line + strlen(field), NULL, 10) * 1024 : NO_LIMIT;
}

static uint64_t millicpus(uint64_t quota, uint64_t period) {
    return quota > NO_LIMIT / 1000 || period == 0 || period == NO_LIMIT ? NO_LIMIT : quota * 1000 / period;
}

/* Each limit is in a file of cgroup v2 or in one of v1, and the other file is absent. */
static void read_cgroup(void) {
    found.memory = smaller(limit_in(CGROUP "memory.max"), limit_in(CGROUP "memory/memory.limit_in_bytes"));
    found.processes = smaller(limit_in(CGROUP "pids.max"), limit_in(CGROUP "pids/pids.max"));

    uint64_t memory_and_swap = limit_in(CGROUP "memory/memory.memsw.limit_in_bytes");
    uint64_t swap_v1 = memory_and_swap == NO_LIMIT ? NO_LIMIT : memory_and_swap - smaller(memory_and_swap, found.memory);
    /* A machine that has no swap needs no limit on it. */
    found.swap = smaller(smaller(limit_in(CGROUP "memory.swap.max"), swap_v1), meminfo_bytes("SwapTotal:"));

    char text[64];
    const char *period = read_small_file(AT_FDCWD, CGROUP "cpu.max", text, sizeof text) ? strchr(text, ' ') : NULL;
    found.millicpus = period ? millicpus(limit_at(text), limit_at(period + 1))
                             : millicpus(limit_in(CGROUP "cpu/cpu.cfs_quota_us"), limit_in(CGROUP "cpu/cpu.cfs_period_us"));
}

/* gVisor's kernel always gives this time for its build. */
static bool is_gvisor(void) {
    char text[256];
    return read_small_file(AT_FDCWD, "/proc/version", text, sizeof text) && strstr(text, "Sun Jan 10 15:06:54 PST 2016");
}

static bool is_unprivileged(void) {
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];
    return geteuid() != 0 && !syscall(SYS_capget, &header, sets) && !sets[0].permitted && !sets[1].permitted;
}

/* By the list of mounts, since gVisor's statvfs leaves the flag out. The last mount at a place hides the others. */
static bool has_read_only_root(void) {
    FILE *mounts = setmntent("/proc/self/mounts", "re");
    if (!mounts) return false;
    bool read_only = false;
    for (struct mntent *mount; (mount = getmntent(mounts));) {
        if (!strcmp(mount->mnt_dir, "/")) read_only = hasmntopt(mount, "ro");
    }
    endmntent(mounts);
    return read_only;
}

/* A security module can deny signals within the sandbox, and no run could then be stopped. */
static bool can_kill_a_child(void) {
    pid_t child = fork();
    if (child == 0) _exit(0);
    if (child < 0) return false;
    bool allowed = !kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    return allowed;
}

static void note(enum safeguard safeguard, bool holds) {
    if (holds) found.safeguards |= 1u << safeguard;
}

void confine(void) {
    note(SAFEGUARD_ENGINE_FILTER, prctl(PR_GET_SECCOMP, 0, 0, 0, 0) == SECCOMP_MODE_FILTER); /* before there is ours */
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    note(SAFEGUARD_NO_NEW_PRIVILEGES, prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) == 1);
    note(SAFEGUARD_NO_USER_NAMESPACES, deny_user_namespaces());
    note(SAFEGUARD_LOCAL_SOCKETS_ONLY, deny_other_socket_families());
    note(SAFEGUARD_UNPRIVILEGED, is_unprivileged());
    note(SAFEGUARD_READ_ONLY_ROOT, has_read_only_root());
    note(SAFEGUARD_SIGNALS, can_kill_a_child());
    note(SAFEGUARD_GVISOR, is_gvisor());
    if (found.safeguards & 1u << SAFEGUARD_GVISOR) {
        /* It hides the host's cgroup, but takes the size of its own memory from there. */
        found.memory = meminfo_bytes("MemTotal:");
        found.swap = found.millicpus = found.processes = NO_LIMIT;
    } else {
        read_cgroup();
    }
}

void note_process_limit(uint64_t processes) { found.processes = smaller(found.processes, processes); }

void put_confinement(void) {
    put_number(found.memory, 8);
    put_number(found.swap, 8);
    put_number(found.millicpus, 8);
    put_number(found.processes, 8);
    put_number(found.safeguards, 1);
}

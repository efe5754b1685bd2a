/*
 * Tells whose a process is. Parents, groups and sessions all change when a program becomes a daemon, but a hard
 * resource limit is inherited through all of that. So each interpreter and job starts with its own RLIMIT_RSS, which
 * Linux ignores and gVisor lets a process set, and that number marks its descendants.
 *
 * This is bookkeeping, not a boundary. A process can lower the limit, and so join another family or be in none. It is
 * then killed or stopped with those, and still ends with the sandbox.
 */
#include "programs.h"

#include <sys/resource.h>

enum {
    /* Helpers such as git's maintenance and Python's resource tracker end by themselves, just after their program. */
    STRAGGLER_GRACE_MS = 250,
};

static const rlim_t BEYOND_ANY_MEMORY = (rlim_t)1 << 50;

static rlim_t unmarked(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_RSS, &limit)) die("reading a limit");
    return limit.rlim_max < BEYOND_ANY_MEMORY ? limit.rlim_max : BEYOND_ANY_MEMORY;
}

bool family_found(int index) {
    rlim_t mark = unmarked() - (rlim_t)index;
    return index == PROGRAM || (unmarked() >= CHILD_COUNT && !setrlimit(RLIMIT_RSS, &(struct rlimit){mark, mark}));
}

/* PROGRAM for a process with no mark. */
int family_of(pid_t pid) {
    struct rlimit limit;
    if (prlimit(pid, RLIMIT_RSS, NULL, &limit)) return PROGRAM;
    rlim_t index = unmarked() - limit.rlim_max;
    return limit.rlim_max < unmarked() && index < CHILD_COUNT ? (int)index : PROGRAM;
}

void list_processes(struct processes *list) {
    DIR *processes = opendir("/proc");
    if (!processes) die("listing processes");
    list->count = 0;
    for (struct dirent *entry; list->count < MAX_PROCESSES && (entry = readdir(processes));) {
        pid_t pid = atoi(entry->d_name);
        if (pid > 1) list->pids[list->count++] = pid;
    }
    closedir(processes);
}

/* Whether each thread that the process still has is dead or in the given state, a letter as in ps. */
bool all_threads_are(pid_t pid, char state) {
    DIR *threads = open_threads(pid);
    if (!threads) return errno == ENOENT || errno == ESRCH;
    bool all = true;
    for (const char *thread; all && (thread = next_thread(threads));) {
        char text[256];
        const char *fields = stat_fields(dirfd(threads), thread, text, sizeof text);
        all = !fields || *fields == state || *fields == 'Z';
    }
    closedir(threads);
    return all;
}

pid_t parent_of(pid_t pid) {
    char path[32], text[256];
    snprintf(path, sizeof path, "/proc/%d", pid);
    const char *fields = stat_fields(AT_FDCWD, path, text, sizeof text);
    return fields ? atoi(fields + 1) : 0;
}

bool users_code_lives(void) {
    static struct processes all;
    list_processes(&all);
    size_t waiting = 0;
    for (int i = FIRST_INTERPRETER; i < FIRST_JOB; i++) {
        waiting += children[i].prepared && is_among(children[i].pid, &all);
    }
    return all.count > waiting;
}

bool is_among(pid_t pid, const struct processes *list) {
    for (size_t i = 0; list && i < list->count; i++) {
        if (list->pids[i] == pid) return true;
    }
    return false;
}

/* Signals the child and its family, but for those that are excepted. */
void family_signal(int index, int number, const struct processes *except) {
    static struct processes all;
    list_processes(&all);
    pid_t founder = children[index].running ? children[index].pid : 0;
    if (founder && !is_among(founder, except)) kill(founder, number);
    for (size_t i = 0; i < all.count; i++) {
        pid_t pid = all.pids[i];
        if (pid != founder && family_of(pid) == index && !is_among(pid, except)) kill(pid, number);
    }
}

static bool has_living_member(int index) {
    static struct processes all;
    if (!reap()) return false;
    list_processes(&all);
    for (size_t i = 0; i < all.count; i++) {
        if (family_of(all.pids[i]) == index && !all_threads_are(all.pids[i], 'Z')) return true;
    }
    return false;
}

/* For a child that has ended. Waits a moment for the rest of its family to follow. */
bool family_outlives_its_founder(int index) {
    int64_t deadline = now_ms() + STRAGGLER_GRACE_MS;
    while (has_living_member(index)) {
        if (!await_events(&(struct pollfd){.fd = child_signals(), .events = POLLIN}, 1, deadline)) return true;
    }
    return false;
}

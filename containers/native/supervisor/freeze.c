/*
 * Ends a run while sparing the live interpreter: it is stopped, and every other process is killed.
 *
 * kill(-1) cannot spare one process, so the others are found in /proc, which a process could dodge by forking. The
 * sandbox therefore counts as quiet only after a pass during which no process was created, the interpreter did not
 * change state, and all that was seen besides it were zombies. The interpreter can still arrange to be woken, by a
 * timer for instance. The kernel then tells its parent, and run.c kills it.
 */
#include "supervisor.h"

#include <dirent.h>

enum {
    FREEZE_DEADLINE_MS = 2000,
    /* Only the interpreter can collect its dead children, and until it does they use up the process limit. */
    MAX_ZOMBIES = 16,
};

/* A letter as in ps, or 0 for a thread that is gone. */
static char thread_state(int tasks, const char *thread) {
    char path[300], text[256];
    snprintf(path, sizeof path, "%s/stat", thread);
    const char *name_end = read_small_file(tasks, path, text, sizeof text) ? strrchr(text, ')') : NULL;
    return name_end && name_end[1] ? name_end[2] : 0;
}

/* Whether each thread that the process still has is dead or in the given state. */
static bool all_threads_are(pid_t pid, char wanted) {
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/task", pid);
    DIR *tasks = opendir(path);
    if (!tasks) return errno == ENOENT || errno == ESRCH;
    bool all = true;
    for (struct dirent *entry; all && (entry = readdir(tasks));) {
        char state = entry->d_name[0] == '.' ? 0 : thread_state(dirfd(tasks), entry->d_name);
        all = !state || state == wanted || state == 'Z';
    }
    closedir(tasks);
    return all;
}

/* The last PID that was given out in this namespace. */
static long newest_pid(void) {
    char text[128];
    const char *field = read_small_file(AT_FDCWD, "/proc/loadavg", text, sizeof text) ? strrchr(text, ' ') : NULL;
    if (!field) die("reading the newest PID");
    return atol(field);
}

/* Kills all but one process. Returns how many zombies there were, or -1 if any process was still alive. */
static int kill_others(pid_t spared) {
    DIR *processes = opendir("/proc");
    if (!processes) die("listing processes");
    int zombies = 0;
    bool alive = false;
    for (struct dirent *entry; (entry = readdir(processes));) {
        pid_t pid = atoi(entry->d_name);
        if (pid <= 1 || pid == spared) continue;
        alive |= !all_threads_are(pid, 'Z');
        kill(pid, SIGKILL);
        zombies++;
    }
    closedir(processes);
    return alive ? -1 : zombies;
}

bool freeze(struct child *program, struct child *interpreter) {
    if (getpid() != 1) die("not PID 1");
    struct pollfd changed = {.fd = child_signals(), .events = POLLIN};
    for (int64_t deadline = now_ms() + FREEZE_DEADLINE_MS; now_ms() < deadline;) {
        kill(-1, SIGSTOP);
        reap(program, interpreter);
        if (interpreter->ended) return false;
        long newest = newest_pid();
        bool stopped = all_threads_are(interpreter->pid, 'T');
        int zombies = kill_others(interpreter->pid);
        if (stopped && zombies >= 0 && newest_pid() == newest && (program == interpreter || program->ended) &&
            poll(&changed, 1, 0) == 0) {
            return zombies <= MAX_ZOMBIES;
        }
        await_events(&changed, 1, now_ms() + 2);
    }
    return false;
}

/*
 * Sees a program's exit before waitpid does. Linux first frees the program's memory, which for a Python with pandas
 * takes longer than a short script. By then its output and its status are complete, and /proc shows that status.
 *
 * Whatever is in doubt here is left to waitpid, and to the usual killing after a run.
 */
#include "programs.h"

/* The places of /proc/PID/stat's fields, as proc(5) counts them. */
enum { STATE = 3, FLAGS = 9, THREADS = 20, MEMORY_SIZE = 23, WAIT_STATUS = 52 };

/* Among the flags. gVisor never shows it. */
enum { PF_EXITING = 4 };

/* What /proc shows of a process, or of one thread. */
struct shown {
    bool exited; /* it is exiting, and has let go of its memory */
    int threads;
    int status;
};

static struct shown look_at(int folder, const char *entry) {
    char text[2048];
    const char *field = stat_fields(folder, entry, text, sizeof text);
    unsigned long long fields[WAIT_STATUS + 1];
    for (int place = STATE; place <= WAIT_STATUS; place++) {
        if (!field) return (struct shown){.exited = false};
        fields[place] = strtoull(field, NULL, 10);
        field = strchr(field + 1, ' ');
    }
    bool exited = fields[FLAGS] & PF_EXITING && fields[MEMORY_SIZE] == 0;
    return (struct shown){exited, (int)fields[THREADS], (int)fields[WAIT_STATUS]};
}

/* Without this right, which an undumpable program withholds, the status is shown as 0. */
static bool may_inspect(int folder, const char *entry) {
    char path[300], target[1];
    snprintf(path, sizeof path, "%s/cwd", entry);
    return readlinkat(folder, path, target, sizeof target) > 0;
}

/* The status with which all threads have exited, or -1. They are counted, since a list can skip some when one goes. */
static int common_status(pid_t pid) {
    char path[32];
    snprintf(path, sizeof path, "/proc/%d", pid);
    struct shown process = look_at(AT_FDCWD, path);
    DIR *threads = process.exited ? open_threads(pid) : NULL;
    if (!threads) return -1;
    int agreeing = 0;
    bool is_shown_truly = false;
    for (const char *entry; (entry = next_thread(threads));) {
        struct shown thread = look_at(dirfd(threads), entry);
        agreeing += thread.exited && thread.status == process.status;
        is_shown_truly |= may_inspect(dirfd(threads), entry);
    }
    closedir(threads);
    return agreeing == process.threads && is_shown_truly ? process.status : -1;
}

/* An interpreter that has run nothing may wait on, where the policy lets it do so without being stopped. */
static bool may_wait_on(pid_t pid) {
    for (const struct child *child = children + FIRST_INTERPRETER; child < children + FIRST_JOB; child++) {
        if (child->running && child->pid == pid) return child->prepared && POLICY(POLICY_BACKGROUND);
    }
    return false;
}

/* A list that is made while no process is created misses none. */
static bool leaves_nothing(pid_t pid, long earlier_newest_pid) {
    static struct processes all;
    if (newest_pid() != earlier_newest_pid) return false;
    list_processes(&all);
    for (size_t i = 0; i < all.count; i++) {
        if (all.pids[i] != pid && !may_wait_on(all.pids[i])) return false;
    }
    return newest_pid() == earlier_newest_pid;
}

bool notice_clean_exit(struct child *child, long earlier_newest_pid) {
    if (common_status(child->pid) < 0) return false;
    /* The fields are not of one moment. Only now are the status and the right to see it past changing. */
    int status = common_status(child->pid);
    if (status < 0 || !WIFEXITED(status) || !leaves_nothing(child->pid, earlier_newest_pid)) return false;
    child->running = false;
    child->status = status;
    return true;
}

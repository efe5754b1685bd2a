/*
 * Ends a run where nothing may run between runs: what is kept is stopped, and every other process is killed.
 *
 * The sandbox counts as quiet only after a pass over /proc during which no process was created, no child changed state,
 * all that is kept was stopped and all else was dead. A process can still arrange to be woken, by a timer for instance.
 * The kernel tells the supervisor so of its own children. For their descendants, idle.c asks frozen_have_run.
 */
#include "programs.h"

#include <time.h>

enum {
    FREEZE_DEADLINE_MS = 2000,
    /* A thread in vfork cannot stop until its child has run on, so a freeze that takes this long starts again. */
    RETRY_MS = 100,
    /* A thread that is seen as stopped may still be on its way off the CPU. */
    CPU_TOLERANCE_NS = 2000000,
};

static struct {
    bool has_descendants;
    int64_t cpu_ns;
} frozen;

/* The CPU time of all processes but the supervisor, or -1 if one is awake. */
static int64_t cpu_of_the_stopped(void) {
    static struct processes all;
    list_processes(&all);
    int64_t sum = 0;
    for (size_t i = 0; i < all.count; i++) {
        clockid_t clock;
        struct timespec used;
        if (!all_threads_are(all.pids[i], 'T')) return -1;
        if (clock_getcpuclockid(all.pids[i], &clock) || clock_gettime(clock, &used)) continue;
        sum += (int64_t)used.tv_sec * 1000000000 + used.tv_nsec;
    }
    return sum;
}

static int count_running(bool doomed) {
    int count = 0;
    for (const struct child *child = children; child < children + CHILD_COUNT; child++) {
        count += child->running && child->doomed == doomed;
    }
    return count;
}

bool freeze(void) {
    if (getpid() != 1) die("not PID 1");
    struct pollfd changed = {.fd = child_signals(), .events = POLLIN};
    int64_t retry = now_ms() + RETRY_MS;
    for (int64_t deadline = now_ms() + FREEZE_DEADLINE_MS; now_ms() < deadline;) {
        kill(-1, SIGSTOP);
        reap();
        if (!count_running(false)) return false;
        long newest = newest_pid();
        struct survey survey = kill_strays_once(false);
        if (survey.kept_are_stopped && !survey.alive && !count_running(true) && newest_pid() == newest &&
            poll(&changed, 1, 0) == 0) {
            frozen.has_descendants = survey.kept > count_running(false);
            frozen.cpu_ns = frozen.has_descendants ? cpu_of_the_stopped() : 0;
            return zombies_are_bearable(survey);
        }
        if (POLICY(POLICY_FORGIVING) && !survey.alive && now_ms() > retry) {
            kill(-1, SIGCONT);
            await_events(NULL, 0, now_ms() + 2);
            retry = now_ms() + RETRY_MS;
        }
        await_events(&changed, 1, now_ms() + 2);
    }
    return false;
}

bool frozen_need_watching(void) { return frozen.has_descendants; }

/* A process that wakes and stops itself again has still used the CPU. */
bool frozen_have_run(void) {
    int64_t now = cpu_of_the_stopped();
    return now < 0 || llabs(now - frozen.cpu_ns) > CPU_TOLERANCE_NS;
}

/*
 * Kills the processes that may not stay, while the others run on.
 *
 * kill(-1) cannot leave a process out, so strays are found in /proc, which one could try to dodge by forking. But the
 * eldest stray of a line is the supervisor's child, and stays in /proc, alive or as a zombie, until the supervisor
 * reaps it. So a pass that follows a reaping and finds neither proves that none is left.
 */
#include "programs.h"

enum {
    DEADLINE_MS = 4000,
    /* Strays that last longer may be forking faster than they are found, so everything is stopped for the rest. */
    GENTLE_MS = 100,
    /* Only the interpreter can collect its dead children, and until it does they use up the process limit. */
    MAX_ZOMBIES = 16,
};

static bool stays(const struct child *child) { return child->running && !child->doomed; }

static bool may_stay(pid_t pid, bool during_run) {
    for (const struct child *child = children; child < children + CHILD_COUNT; child++) {
        if (child->running && child->pid == pid) return !child->doomed;
    }
    if (!policy) return false;
    int family = family_of(pid);
    if (family == PROGRAM) return during_run;
    return stays(&children[family]) && (family >= FIRST_JOB || during_run || POLICY(POLICY_FORGIVING));
}

/* One pass over /proc. */
struct survey kill_strays_once(bool during_run) {
    static struct processes all;
    list_processes(&all);
    struct survey survey = {.kept_are_stopped = true, .alive = all.count == MAX_PROCESSES};
    for (size_t i = 0; i < all.count; i++) {
        pid_t pid = all.pids[i];
        if (may_stay(pid, during_run)) {
            survey.kept++;
            survey.kept_are_stopped &= POLICY(POLICY_BACKGROUND) || all_threads_are(pid, 'T');
            continue;
        }
        bool dead = all_threads_are(pid, 'Z');
        kill(pid, SIGKILL);
        survey.alive += !dead;
        survey.zombies += dead;
        survey.uncollected += dead && parent_of(pid) == 1;
    }
    return survey;
}

bool zombies_are_bearable(struct survey survey) { return POLICY(POLICY_FORGIVING) || survey.zombies <= MAX_ZOMBIES; }

bool end_strays(bool during_run) {
    if (getpid() != 1) die("not PID 1");
    int64_t started = now_ms();
    bool halted = false, done = false;
    struct survey survey = {0};
    while (!done && now_ms() < started + DEADLINE_MS) {
        halted |= now_ms() > started + GENTLE_MS;
        if (halted) kill(-1, SIGSTOP);
        reap();
        survey = kill_strays_once(during_run);
        done = !survey.alive && !survey.uncollected;
        if (!done) await_events(&(struct pollfd){.fd = child_signals(), .events = POLLIN}, 1, now_ms() + 2);
    }
    if (halted) kill(-1, SIGCONT);
    if (!done || during_run || zombies_are_bearable(survey)) return done;
    bool any = false;
    for (struct child *child = children + FIRST_INTERPRETER; child < children + FIRST_JOB; child++) {
        any |= stays(child);
        child->doomed = true;
    }
    return !any || end_strays(false);
}

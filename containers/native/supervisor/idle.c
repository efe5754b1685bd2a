/* What the supervisor does between requests: it cleans up after what ends, or sees to it that nothing runs. */
#include "programs.h"

#include <sys/signalfd.h>

enum { FROZEN_CHECK_MS = 100 };

static void tend_background(void) {
    for (;;) {
        jobs_clean_up(false);
        if (release_ended_interpreters()) {
            if (!end_strays(false) && !kill_all()) die("ending an interpreter's processes");
            continue;
        }
        struct pollfd fds[] = {{.fd = child_signals(), .events = POLLIN}, {.fd = STDIN_FILENO, .events = POLLIN}};
        await_events(fds, 2, NEVER);
        if (fds[0].revents) reap();
        if (fds[1].revents) return;
    }
}

static bool has_interpreter(void) {
    for (const struct child *child = children + FIRST_INTERPRETER; child < children + FIRST_JOB; child++) {
        if (child->running) return true;
    }
    return false;
}

/* A stopped child that changes state has been woken or killed, and nothing may run between runs. */
static void guard_frozen(void) {
    static int64_t next_check;
    while (has_interpreter()) {
        struct pollfd fds[] = {{.fd = child_signals(), .events = POLLIN}, {.fd = STDIN_FILENO, .events = POLLIN}};
        bool quiet;
        if (!await_events(fds, 2, frozen_need_watching() ? next_check : NEVER)) {
            quiet = !frozen_have_run();
            next_check = now_ms() + FROZEN_CHECK_MS;
        } else if (fds[0].revents) {
            /* The SIGCHLD for our own SIGSTOP can arrive late, and is no sign of waking. */
            struct signalfd_siginfo change;
            bool late_stop = read(fds[0].fd, &change, sizeof change) == sizeof change && change.ssi_code == CLD_STOPPED;
            quiet = late_stop && !(frozen_need_watching() && frozen_have_run()) && freeze();
        } else {
            return;
        }
        if (!quiet && !kill_all()) die("ending the interpreter");
        release_ended_interpreters();
    }
}

void await_request(void) {
    if (POLICY(POLICY_BACKGROUND)) tend_background();
    else guard_frozen();
}

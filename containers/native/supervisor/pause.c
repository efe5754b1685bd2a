/* Holds all that runs in the background still for a while, so that a copy of the workspace is that of one moment. */
#include "programs.h"

/* A process stops once its system call is over. One that waits in vfork never does, but cannot write either. */
enum { PAUSE_DEADLINE_MS = 1000 };

/* These are not ours to wake. */
static struct processes stopped_before;

static bool all_are_stopped(void) {
    static struct processes all;
    list_processes(&all);
    for (size_t i = 0; i < all.count; i++) {
        if (!all_threads_are(all.pids[i], 'T')) return false;
    }
    return true;
}

void pause_background(void) {
    if (!POLICY(POLICY_BACKGROUND)) return;
    if (getpid() != 1) die("not PID 1");
    list_processes(&stopped_before);
    size_t count = 0;
    for (size_t i = 0; i < stopped_before.count; i++) {
        if (all_threads_are(stopped_before.pids[i], 'T')) stopped_before.pids[count++] = stopped_before.pids[i];
    }
    stopped_before.count = count;
    int64_t deadline = now_ms() + PAUSE_DEADLINE_MS;
    for (kill(-1, SIGSTOP); !all_are_stopped() && now_ms() < deadline; kill(-1, SIGSTOP)) {
        await_events(NULL, 0, now_ms() + 2);
    }
}

/* The youngest first, so that a shell with job control finds its children running. */
void resume_background(void) {
    if (!POLICY(POLICY_BACKGROUND)) return;
    static struct processes all;
    list_processes(&all);
    for (size_t i = all.count; i-- > 0;) {
        if (!is_among(all.pids[i], &stopped_before)) kill(all.pids[i], SIGCONT);
    }
}

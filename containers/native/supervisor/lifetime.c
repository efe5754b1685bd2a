/* The watchdog. Every wait goes through await_events, so no stalled reader or writer outlasts the lifetime. */
#include "supervisor.h"

#include <time.h>

/* poll's timer stands still while the machine sleeps; the clock below does not. */
enum { LONGEST_POLL_MS = 1000 };

enum { MAX_AWAITED = 8 };

static int64_t end_of_life = NEVER;

int64_t now_ms(void) {
    struct timespec now;
    if (clock_gettime(CLOCK_BOOTTIME, &now)) die("reading the clock");
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void lifetime_limit(int64_t seconds) {
    int64_t end = now_ms() + seconds * 1000;
    if (end < end_of_life) end_of_life = end;
}

/* Polls the caller's descriptors beside the background's, and returns whether one of the caller's is ready. */
static bool poll_with_background(struct pollfd *fds, nfds_t count, int timeout) {
    struct pollfd all[MAX_AWAITED + MAX_BACKGROUND_FDS];
    if (count > MAX_AWAITED) die("waiting for too much");
    for (nfds_t i = 0; i < count; i++) all[i] = fds[i];
    nfds_t others = background_watch(all + count);
    int ready = poll(all, count + others, timeout);
    if (ready < 0 && errno != EINTR) die("waiting");
    if (ready <= 0) return false;
    background_collect(all + count, others);
    bool any = false;
    for (nfds_t i = 0; i < count; i++) any |= (fds[i].revents = all[i].revents) != 0;
    return any;
}

/* Returns false once the deadline has passed, even if a descriptor is ready. */
bool await_events(struct pollfd *fds, nfds_t count, int64_t deadline) {
    for (;;) {
        int64_t now = now_ms();
        if (now >= end_of_life) _exit(0);
        if (now >= deadline) return false;
        int64_t left = (deadline < end_of_life ? deadline : end_of_life) - now;
        if (poll_with_background(fds, count, left < LONGEST_POLL_MS ? (int)left : LONGEST_POLL_MS)) return true;
    }
}

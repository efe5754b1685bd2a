/*
 * Tells that nothing in a large workspace has changed, without a walk. A walk leaves an inotify watch on each folder that
 * it enters. This is only a shortcut: any event, an overflow or a watch that could not be had means another walk.
 */
#include "workspace.h"

#include <sys/inotify.h>

/* A small workspace is walked sooner than that matters. The watches count against a limit that all sandboxes share. */
enum { FEWEST_ENTRIES = 1000, MOST_WATCHES = 20000 };

static const uint32_t EVENTS =
    IN_MODIFY | IN_ATTRIB | IN_CLOSE_WRITE | IN_CREATE | IN_MOVED_TO | IN_ONLYDIR | IN_DONT_FOLLOW;

static struct {
    int fd;
    size_t entries, watches; /* of the walk under way */
    bool whole;              /* whether every folder that a walk enters has a watch */
    bool given_up;
} quiet = {.fd = -1};

/* Returns whether there was any. A new folder has no watch yet. */
static bool take_events(void) {
    static _Alignas(struct inotify_event) char buffer[1 << 14];
    bool any = false;
    ssize_t size;
    for (int reads = 0; quiet.fd >= 0 && (size = read(quiet.fd, buffer, sizeof buffer)) > 0; reads++) {
        any = true;
        for (char *at = buffer; at < buffer + size;) {
            const struct inotify_event *event = (const struct inotify_event *)at;
            if (event->mask & (IN_ISDIR | IN_Q_OVERFLOW)) quiet.whole = false;
            at += sizeof *event + event->len;
        }
        if (reads == 1000) { /* a job makes them as fast as they are read */
            quiet.whole = false;
            break;
        }
    }
    return any;
}

void quiet_mark(void) { take_events(); }

bool quiet_since_mark(void) {
    if (take_events()) quiet.whole = false;
    return quiet.whole;
}

static void watch(const char *path) {
    if (quiet.fd < 0 || (++quiet.watches <= MOST_WATCHES && inotify_add_watch(quiet.fd, path, EVENTS) >= 0)) return;
    if (quiet.watches <= MOST_WATCHES && errno != ENOSPC) {
        quiet.whole = false;
        return;
    }
    close(quiet.fd);
    quiet.fd = -1;
    quiet.given_up = true;
}

void quiet_begin_walk(void) {
    if (quiet.fd < 0 && !quiet.given_up && quiet.entries >= FEWEST_ENTRIES) {
        quiet.fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    }
    quiet.entries = quiet.watches = 0;
    quiet.whole = true;
    watch(WORKSPACE);
}

void quiet_visit(const struct visit *visit, enum step step) {
    quiet.entries++;
    if (step != STEP_INTO || quiet.fd < 0) return;
    char path[300];
    snprintf(path, sizeof path, "/proc/self/fd/%d/%s", visit->folder, visit->names[visit->count - 1]);
    watch(path);
}

void quiet_end_walk(bool complete) { quiet.whole = quiet.whole && complete && quiet.fd >= 0; }

/*
 * Finds the files that were made or changed since a mark, by their change times, which a program cannot set. Files are
 * stamped by a clock that may tick only every few milliseconds, so a mark waits until it is past the last known write.
 */
#include "workspace.h"

#include <sys/mman.h>
#include <time.h>

enum { LONGEST_TICK_MS = 20, MAX_PATH_SIZE = 4096 };

static int64_t last_write, mark;
/* The watches say nothing of the time before the last search. */
static bool searched, searched_before_mark;

static int64_t nanoseconds(struct timespec time) { return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec; }

static int64_t read_clock(clockid_t clock) {
    struct timespec now;
    if (clock_gettime(clock, &now)) die("reading the clock");
    return nanoseconds(now);
}

void note_write(void) { last_write = read_clock(CLOCK_REALTIME); }

/*
 * No file that is changed from now on gets an earlier time. Linux 6.13 and later give an exact time to a file whose last
 * one has been looked at, and then no earlier one to any other, so there is no tick to wait for.
 */
static int64_t stamp_probe(void) {
    int probe = memfd_create("clock", MFD_CLOEXEC);
    struct stat status;
    for (int stamps = 0; stamps < 2; stamps++) {
        if (futimens(probe, NULL) || fstat(probe, &status)) die("reading the clock");
    }
    close(probe);
    return nanoseconds(status.st_ctim);
}

void serve_mark(void) {
    int64_t deadline = now_ms() + LONGEST_TICK_MS;
    while ((mark = stamp_probe()) <= last_write && now_ms() < deadline) usleep(250);
    last_write = 0;
    searched_before_mark = searched;
    quiet_mark();
}

struct search_state {
    uint64_t room;
    char **folded;
    int64_t deadline;
};

static enum step report_if_changed(void *context, const struct visit *visit) {
    struct search_state *search = context;
    if (search->room == 0 || now_ms() > search->deadline) return STEP_STOP;
    if (S_ISDIR(visit->status.st_mode)) {
        return is_named(visit, search->folded) || path_size(visit) > MAX_PATH_SIZE ? STEP_OVER : STEP_INTO;
    }
    if (nanoseconds(visit->status.st_ctim) >= mark && path_size(visit) <= MAX_PATH_SIZE) {
        note_write();
        search->room--;
        put_path(visit);
        stream_add(5 + path_size(visit));
    }
    return STEP_OVER;
}

static enum step visit_entry(void *context, const struct visit *visit) {
    enum step step = report_if_changed(context, visit);
    quiet_visit(visit, step);
    return step;
}

void serve_changes(struct frame *request) {
    struct search_state search = {.deadline = now_ms() + SEARCH_MS};
    search.room = take_number(request, 4);
    search.folded = take_list(request);
    if (!searched_before_mark || !quiet_since_mark()) {
        quiet_begin_walk();
        quiet_end_walk(walk(workspace_open(), visit_entry, &search));
    }
    searched = true;
    searched_before_mark = false;
    free(search.folded);
    stream_end();
    reply(REPLY_OK);
}

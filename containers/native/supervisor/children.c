/* The table of the supervisor's children: their descriptors, their output, their ends, and freeing their places. */
#include "programs.h"

#include <sys/signalfd.h>

/* Bounded, since a process may still be writing. A pipe holds far less. */
enum { MOST_CHUNKS_IN_A_PIPE = 64 };

static const struct child NO_CHILD = {.output = {-1, -1, -1}, .turns = -1};

struct child children[CHILD_COUNT];

void children_init(void) {
    for (int index = 0; index < CHILD_COUNT; index++) children[index] = NO_CHILD;
    child_signals();
}

/* Readable when a child has changed state. Only SIGCHLD is blocked: a blocked signal is queued, not dropped. */
int child_signals(void) {
    static int fd = -1;
    if (fd < 0) {
        sigset_t set;
        sigemptyset(&set);
        sigaddset(&set, SIGCHLD);
        fd = signalfd(-1, &set, SFD_NONBLOCK | SFD_CLOEXEC);
        if (fd < 0 || sigprocmask(SIG_SETMASK, &set, NULL)) die("watching for children");
    }
    return fd;
}

/* Moves a new descriptor out of the way of the numbers that a child is given. */
int above_child_fds(int fd) {
    int moved = fcntl(fd, F_DUPFD_CLOEXEC, FD_COUNT);
    if (moved < 0) die("making a descriptor");
    close(fd);
    return moved;
}

size_t child_read(struct child *child, int stream, uint8_t chunk[static CHUNK_SIZE]) {
    int *fd = &child->output[stream];
    if (*fd < 0) return 0;
    ssize_t size = read(*fd, chunk, CHUNK_SIZE);
    if (size > 0) return (size_t)size;
    if (size == 0 || errno != EAGAIN) {
        close(*fd);
        *fd = -1;
    }
    return 0;
}

static bool collect_chunk(struct child *child, int stream) {
    uint8_t chunk[CHUNK_SIZE];
    size_t size = child_read(child, stream, chunk);
    backlog_add(&child->backlog[stream], chunk, size);
    return size > 0;
}

void child_collect(struct child *child) {
    for (int stream = 0; stream < TEXT_STREAMS; stream++) {
        for (int chunks = 0; chunks < MOST_CHUNKS_IN_A_PIPE && collect_chunk(child, stream); chunks++) continue;
    }
}

static bool is_collected(const struct child *child, int stream) {
    return child->pid && !child->relayed && child->output[stream] >= 0;
}

nfds_t background_watch(struct pollfd fds[static MAX_BACKGROUND_FDS]) {
    nfds_t count = 0;
    for (struct child *child = children + FIRST_INTERPRETER; child < children + CHILD_COUNT; child++) {
        for (int stream = 0; stream < TEXT_STREAMS; stream++) {
            if (is_collected(child, stream)) fds[count++] = (struct pollfd){child->output[stream], POLLIN, 0};
        }
    }
    return count;
}

void background_collect(const struct pollfd *fds, nfds_t count) {
    nfds_t next = 0;
    for (struct child *child = children + FIRST_INTERPRETER; child < children + CHILD_COUNT; child++) {
        for (int stream = 0; stream < TEXT_STREAMS && next < count; stream++) {
            if (is_collected(child, stream) && fds[next++].revents) collect_chunk(child, stream);
        }
    }
}

void child_close(struct child *child) {
    for (int stream = 0; stream < STREAM_COUNT; stream++) {
        if (child->output[stream] >= 0) close(child->output[stream]);
        child->output[stream] = -1;
    }
    if (child->turns >= 0) close(child->turns);
    child->turns = -1;
}

void child_release(struct child *child) {
    child_close(child);
    for (int stream = 0; stream < TEXT_STREAMS; stream++) backlog_clear(&child->backlog[stream]);
    *child = NO_CHILD;
}

/* What it printed last may tell why it ended, so that stays in its place for the next cell. */
static void release_interpreter(struct child *child) {
    child_collect(child);
    child_close(child);
    struct child successor = NO_CHILD;
    memcpy(successor.backlog, child->backlog, sizeof successor.backlog);
    *child = successor;
}

bool release_ended_interpreters(void) {
    bool any = false;
    for (struct child *child = children + FIRST_INTERPRETER; child < children + FIRST_JOB; child++) {
        if (!child->pid || child->running) continue;
        if (child->prepared) child_release(child);
        else release_interpreter(child);
        any = true;
    }
    return any;
}

/* As a shell reports it. One that has not been seen to end has been sent SIGKILL. */
int child_exit_code(const struct child *child) {
    if (child->running) return 128 + SIGKILL;
    return WIFSIGNALED(child->status) ? 128 + WTERMSIG(child->status) : WEXITSTATUS(child->status);
}

/* Collects the children that have ended, orphans included. Returns whether any are left. */
bool reap(void) {
    struct signalfd_siginfo ignored;
    if (read(child_signals(), &ignored, sizeof ignored) < 0 && errno != EAGAIN) die("watching for children");
    /* Bounded, so that a program which makes orphans without end cannot hold off its timeout. */
    for (int i = 0; i < 65536; i++) {
        int status;
        pid_t pid = waitpid(-1, &status, WNOHANG | __WALL);
        if (pid < 0) return errno != ECHILD;
        if (pid == 0) break;
        for (struct child *child = children; child < children + CHILD_COUNT; child++) {
            if (!child->running || child->pid != pid) continue;
            child->running = false;
            child->status = status;
        }
    }
    return true;
}

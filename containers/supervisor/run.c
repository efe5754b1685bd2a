/* One run: start the program, relay its output, and stop it at its limits. It ends when the main process does. */
#include "supervisor.h"

struct run {
    uint64_t number;
    uint64_t cap;
    uint64_t printed[2];
    struct child child;
    enum ending ending;
};

static void stop(struct run *run, enum ending ending) {
    if (run->ending == ENDING_EXITED) run->ending = ending;
}

/* Relays one chunk of stdout (0) or stderr (1). Returns whether more may be waiting. */
static bool relay(struct run *run, int stream) {
    int *fd = &run->child.output[stream];
    if (*fd < 0) return false;
    uint8_t chunk[CHUNK_SIZE];
    ssize_t size = read(*fd, chunk, sizeof chunk);
    if (size < 0 && errno == EAGAIN) return false;
    if (size <= 0) {
        close(*fd);
        *fd = -1;
        return false;
    }
    if (run->printed[stream] < run->cap) {
        uint64_t room = run->cap - run->printed[stream];
        put_bytes(chunk, (uint64_t)size < room ? (size_t)size : room);
        reply(stream ? REPLY_STDERR : REPLY_STDOUT);
    }
    run->printed[stream] += (uint64_t)size;
    if (run->printed[stream] > run->cap) stop(run, ENDING_OUTPUT_LIMIT);
    return true;
}

static void hear_server(struct run *run) {
    uint8_t buffer[4];
    struct frame frame;
    frame_read(&frame, buffer, sizeof buffer);
    if (frame.type != REQUEST_CANCEL) die("request during a run");
    if (take_number(&frame, 4) == run->number) stop(run, ENDING_CANCELLED);
}

static void watch(struct run *run, int64_t deadline) {
    while (!run->child.ended && run->ending == ENDING_EXITED) {
        struct pollfd fds[] = {
            {.fd = run->child.output[0], .events = POLLIN},
            {.fd = run->child.output[1], .events = POLLIN},
            {.fd = child_signals(), .events = POLLIN},
            {.fd = STDIN_FILENO, .events = POLLIN},
        };
        if (!await_events(fds, sizeof fds / sizeof *fds, deadline)) {
            reap(&run->child);
            if (!run->child.ended) stop(run, ENDING_TIMEOUT);
            return;
        }
        if (fds[0].revents) relay(run, 0);
        if (fds[1].revents) relay(run, 1);
        if (fds[2].revents) reap(&run->child);
        if (fds[3].revents) hear_server(run);
    }
}

void serve_run(struct frame *request) {
    struct run run = {.number = take_number(request, 4)};
    int64_t timeout = (int64_t)take_number(request, 4);
    run.cap = take_number(request, 4);
    char **argv = take_list(request);
    char **environment = take_list(request);

    uint64_t oom_kills = oom_kill_count();
    int64_t started = now_ms();
    run.child = child_start(argv, environment);
    free(argv);
    free(environment);
    watch(&run, started + timeout);
    int64_t duration = now_ms() - started;

    bool clean = kill_all(&run.child);
    for (int stream = 0; stream < 2; stream++) {
        while (clean && relay(&run, stream)) continue;
        if (run.child.output[stream] >= 0) close(run.child.output[stream]);
    }
    int status = run.child.status;
    int signal_number = !run.child.ended ? SIGKILL : WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    if (signal_number == SIGKILL && oom_kill_count() > oom_kills) stop(&run, ENDING_OUT_OF_MEMORY);

    put_number(run.ending, 1);
    put_number((uint64_t)(signal_number ? 128 + signal_number : WEXITSTATUS(status)), 1);
    put_number(clean, 1);
    put_number((uint64_t)duration, 4);
    put_number(run.printed[0], 8);
    put_number(run.printed[1], 8);
    reply(REPLY_OK);
}

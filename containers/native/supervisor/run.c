/*
 * One run: start the program or wake the live interpreter, relay its output, and stop it at its limits. A program's run
 * ends when its main process does; a cell's ends when the interpreter says so, or dies.
 */
#include "supervisor.h"

#include <sys/signalfd.h>

enum { PICTURES = 2 };

struct run {
    uint64_t number;
    uint64_t cap;
    uint64_t printed[STREAM_COUNT];
    struct child *child;
    int cell_code; /* -1 until the interpreter has finished the cell */
    enum ending ending;
};

static struct child interpreter = NO_CHILD_FIELDS;
static bool prepared; /* the interpreter was started ahead of time, and has run nothing yet */

static void stop(struct run *run, enum ending ending) {
    if (run->ending == ENDING_EXITED) run->ending = ending;
}

/* Relays one chunk of a stream. Returns whether more may be waiting. */
static bool relay(struct run *run, int stream) {
    int *fd = &run->child->output[stream];
    if (*fd < 0) return false;
    uint8_t chunk[CHUNK_SIZE];
    ssize_t size = read(*fd, chunk, sizeof chunk);
    if (size < 0 && errno == EAGAIN) return false;
    if (size <= 0) {
        close(*fd);
        *fd = -1;
        return false;
    }
    uint64_t cap = stream == PICTURES ? MAX_PICTURE_BYTES : run->cap;
    if (run->printed[stream] < cap) {
        uint64_t room = cap - run->printed[stream];
        put_bytes(chunk, (uint64_t)size < room ? (size_t)size : room);
        reply((enum reply)(REPLY_STDOUT + stream));
    }
    run->printed[stream] += (uint64_t)size;
    if (stream != PICTURES && run->printed[stream] > cap) stop(run, ENDING_OUTPUT_LIMIT);
    return true;
}

static void hear_server(struct run *run) {
    uint8_t buffer[4];
    struct frame frame;
    frame_read(&frame, buffer, sizeof buffer);
    if (frame.type != REQUEST_CANCEL) die("request during a run");
    if (take_number(&frame, 4) == run->number) stop(run, ENDING_CANCELLED);
}

static void hear_interpreter(struct run *run) {
    uint8_t code;
    ssize_t size = read(interpreter.turns, &code, 1);
    if (size == 1) {
        run->cell_code = code;
    } else if (size == 0 || errno != EAGAIN) {
        close(interpreter.turns); /* it is dying, or has become a program that ends like any other */
        interpreter.turns = -1;
    }
}

static void watch(struct run *run, int64_t deadline) {
    struct child *child = run->child;
    while (!child->ended && run->cell_code < 0 && run->ending == ENDING_EXITED) {
        struct pollfd fds[] = {
            {.fd = child->output[0], .events = POLLIN}, {.fd = child->output[1], .events = POLLIN},
            {.fd = child->output[2], .events = POLLIN}, {.fd = child_signals(), .events = POLLIN},
            {.fd = child->turns, .events = POLLIN},     {.fd = STDIN_FILENO, .events = POLLIN},
        };
        if (!await_events(fds, sizeof fds / sizeof *fds, deadline)) {
            reap(child, &interpreter);
            if (!child->ended) stop(run, ENDING_TIMEOUT);
            return;
        }
        for (int stream = 0; stream < STREAM_COUNT; stream++) {
            if (fds[stream].revents) relay(run, stream);
        }
        if (fds[3].revents) reap(child, &interpreter);
        if (fds[4].revents) hear_interpreter(run);
        if (fds[5].revents) hear_server(run);
    }
}

static void end_interpreter(void) {
    if (!kill_all(&interpreter, &interpreter)) die("ending the interpreter");
    child_release(&interpreter);
}

/* A stopped interpreter that changes state has been woken or killed, and nothing may run between runs. */
void await_request(void) {
    while (!interpreter.ended) {
        struct pollfd fds[] = {{.fd = child_signals(), .events = POLLIN}, {.fd = STDIN_FILENO, .events = POLLIN}};
        await_events(fds, 2, NEVER);
        if (!fds[0].revents) return;
        /* The news of the stop itself can come after the threads were seen to be stopped. */
        struct signalfd_siginfo change;
        bool late_stop = read(fds[0].fd, &change, sizeof change) == sizeof change && change.ssi_code == CLD_STOPPED;
        if (!late_stop || !freeze(&interpreter, &interpreter)) end_interpreter();
    }
}

static struct child start(char **argv, char **environment, enum mode mode) {
    struct child child = child_start(argv, environment, mode);
    if (child.pid < 0) { /* the interpreter's threads have used up the process limit */
        child_release(&child);
        end_interpreter();
        child = child_start(argv, environment, mode);
    }
    if (child.pid < 0) die("starting a program");
    return child;
}

/* A write that fails finds the interpreter dying, which the run then reports. */
static void wake_interpreter(void) {
    if (write(interpreter.turns, "", 1) == 1) kill(interpreter.pid, SIGCONT);
    else kill(interpreter.pid, SIGKILL);
}

/* Settles what a prepared interpreter becomes. Returns it, woken, if it is this run's program. */
static struct child claim_prepared(enum mode mode) {
    bool waiting = prepared && !interpreter.ended;
    prepared = mode == MODE_PREPARE;
    if (waiting && mode == MODE_FILE) end_interpreter(); /* its memory is the program's */
    if (!waiting || mode != MODE_SNIPPET) return NO_CHILD;
    wake_interpreter();
    struct child program = interpreter;
    interpreter = NO_CHILD;
    close(program.turns);
    program.turns = -1;
    return program;
}

static void drain(struct run *run) {
    for (int stream = 0; stream < STREAM_COUNT; stream++) {
        /* Bounded, in case the interpreter has been woken. A pipe holds far less. */
        for (int chunks = 0; chunks < 1024 && relay(run, stream); chunks++) continue;
    }
}

static int exit_code(struct run *run, uint64_t earlier_oom_kills) {
    if (run->cell_code >= 0 && run->ending == ENDING_EXITED) return run->cell_code;
    if (!run->child->ended) return run->cell_code >= 0 ? run->cell_code : 128 + SIGKILL;
    int status = run->child->status;
    if (!WIFSIGNALED(status)) return WEXITSTATUS(status);
    if (WTERMSIG(status) == SIGKILL && oom_kill_count() > earlier_oom_kills) stop(run, ENDING_OUT_OF_MEMORY);
    return 128 + WTERMSIG(status);
}

void serve_run(struct frame *request) {
    struct run run = {.number = take_number(request, 4), .cell_code = -1};
    uint64_t mode = take_number(request, 1);
    if (mode > MODE_PREPARE) die("unknown mode");
    int64_t timeout = (int64_t)take_number(request, 4);
    run.cap = take_number(request, 4);
    char **argv = take_list(request);
    char **environment = take_list(request);

    uint64_t oom_kills = oom_kill_count();
    int64_t started = now_ms();
    struct child program = claim_prepared((enum mode)mode);
    bool inherited = !interpreter.ended;
    run.child = mode == MODE_CELL || mode == MODE_PREPARE ? &interpreter : &program;
    if (run.child->ended) *run.child = start(argv, environment, (enum mode)mode);
    if (mode == MODE_CELL) wake_interpreter();
    free(argv);
    free(environment);
    watch(&run, started + timeout);
    int64_t duration = now_ms() - started;

    /* A cell that was stopped leaves its interpreter in no state to go on. */
    bool worth_keeping = run.child == &program || (run.cell_code >= 0 && run.ending == ENDING_EXITED);
    bool kept = !interpreter.ended && worth_keeping && freeze(run.child, &interpreter);
    bool clean = kept || kill_all(run.child, &interpreter);
    if (clean) drain(&run);
    int code = exit_code(&run, oom_kills);
    child_release(&program);
    if (!kept) child_release(&interpreter);
    inputs_clear();

    put_number(run.ending, 1);
    put_number((uint64_t)code, 1);
    put_number(clean, 1);
    put_number(!kept ? INTERPRETER_NONE : inherited ? INTERPRETER_SAME : INTERPRETER_NEW, 1);
    put_number((uint64_t)duration, 4);
    put_number(run.printed[0], 8);
    put_number(run.printed[1], 8);
    reply(REPLY_OK);
}

/*
 * One run: start the program or wake a live interpreter, relay its output, and stop it at its limits. A program's run
 * ends when its main process does; a cell's ends when the interpreter says so, or dies.
 */
#include "programs.h"

#include <sys/ioctl.h>

enum { INTERRUPT_GRACE_MS = 2000, CELL_START_MS = 100 };

/* Looks at a snippet's exit grow rarer as it runs on: the pause is 1 ms, plus its time so far divided by this. */
enum { LOOK_PAUSE_DIVISOR = 100 };

struct run {
    uint64_t number;
    struct launch launch;
    int64_t timeout;
    uint64_t cap;
    size_t slot;
    bool is_save; /* its mode is then MODE_SERVICE */
    struct child *child;
    uint64_t printed[STREAM_COUNT];
    int cell_code; /* -1 until the interpreter has finished the cell */
    enum ending ending;
};

/* What there was before a cell, and so is not the cell's to interrupt. */
static struct processes before_cell;

static bool uses_interpreter(enum mode mode) { return mode == MODE_CELL || mode == MODE_PREPARE || mode == MODE_SERVICE; }

static void stop(struct run *run, enum ending ending) {
    if (run->ending == ENDING_EXITED) run->ending = ending;
}

/* Relays one chunk of a stream. Returns whether more may be waiting. */
static bool relay(struct run *run, int stream) {
    if (stream != PICTURES && !run->child->relayed) return false;
    uint8_t chunk[CHUNK_SIZE];
    size_t size = child_read(run->child, stream, chunk);
    if (stream == PICTURES && run->child->owes_turn) return size > 0;
    uint64_t cap = stream != PICTURES ? run->cap : run->launch.mode == MODE_SERVICE ? UINT64_MAX : MAX_PICTURE_BYTES;
    uint64_t room = run->printed[stream] < cap ? cap - run->printed[stream] : 0;
    size_t sent = size < room ? size : room;
    if (sent > 0) {
        put_bytes(chunk, sent);
        reply((enum reply)(REPLY_STDOUT + stream));
    }
    run->printed[stream] += size;
    if (stream != PICTURES && sent < size) {
        if (run->launch.mode == MODE_COMMAND) backlog_add(&run->child->backlog[stream], chunk + sent, size - sent);
        else stop(run, ENDING_OUTPUT_LIMIT);
    }
    return size > 0;
}

/* A write that fails finds the interpreter dying, which the run then reports. */
static void wake(const struct run *run) {
    struct child *interpreter = run->child;
    enum mode mode = run->launch.mode;
    interpreter->prepared = false;
    uint8_t turn = run->is_save ? TURN_SAVE : mode == MODE_CELL ? TURN_CELL : mode == MODE_SERVICE ? TURN_SERVICE : TURN_SNIPPET;
    if (!interpreter->owes_turn && write(interpreter->turns, &turn, 1) != 1) kill(interpreter->pid, SIGKILL);
    else if (!policy) kill(interpreter->pid, SIGCONT);
    else if (!POLICY(POLICY_BACKGROUND)) family_signal((int)(interpreter - children), SIGCONT, NULL);
}

/* The save that was given up has ended, so this run's turn can begin. */
static void follow_save(struct run *run) {
    for (int chunks = 0; chunks < 32 && relay(run, PICTURES); chunks++) continue;
    run->child->owes_turn = false;
    if (run->ending == ENDING_EXITED) wake(run);
    else run->cell_code = 0;
}

static void hear_interpreter(struct run *run) {
    uint8_t code;
    ssize_t size = read(run->child->turns, &code, 1);
    if (size == 1 && run->child->owes_turn) {
        follow_save(run);
    } else if (size == 1) {
        run->cell_code = code;
    } else if (size == 0 || errno != EAGAIN) {
        close(run->child->turns); /* it is dying, or has become a program that ends like any other */
        run->child->turns = -1;
    }
}

static bool is_over(const struct run *run) { return !run->child->running || run->cell_code >= 0; }

/* Until the run is over, the deadline passes or its ending changes. */
static void watch(struct run *run, int64_t deadline) {
    struct child *child = run->child;
    for (enum ending ending = run->ending; !is_over(run) && run->ending == ending; jobs_clean_up(true)) {
        struct pollfd fds[] = {
            {.fd = child->relayed ? child->output[0] : -1, .events = POLLIN},
            {.fd = child->relayed ? child->output[1] : -1, .events = POLLIN},
            {.fd = child->output[PICTURES], .events = POLLIN},
            {.fd = child_signals(), .events = POLLIN},
            {.fd = child->turns, .events = POLLIN},
            {.fd = STDIN_FILENO, .events = POLLIN},
        };
        if (!await_events(fds, sizeof fds / sizeof *fds, deadline)) {
            reap();
            return;
        }
        for (int stream = 0; stream < STREAM_COUNT; stream++) {
            if (fds[stream].revents) relay(run, stream);
        }
        if (fds[3].revents) reap();
        if (fds[4].revents) hear_interpreter(run);
        if (fds[5].revents && hear_cancel(run->number)) stop(run, ENDING_CANCELLED);
    }
}

/*
 * Returns whether a spare's snippet was seen to exit cleanly, ahead of waitpid. No other kind of run may end so early:
 * the next one would find its memory and its locks still taken.
 */
static bool watch_snippet(struct run *run, int64_t started, long earlier_newest_pid) {
    int64_t deadline = started + run->timeout;
    for (int64_t now = started; now < deadline; now = now_ms()) {
        int64_t look = now + 1 + (now - started) / LOOK_PAUSE_DIVISOR;
        watch(run, look < deadline ? look : deadline);
        if (is_over(run) || run->ending != ENDING_EXITED) return false;
        if (notice_clean_exit(run->child, earlier_newest_pid)) return true;
    }
    return false;
}

/* Ends every process, background jobs included. */
static void end_interpreters(void) {
    if (!kill_all()) die("ending the interpreter");
    release_ended_interpreters();
}

static void start(struct run *run) {
    run->ending = child_start(run->child, &run->launch);
    if (run->ending == ENDING_PROCESS_LIMIT && !POLICY(POLICY_BACKGROUND)) {
        end_interpreters(); /* their threads have used up the limit */
        run->ending = child_start(run->child, &run->launch);
    }
    for (int stream = 0; stream < TEXT_STREAMS; stream++) {
        run->child->backlog[stream].tail = run->launch.mode == MODE_COMMAND ? run->cap : BETWEEN_CELLS_BYTES;
    }
}

static bool is_in_the_way(size_t slot, const struct run *run) {
    const struct child *child = &children[FIRST_INTERPRETER + slot];
    enum mode mode = run->launch.mode;
    if (!child->running || !child->prepared || mode == MODE_PREPARE) return false;
    bool memory_is_the_programs = slot == run->slot && mode == MODE_FILE && !POLICY(POLICY_BACKGROUND);
    return child->paused || memory_is_the_programs || (slot >= FIRST_SNIPPET_SLOT && mode != MODE_SNIPPET);
}

static void end_unwanted_preparations(const struct run *run) {
    bool any = false;
    for (size_t slot = 0; slot < INTERPRETER_SLOTS; slot++) {
        any |= children[FIRST_INTERPRETER + slot].doomed = is_in_the_way(slot, run);
    }
    if (any && !(POLICY(POLICY_BACKGROUND) ? end_strays(false) : freeze())) end_interpreters();
}

/* Chooses which child this run watches, and sets it going. Returns whether it is an interpreter from before. */
static bool begin(struct run *run) {
    enum mode mode = run->launch.mode;
    struct child *interpreter = &children[FIRST_INTERPRETER + run->slot];
    end_unwanted_preparations(run);
    /* What an interpreter has left must be gone before another takes its slot, and with it its mark. */
    if (release_ended_interpreters() && POLICY(POLICY_BACKGROUND) && !end_strays(false)) end_interpreters();
    bool inherited = interpreter->running;
    bool claimed = inherited && interpreter->prepared && mode == MODE_SNIPPET;
    run->child = claimed || uses_interpreter(mode) ? interpreter : &children[PROGRAM];
    if (!run->child->running) start(run);
    if (!run->child->running) return inherited;
    run->child->relayed = mode != MODE_SERVICE;
    for (int stream = 0; mode == MODE_CELL && stream < TEXT_STREAMS; stream++) {
        backlog_send_between_cells(&interpreter->backlog[stream], stream);
    }
    if (mode == MODE_PREPARE) {
        if (interpreter->paused) family_signal((int)(interpreter - children), SIGCONT, NULL);
        else if (inherited) run->cell_code = 0; /* it is ready already */
        interpreter->prepared |= !inherited;
        interpreter->paused = false;
    } else if (run->child == interpreter) {
        if (policy && !claimed) list_processes(&before_cell);
        wake(run);
    }
    if (claimed) {
        close(interpreter->turns);
        interpreter->turns = -1;
    }
    return inherited && !claimed;
}

static bool may_interrupt(enum mode mode) { return mode == MODE_SERVICE || (mode == MODE_CELL && POLICY(POLICY_FORGIVING)); }

static bool has_read_its_turn(const struct child *interpreter) {
    int unread;
    return ioctl(interpreter->turns, TIOCOUTQ, &unread) || unread == 0;
}

static void interrupt(struct run *run, int64_t started) {
    int64_t deadline = now_ms() + INTERRUPT_GRACE_MS, earliest = started + CELL_START_MS;
    /* A driver ignores SIGINT until it has begun the cell, and a cancel can come before that. */
    while (!is_over(run) && now_ms() < deadline) {
        if (!has_read_its_turn(run->child)) earliest = now_ms() + CELL_START_MS;
        else if (now_ms() >= earliest) break;
        watch(run, now_ms() + 10);
    }
    if (is_over(run)) return;
    input_mark_interrupt();
    /* To its main thread: another could be stopped before it handles the signal, and do so in the next cell. */
    tgkill(run->child->pid, run->child->pid, SIGINT);
    /* What has started during service code is the user's, from threads that run on. */
    if (policy && run->launch.mode == MODE_CELL) family_signal((int)(run->child - children), SIGINT, &before_cell);
    watch(run, deadline);
}

/* Kills what may not outlast the run. Returns whether that was seen to be gone. */
static bool clean_up(struct run *run) {
    enum mode mode = run->launch.mode;
    /* A cell that was stopped without an interrupt leaves its interpreter in no state to go on. */
    bool fit = uses_interpreter(mode) && run->cell_code >= 0 && (run->ending == ENDING_EXITED || may_interrupt(mode));
    run->child->paused = mode == MODE_PREPARE && run->ending == ENDING_CANCELLED && run->child->running;
    if (run->child->paused) family_signal((int)(run->child - children), SIGSTOP, NULL);
    run->child->doomed = run->child->running && !fit && !run->child->paused;
    bool any_stays = false;
    for (const struct child *child = children; child < children + CHILD_COUNT; child++) {
        any_stays |= child->running && !child->doomed;
    }
    return (any_stays && (POLICY(POLICY_BACKGROUND) ? end_strays(false) : freeze())) || kill_all();
}

static void drain(struct run *run) {
    for (int stream = 0; stream < STREAM_COUNT; stream++) {
        /* Bounded, in case what was kept is still printing. A pipe holds far less. */
        for (int chunks = 0; chunks < (run->child->running ? 32 : 1024) && relay(run, stream); chunks++) continue;
    }
}

static int exit_code(struct run *run, uint64_t earlier_oom_kills) {
    if (run->cell_code >= 0 && run->ending == ENDING_EXITED) return run->cell_code;
    if (!run->child->pid) return 0;
    int code = child_exit_code(run->child);
    /* A shell passes on its child's death as an exit code. */
    bool killed = !run->child->running && (WIFSIGNALED(run->child->status) || run->launch.mode == MODE_COMMAND);
    if (killed && code == 128 + SIGKILL && oom_kill_count() > earlier_oom_kills) stop(run, ENDING_OUT_OF_MEMORY);
    return code;
}

struct outcome {
    int code;
    bool clean;
    bool inherited;
    int64_t duration;
    unsigned remarks;
};

static struct outcome execute(struct run *run) {
    enum mode mode = run->launch.mode;
    uint64_t oom_kills = oom_kill_count();
    long earlier_newest_pid = mode == MODE_SNIPPET ? newest_pid() : 0;
    int64_t started = now_ms();
    struct outcome outcome = {.inherited = begin(run)};
    bool is_spares_snippet = mode == MODE_SNIPPET && run->child != &children[PROGRAM];
    if (is_spares_snippet) outcome.clean = watch_snippet(run, started, earlier_newest_pid);
    else watch(run, started + run->timeout);
    if (!is_over(run)) stop(run, ENDING_TIMEOUT);
    outcome.duration = now_ms() - started;
    if (!is_over(run) && run->is_save) {
        run->child->owes_turn = true;
        run->cell_code = 0;
    }
    if (!is_over(run) && may_interrupt(mode)) interrupt(run, started);
    if (POLICY(POLICY_BACKGROUND) && (mode == MODE_FILE || mode == MODE_COMMAND) && run->ending == ENDING_EXITED) {
        outcome.remarks |= (unsigned)family_outlives_its_founder(PROGRAM) << REMARK_LEFT_BEHIND;
    }
    if (!outcome.clean) outcome.clean = clean_up(run);
    if (outcome.clean) drain(run);
    for (int stream = 0; mode == MODE_COMMAND && stream < TEXT_STREAMS; stream++) {
        backlog_send(&run->child->backlog[stream], stream);
    }
    outcome.code = exit_code(run, oom_kills);
    run->child->relayed = false;
    child_release(&children[PROGRAM]);
    release_ended_interpreters();
    return outcome;
}

static unsigned live_interpreters(void) {
    unsigned live = 0;
    for (int slot = 0; slot < INTERPRETER_SLOTS; slot++) live |= (unsigned)children[FIRST_INTERPRETER + slot].running << slot;
    return live;
}

void serve_interpreters(void) {
    put_number(live_interpreters(), 1);
    reply(REPLY_OK);
}

static void answer(const struct run *run, struct outcome outcome) {
    unsigned live = live_interpreters();
    bool job = run->launch.mode == MODE_JOB;
    if ((job || outcome.code) && !has_only_loopback()) outcome.remarks |= 1 << REMARK_NO_LOCALHOST;
    bool kept = !job && live >> run->slot & 1;
    put_number(run->ending, 1);
    put_number((uint64_t)outcome.code, 1);
    put_number(outcome.clean, 1);
    put_number(!kept ? INTERPRETER_NONE : outcome.inherited ? INTERPRETER_SAME : INTERPRETER_NEW, 1);
    put_number((uint64_t)outcome.duration, 4);
    put_number(run->printed[0], 8);
    put_number(run->printed[1], 8);
    put_number(live, 1);
    put_number(outcome.remarks, 1);
    reply(REPLY_OK);
}

void serve_run(struct frame *request) {
    struct run run = {.number = take_number(request, 4), .cell_code = -1};
    uint64_t mode = take_number(request, 1);
    if (mode > MODE_SAVE) die("unknown mode");
    run.is_save = mode == MODE_SAVE;
    run.launch.mode = run.is_save ? MODE_SERVICE : (enum mode)mode;
    run.timeout = (int64_t)take_number(request, 4);
    run.cap = take_number(request, 4);
    run.launch.argv = take_list(request);
    run.launch.environment = take_list(request);
    run.slot = take_number(request, 1);
    run.launch.folder = take_string(request);
    run.launch.search_path = take_string(request);
    if (run.cap > MAX_CAP) die("oversized cap");
    if (mode != MODE_JOB && run.slot >= INTERPRETER_SLOTS) die("unusable slot");

    jobs_clean_up(false);
    struct outcome outcome = {.clean = true};
    if (mode == MODE_JOB) run.ending = job_start(run.slot, &run.launch, run.cap);
    else outcome = execute(&run);
    free(run.launch.argv);
    free(run.launch.environment);
    answer(&run, outcome);
    inputs_clear(); /* after the answer, since a fork's input takes a while to free */
}

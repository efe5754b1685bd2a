/*
 * The supervisor: a sandbox's init process, watchdog, file server and runner.
 *
 * It serves framed requests from stdin (protocol.h) and exits when stdin closes or its lifetime ends; the container
 * goes with it. Programs run as the same user, so it relies on three things to stay out of their reach:
 *
 *  - It is PID 1 and installs no handlers, so the kernel drops every signal sent from inside the namespace.
 *  - It is not dumpable, which closes ptrace, /proc/1/mem and /proc/1/fd.
 *  - Its file code trusts nothing about an entry but a descriptor that it holds, so programs may run beside it.
 *    workspace.h gives that argument in full.
 *
 * It has one thread, and waits in one place (lifetime.c). programs.h says what may run, and when.
 *
 * A program's failure is a result. Anything unexpected in the supervisor itself ends the sandbox.
 */
#include "supervisor.h"

#include <sys/prctl.h>

enum { MAX_LIFETIME_SECONDS = 86400 };

static void serve_hello(struct frame *request) {
    /* The server compares the versions, and can say what to do about a difference. */
    if (take_number(request, 4) == PROTOCOL_VERSION) adopt_policy((unsigned)take_number(request, 1));
    put_number(PROTOCOL_VERSION, 4);
    put_confinement();
    reply(REPLY_OK);
}

static void serve_lifetime(struct frame *request) {
    lifetime_limit((int64_t)take_number(request, 4));
    reply(REPLY_OK);
}

static void serve(struct frame *request) {
    switch (request->type) {
    case REQUEST_HELLO: serve_hello(request); break;
    case REQUEST_RUN: serve_run(request); break;
    case REQUEST_CHECK_JOB: serve_check_job(request); break;
    case REQUEST_JOBS: serve_jobs(); break;
    case REQUEST_INTERPRETERS: serve_interpreters(); break;
    case REQUEST_INPUT: serve_input(request); break;
    case REQUEST_LIFETIME: serve_lifetime(request); break;
    case REQUEST_CANCEL: break; /* it arrived after its run had ended */
    default:
        if (!serve_file_request(request)) die("unknown request");
    }
}

/* 0 unless the text is a number from 1 to the maximum. */
static long positive(const char *text, long maximum) {
    char *end;
    long value = strtol(text, &end, 10);
    return *end || value < 1 || value > maximum ? 0 : value;
}

int main(int argc, char **argv) {
    /* Anywhere else, kill(-1) would end every process of this user on the machine. */
    if (getpid() != 1) {
        fputs("supervisor: refusing to run, because it is not PID 1 of a PID namespace\n", stderr);
        return 2;
    }
    long pod_processes = argc == 4 && !strcmp(argv[2], "pod") ? positive(argv[3], MAX_PROCESSES) : 0;
    long seconds = argc == 2 || pod_processes ? positive(argv[1], MAX_LIFETIME_SECONDS) : 0;
    if (!seconds) {
        fputs("usage: supervisor LIFETIME_SECONDS [pod PROCESS_LIMIT]\n", stderr);
        return 2;
    }
    lifetime_limit(seconds);
    if (prctl(PR_SET_DUMPABLE, 0, 0, 0, 0)) die("becoming undumpable");
    confine();
    if (pod_processes) pod_start(pod_processes);
    frames_init();
    umask(022);
    children_init();

    static uint8_t buffer[MAX_PAYLOAD];
    for (;;) {
        struct frame request;
        await_request();
        frame_read(&request, buffer, sizeof buffer);
        serve(&request);
    }
}

/* What the supervisor's files offer each other. main.c describes the design. */
#ifndef SUPERVISOR_H
#define SUPERVISOR_H

#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "protocol.h"

#define WORKSPACE "/workspace"

/* lifetime.c: the clock, the only place that blocks, and the ways out. */
#define NEVER INT64_MAX
int64_t now_ms(void);
void lifetime_limit(int64_t seconds);
bool await_events(struct pollfd *fds, nfds_t count, int64_t deadline);
_Noreturn void die(const char *what);
void *must_resize(void *block, size_t count, size_t size);

/* frame.c: reading requests and writing replies. What take_* returns points into the frame. */
struct frame {
    uint8_t type;
    uint8_t *at;
    size_t left;
};
void frame_read(struct frame *frame, uint8_t *buffer, size_t capacity);
uint64_t take_number(struct frame *frame, size_t width);
char *take_string(struct frame *frame);
char **take_list(struct frame *frame); /* NULL-terminated; the caller frees the array */
void put_number(uint64_t value, size_t width);
void put_bytes(const void *bytes, size_t size);
void reply(enum reply type);

/* files.c */
bool serve_file_request(struct frame *request); /* false for a request of another kind */
/* paths.c: gives the workspace back its permissions, which a program may have taken, so that the next can start there. */
void workspace_unlock(void);

/* processes.c: starting programs, and ending all of them. */
enum { STREAM_COUNT = 3 };
struct child {
    pid_t pid;
    int output[STREAM_COUNT]; /* our ends of its stdout, stderr and pictures, or -1 */
    int turns;                /* our end of FD_TURNS, or -1 */
    bool ended;
    int status;
};
#define NO_CHILD_FIELDS {.pid = -1, .output = {-1, -1, -1}, .turns = -1, .ended = true}
#define NO_CHILD ((struct child)NO_CHILD_FIELDS)
int child_signals(void);
int above_child_fds(int fd);
struct child child_start(char **argv, char **environment, enum mode mode); /* .pid is -1 at the process limit */
void child_release(struct child *child);
bool reap(struct child *program, struct child *interpreter);
bool kill_all(struct child *program, struct child *interpreter);

/* freeze.c: false means that the interpreter cannot be kept, and that the caller must kill all. */
bool freeze(struct child *program, struct child *interpreter);

/* inputs.c */
int input_fd(enum input which);
void serve_input(struct frame *request);
void inputs_clear(void);

/* kernel.c */
bool read_small_file(int folder, const char *path, char *text, size_t capacity);
uint64_t oom_kill_count(void);

/* confinement.c: confine() adds the supervisor's own safeguards, and takes stock of all that hold. */
void confine(void);
void note_process_limit(uint64_t processes); /* one that is not the cgroup's, and was seen to act */
void put_confinement(void);

/* filters.c: false means that the filter was not seen to act. They need no-new-privileges, which confine() sets. */
bool deny_user_namespaces(void);
bool deny_other_socket_families(void);
bool deny_network_sockets(void);

/* network.c: false means that the caller has a network which cannot be closed off, and must run nothing. */
bool keep_offline(void);

/* pod.c: returns once the server's streams are ours and the sandbox is confined. */
void pod_start(long processes);

/* run.c */
void serve_run(struct frame *request);
void await_request(void);

#endif

/* What the supervisor's files offer each other. main.c describes the design. */
#ifndef SUPERVISOR_H
#define SUPERVISOR_H

#define _GNU_SOURCE
#include <dirent.h>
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

enum { MAX_PROCESSES = 4096 }; /* the highest limit that a sandbox can have */

/* failure.c */
_Noreturn void die(const char *what);
void *must_resize(void *block, size_t count, size_t size);

/* lifetime.c: the clock, and the only place that blocks. */
#define NEVER INT64_MAX
int64_t now_ms(void);
void lifetime_limit(int64_t seconds);
bool await_events(struct pollfd *fds, nfds_t count, int64_t deadline);

/* frame.c: reading requests and writing replies. What take_* returns points into the frame. */
struct frame {
    uint8_t type;
    uint8_t *at;
    size_t left;
};
void frames_init(void);
void frame_read(struct frame *frame, uint8_t *buffer, size_t capacity);
uint64_t take_number(struct frame *frame, size_t width);
char *take_string(struct frame *frame);
char **take_list(struct frame *frame); /* NULL-terminated; the caller frees the array */
bool hear_cancel(uint64_t number); /* reads the frame that waits, and returns whether it cancels that run */
void put_number(uint64_t value, size_t width);
void put_bytes(const void *bytes, size_t size);
void reply(enum reply type);

/* files.c */
bool serve_file_request(struct frame *request); /* false for a request of another kind */
/* paths.c: gives the workspace back its permissions, which a program may have taken, so that the next can start there. */
void workspace_unlock(void);

/* children.c */
void children_init(void);
int above_child_fds(int fd);
/* These let await_events take in the output of what runs in the background, whatever it is waiting for. */
enum { MAX_BACKGROUND_FDS = 2 * (INTERPRETER_SLOTS + JOB_SLOTS) };
nfds_t background_watch(struct pollfd fds[static MAX_BACKGROUND_FDS]);
void background_collect(const struct pollfd *fds, nfds_t count);

/* families.c */
bool users_code_lives(void); /* whether there is any process but interpreters that have run nothing yet */

/* inputs.c */
void serve_input(struct frame *request);

/* kernel.c */
bool read_small_file(int folder, const char *path, char *text, size_t capacity);
const char *stat_fields(int folder, const char *entry, char *text, size_t capacity);
DIR *open_threads(pid_t pid);
const char *next_thread(DIR *threads);
uint64_t oom_kill_count(void);
long newest_pid(void);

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
bool has_only_loopback(void);

/* pod.c: returns once the server's streams are ours and the sandbox is confined. */
void pod_start(long processes);

/* run.c */
void serve_run(struct frame *request);
void serve_interpreters(void);

/* jobs.c */
void serve_check_job(struct frame *request);
void serve_jobs(void);

/* policy.c */
void adopt_policy(unsigned wanted);

/* pause.c */
void pause_background(void);
void resume_background(void);

/* idle.c */
void await_request(void);

#endif

/*
 * What the files that run programs offer each other.
 *
 * The supervisor has a fixed table of children: the program of the run under way, the live interpreters and the jobs.
 * A child's *family* is the child and everything that descends from it. When a run ends, the program's family is
 * killed, and what else remains depends on the policy that the server sends in its greeting:
 *
 *  - By default only the interpreters remain, and they are stopped (freeze.c).
 *  - POLICY_FORGIVING keeps their families too.
 *  - POLICY_BACKGROUND leaves what is kept running, jobs included, and collects its output (backlog.c).
 */
#ifndef PROGRAMS_H
#define PROGRAMS_H

#include "supervisor.h"

enum {
    PROGRAM = 0,
    FIRST_INTERPRETER = 1,
    FIRST_JOB = FIRST_INTERPRETER + INTERPRETER_SLOTS,
    CHILD_COUNT = FIRST_JOB + JOB_SLOTS,
};

enum { TEXT_STREAMS = 2, PICTURES = 2, STREAM_COUNT = 3 };

/* policy.c */
extern unsigned policy;
#define POLICY(bit) (policy >> (bit) & 1)

/* backlog.c: output that waits, in bounded memory: its first `head` bytes and its last `tail`. */
struct backlog {
    uint8_t *bytes; /* NULL while it is empty */
    size_t head;
    size_t tail;
    uint64_t total;
};
void backlog_add(struct backlog *backlog, const uint8_t *bytes, size_t size);
void backlog_clear(struct backlog *backlog);

/* backlog_replies.c: both empty the backlog. */
void backlog_send(struct backlog *backlog, int stream);
void backlog_send_between_cells(struct backlog *backlog, int stream);

/* children.c: the table, and collecting those that end. */
struct child {
    pid_t pid;                /* 0 while this place in the table is free */
    bool running;             /* not yet seen to end */
    bool doomed;              /* it is the next to be killed, with its family */
    bool relayed;             /* the run under way reads its stdout and stderr, instead of the backlogs */
    bool prepared;            /* an interpreter that was started ahead of time, and has run nothing yet */
    bool paused;              /* one of those, stopped before it was ready */
    bool owes_turn;           /* an interpreter that has yet to end a save which nobody waits for */
    int status;               /* as waitpid gives it */
    int output[STREAM_COUNT]; /* our ends of its stdout, stderr and pictures, or -1 */
    int turns;                /* our end of FD_TURNS, or -1 */
    struct backlog backlog[TEXT_STREAMS];
};
extern struct child children[CHILD_COUNT];

size_t child_read(struct child *child, int stream, uint8_t chunk[static CHUNK_SIZE]); /* 0 if nothing waits */
void child_collect(struct child *child); /* moves all that its pipes hold to its backlogs */
int child_signals(void);
void child_close(struct child *child);   /* our ends, once it has ended */
void child_release(struct child *child); /* and frees its place */
bool release_ended_interpreters(void);   /* returns whether there were any */
int child_exit_code(const struct child *child);
bool reap(void);

/* processes.c: starting a child, and killing every process. */
struct launch {
    enum mode mode;
    char **argv;
    char **environment;
    const char *folder;      /* for a command or a job */
    const char *search_path; /* the same */
};
enum ending child_start(struct child *child, const struct launch *launch); /* ENDING_EXITED if it has started */
bool kill_all(void);

/* families.c: telling whose a process is. */
struct processes {
    size_t count;
    pid_t pids[MAX_PROCESSES];
};
void list_processes(struct processes *list); /* all but the supervisor */
bool is_among(pid_t pid, const struct processes *list);
bool family_found(int index);                /* makes the caller the first of that family */
int family_of(pid_t pid);
void family_signal(int index, int number, const struct processes *except);
bool family_outlives_its_founder(int index);
bool all_threads_are(pid_t pid, char state);
pid_t parent_of(pid_t pid);

/* strays.c: killing what may not stay. False means that it failed, and that the caller must kill all. */
struct survey {
    int alive;       /* processes that may not stay, and were not dead yet */
    int zombies;     /* the same, dead */
    int uncollected; /* those of the zombies that the supervisor has to reap */
    int kept;
    bool kept_are_stopped; /* looked at only without POLICY_BACKGROUND */
};
struct survey kill_strays_once(bool during_run);
bool end_strays(bool during_run);
bool zombies_are_bearable(struct survey survey);

/* freeze.c: the same, for when nothing may run between runs. */
bool freeze(void);
bool frozen_need_watching(void);
bool frozen_have_run(void);

/*
 * exiting.c: marks a running child as ended if only the freeing of its memory is left, nothing has been started since
 * newest_pid gave that number, and there is nothing to kill or stop.
 */
bool notice_clean_exit(struct child *child, long earlier_newest_pid);

/* inputs.c */
int input_fd(enum input which);
void input_mark_interrupt(void);
void inputs_clear(void);

/* jobs.c */
enum ending job_start(size_t slot, const struct launch *launch, size_t cap);
void jobs_clean_up(bool during_run); /* cleans up after those that have ended */

#endif

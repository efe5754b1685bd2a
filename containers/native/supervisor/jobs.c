/* Jobs: commands that run on between and during other requests. One ends with its first process, as a run does. */
#include "programs.h"

enum { STOP_GRACE_MS = 1000 };

static struct job {
    bool active; /* it is running, or has ended and has not been cleaned up after */
    bool stopping;
    bool left_behind;
    bool out_of_memory;
    uint64_t earlier_oom_kills;
} jobs[JOB_SLOTS];

static int64_t last_end;

enum ending job_start(size_t slot, const struct launch *launch, size_t cap) {
    if (slot >= JOB_SLOTS || jobs[slot].active || !POLICY(POLICY_BACKGROUND)) die("unusable slot");
    struct child *child = &children[FIRST_JOB + slot];
    child_release(child);
    jobs[slot] = (struct job){.earlier_oom_kills = oom_kill_count()};
    enum ending ending = child_start(child, launch);
    jobs[slot].active = child->running;
    for (int stream = 0; stream < TEXT_STREAMS; stream++) {
        child->backlog[stream] = (struct backlog){.head = cap / 2, .tail = cap - cap / 2};
    }
    return ending;
}

static void clean_up_job(int slot, bool during_run) {
    struct job *job = &jobs[slot];
    struct child *child = &children[FIRST_JOB + slot];
    job->left_behind = !job->stopping && family_outlives_its_founder(FIRST_JOB + slot);
    child->doomed = true;
    if (!end_strays(during_run) && !kill_all()) die("ending a job");
    job->out_of_memory =
        !job->stopping && child_exit_code(child) == 128 + SIGKILL && oom_kill_count() > job->earlier_oom_kills;
    child_collect(child);
    child_close(child);
    job->active = false;
    last_end = now_ms();
}

void jobs_clean_up(bool during_run) {
    /* From the start each time, since cleaning up after one can find that another has ended. */
    for (int slot = 0; slot < JOB_SLOTS; slot++) {
        if (!jobs[slot].active || children[FIRST_JOB + slot].running) continue;
        clean_up_job(slot, during_run);
        slot = -1;
    }
}

/* Returns false if the server cancels the wait. */
static bool await_end(const struct child *child, int64_t deadline, uint64_t number) {
    reap();
    for (jobs_clean_up(false); child->running; jobs_clean_up(false)) {
        struct pollfd fds[] = {{.fd = child_signals(), .events = POLLIN}, {.fd = STDIN_FILENO, .events = POLLIN}};
        if (!await_events(fds, 2, deadline)) break;
        if (fds[0].revents) reap();
        if (fds[1].revents && hear_cancel(number)) return false;
    }
    return true;
}

/* Asks first, so that a server can write its last lines. */
static bool stop(int slot, uint64_t number) {
    jobs[slot].stopping = true;
    family_signal(FIRST_JOB + slot, SIGTERM, NULL);
    bool wanted = await_end(&children[FIRST_JOB + slot], now_ms() + STOP_GRACE_MS, number);
    if (jobs[slot].active) clean_up_job(slot, false);
    return wanted;
}

void serve_check_job(struct frame *request) {
    uint64_t number = take_number(request, 4);
    int slot = (int)take_number(request, 1);
    int64_t wait = (int64_t)take_number(request, 4);
    bool stopping = take_number(request, 1);
    if (slot >= JOB_SLOTS || !children[FIRST_JOB + slot].pid) die("unusable slot");
    struct child *child = &children[FIRST_JOB + slot];
    bool wanted = stopping && child->running ? stop(slot, number) : await_end(child, now_ms() + wait, number);
    /* A cancelled call gets no reply, so the output is kept for the next one. */
    if (wanted) {
        child_collect(child);
        for (int stream = 0; stream < TEXT_STREAMS; stream++) backlog_send(&child->backlog[stream], stream);
    }
    const struct job *job = &jobs[slot];
    put_number(job->active, 1);
    put_number(!wanted ? ENDING_CANCELLED : job->out_of_memory ? ENDING_OUT_OF_MEMORY : ENDING_EXITED, 1);
    put_number(job->active ? 0 : (uint64_t)child_exit_code(child), 1);
    put_number((unsigned)job->left_behind << REMARK_LEFT_BEHIND | (unsigned)!has_only_loopback() << REMARK_NO_LOCALHOST, 1);
    reply(REPLY_OK);
}

void serve_jobs(void) {
    jobs_clean_up(false);
    uint32_t running = 0;
    for (int slot = 0; slot < JOB_SLOTS; slot++) running |= (uint32_t)jobs[slot].active << slot;
    int64_t quiet = running ? 0 : now_ms() - last_end;
    put_number(running, 4);
    put_number((uint64_t)(quiet < INT32_MAX ? quiet : INT32_MAX), 4);
    reply(REPLY_OK);
}

/* Starting a program with nothing of the supervisor's, and ending everything it started. */
#include "supervisor.h"

#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>

enum { KILL_DEADLINE_MS = 5000, KILL_REPEAT_MS = 50, CANNOT_START = 127, LARGEST_PIPE = 1 << 20 };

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

/* Makes the kernel choose the program, not the supervisor, when memory runs out. gVisor has no use for it. */
static void volunteer_for_oom_kill(void) {
    int fd = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
    if (fd >= 0) dprintf(fd, "1000");
}

/* Moves a new descriptor out of the way of the numbers that a child is given. */
int above_child_fds(int fd) {
    int moved = fcntl(fd, F_DUPFD_CLOEXEC, FD_COUNT);
    if (moved < 0) die("making a descriptor");
    close(fd);
    return moved;
}

static _Noreturn void become(char **argv, char **environment, const int *fds, int count) {
    for (int fd = 0; fd < count; fd++) {
        if (dup2(fds[fd], fd) < 0) _exit(CANNOT_START);
    }
    for (int number = 1; number < NSIG; number++) signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setsid();
    /* The server's stream is closed by now. An undumpable process may not write its own /proc files. */
    prctl(PR_SET_DUMPABLE, 1, 0, 0, 0);
    volunteer_for_oom_kill();
    if (!keep_offline()) {
        dprintf(STDERR_FILENO, "cannot start %s: the sandbox has a network that cannot be closed off\n", argv[0]);
        _exit(CANNOT_START);
    }
    environ = environment;
    if (chdir(WORKSPACE) == 0) execvp(argv[0], argv);
    dprintf(STDERR_FILENO, "cannot start %s: %s\n", argv[0], strerror(errno));
    _exit(CANNOT_START);
}

/* Returns the child's end, and stores ours. */
static int connect_child(int *ours, bool both_ways) {
    int ends[2];
    int failed = both_ways ? socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) : pipe2(ends, O_CLOEXEC);
    if (failed) die("making pipes");
    *ours = ends[0];
    if (fcntl(*ours, F_SETFL, O_NONBLOCK)) die("making pipes");
    return above_child_fds(ends[1]);
}

struct child child_start(char **argv, char **environment, enum mode mode) {
    if (!argv[0]) die("empty command");
    workspace_unlock();
    struct child child = NO_CHILD;
    int count = mode == MODE_FILE ? FD_PICTURES : mode == MODE_SNIPPET ? FD_CODE : FD_COUNT;
    int fds[FD_COUNT] = {[STDIN_FILENO] = input_fd(INPUT_STDIN), [FD_CODE] = input_fd(INPUT_CODE)};
    for (int fd = STDOUT_FILENO; fd < count; fd++) {
        if (fd == FD_TURNS) fds[fd] = connect_child(&child.turns, true);
        else if (fd != FD_CODE) fds[fd] = connect_child(&child.output[fd - 1], false);
    }
    /* Node queues what a full pipe refuses, and loses it in a busy loop or at process.exit(). The drivers see to that
     * themselves, which spares the allowance of pipe memory that all sandboxes share. */
    for (int stream = 0; mode == MODE_FILE && stream < 2; stream++) {
        fcntl(child.output[stream], F_SETPIPE_SZ, LARGEST_PIPE);
    }
    child.pid = fork();
    if (child.pid == 0) become(argv, environment, fds, count);
    for (int fd = STDOUT_FILENO; fd < count; fd++) {
        if (fd != FD_CODE) close(fds[fd]);
    }
    child.ended = child.pid < 0;
    return child;
}

/* Closes our ends, once the child has ended. */
void child_release(struct child *child) {
    for (int stream = 0; stream < STREAM_COUNT; stream++) {
        if (child->output[stream] >= 0) close(child->output[stream]);
    }
    if (child->turns >= 0) close(child->turns);
    *child = NO_CHILD;
}

static void note_end(struct child *child, pid_t pid, int status) {
    if (pid == child->pid && !child->ended) {
        child->ended = true;
        child->status = status;
    }
}

/* Collects the children that have ended, orphans included. Returns whether any are left. */
bool reap(struct child *program, struct child *interpreter) {
    struct signalfd_siginfo ignored;
    if (read(child_signals(), &ignored, sizeof ignored) < 0 && errno != EAGAIN) die("watching for children");
    /* Bounded, so that a program which makes orphans without end cannot hold off its timeout. */
    for (int i = 0; i < 65536; i++) {
        int status;
        pid_t pid = waitpid(-1, &status, WNOHANG | __WALL);
        if (pid < 0) return errno != ECHILD;
        if (pid == 0) break;
        note_end(program, pid, status);
        note_end(interpreter, pid, status);
    }
    return true;
}

/* Every process descends from PID 1, so having no children proves that all are gone. */
bool kill_all(struct child *program, struct child *interpreter) {
    if (getpid() != 1) die("not PID 1");
    int64_t deadline = now_ms() + KILL_DEADLINE_MS;
    do {
        kill(-1, SIGKILL);
        if (!reap(program, interpreter)) return true;
        await_events(&(struct pollfd){.fd = child_signals(), .events = POLLIN}, 1, now_ms() + KILL_REPEAT_MS);
    } while (now_ms() < deadline);
    return false;
}

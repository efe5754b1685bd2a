/* Starting a program with nothing of the supervisor's, and ending everything it started. */
#include "supervisor.h"

#include <sys/prctl.h>
#include <sys/signalfd.h>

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

static _Noreturn void become(char **argv, char **environment, const int stdio[static 3]) {
    for (int fd = 0; fd < 3; fd++) {
        if (dup2(stdio[fd], fd) < 0) _exit(CANNOT_START);
    }
    for (int number = 1; number < NSIG; number++) signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setsid();
    /* The server's stream is closed by now. An undumpable process may not write its own /proc files. */
    prctl(PR_SET_DUMPABLE, 1, 0, 0, 0);
    volunteer_for_oom_kill();
    environ = environment;
    if (chdir(WORKSPACE) == 0) execvp(argv[0], argv);
    dprintf(STDERR_FILENO, "cannot start %s: %s\n", argv[0], strerror(errno));
    _exit(CANNOT_START);
}

struct child child_start(char **argv, char **environment) {
    int in[2], out[2], err[2];
    if (!argv[0]) die("empty command");
    if (pipe2(in, O_CLOEXEC) || pipe2(out, O_CLOEXEC) || pipe2(err, O_CLOEXEC)) die("making pipes");
    folder_close(workspace_open());
    struct child child = {.output = {out[0], err[0]}};
    for (int i = 0; i < 2; i++) {
        /* Node queues what a full pipe refuses, and loses it in a busy loop or at process.exit(). */
        fcntl(child.output[i], F_SETPIPE_SZ, LARGEST_PIPE);
        if (fcntl(child.output[i], F_SETFL, O_NONBLOCK)) die("making pipes");
    }
    child.pid = fork();
    if (child.pid < 0) die("starting a program");
    if (child.pid == 0) become(argv, environment, (int[]){in[0], out[1], err[1]});
    close(in[0]);
    close(in[1]);
    close(out[1]);
    close(err[1]);
    return child;
}

/* Collects the children that have ended, orphans included. Returns whether any are left. */
bool reap(struct child *child) {
    struct signalfd_siginfo ignored;
    if (read(child_signals(), &ignored, sizeof ignored) < 0 && errno != EAGAIN) die("watching for children");
    /* Bounded, so that a program which makes orphans without end cannot hold off its timeout. */
    for (int i = 0; i < 65536; i++) {
        int status;
        pid_t pid = waitpid(-1, &status, WNOHANG | __WALL);
        if (pid < 0) return errno != ECHILD;
        if (pid == 0) break;
        if (pid == child->pid && !child->ended) {
            child->ended = true;
            child->status = status;
        }
    }
    return true;
}

/* Every process descends from PID 1, so having no children proves that all are gone. */
bool kill_all(struct child *child) {
    if (getpid() != 1) die("not PID 1");
    int64_t deadline = now_ms() + KILL_DEADLINE_MS;
    do {
        kill(-1, SIGKILL);
        if (!reap(child)) return true;
        await_events(&(struct pollfd){.fd = child_signals(), .events = POLLIN}, 1, now_ms() + KILL_REPEAT_MS);
    } while (now_ms() < deadline);
    return false;
}

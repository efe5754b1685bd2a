/*
 * Starting in a Kubernetes Pod, which cannot be told all that an engine can.
 *
 * A node copies a container's own stdout to its logs, but not that of an exec. So the server execs the relay in a
 * second container, out of the programs' sight, and the relay passes its streams here. The relay that is PID 1 of that
 * container connects too, only to learn when to end. Nothing is listening by the time a program runs.
 */
#include "supervisor.h"

#include <mntent.h>
#include <sys/resource.h>

#include "pod.h"

enum { OPEN_FILES = 4096 };

static int await_readable(int fd, int64_t deadline) {
    if (!await_events(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, deadline)) die("waiting for the server");
    return fd;
}

/* Returns whether this relay brought streams, which then replace ours. Its connection stays open until we exit. */
static bool meet_relay(int listener, int64_t deadline) {
    int relay = above_child_fds(accept4(await_readable(listener, deadline), NULL, NULL, SOCK_CLOEXEC));
    union pod_streams control;
    struct msghdr message = {.msg_iov = &(struct iovec){.iov_base = &(char){0}, .iov_len = 1},
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control};
    if (recvmsg(await_readable(relay, deadline), &message, MSG_CMSG_CLOEXEC) != 1) die("hearing the relay");
    struct cmsghdr *header = CMSG_FIRSTHDR(&message);
    if (!header) return false;

    int streams[POD_STREAMS];
    if (header->cmsg_type != SCM_RIGHTS || header->cmsg_len != CMSG_LEN(sizeof streams)) die("taking the streams");
    memcpy(streams, CMSG_DATA(header), sizeof streams);
    for (int fd = 0; fd < POD_STREAMS; fd++) {
        if (dup2(streams[fd], fd) < 0) die("taking the streams");
        close(streams[fd]);
    }
    return true;
}

static void take_streams(void) {
    int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (bind(listener, (struct sockaddr *)&POD_ADDRESS, sizeof POD_ADDRESS) || listen(listener, 2)) die("listening");
    int64_t deadline = now_ms() + POD_MEETING_MS;
    bool first = meet_relay(listener, deadline);
    if (meet_relay(listener, deadline) == first) die("meeting the relays");
    close(listener);
}

static void limit(__rlimit_resource_t resource, rlim_t soft, rlim_t hard) {
    struct rlimit old;
    if (getrlimit(resource, &old)) die("reading a limit");
    if (old.rlim_max < hard) hard = old.rlim_max;
    if (setrlimit(resource, &(struct rlimit){soft < hard ? soft : hard, hard})) die("setting a limit");
}

/* The kernel counts processes by user, and each Pod has a user of its own. Returns whether the limit is seen to act. */
static bool limit_processes(rlim_t count) {
    limit(RLIMIT_NPROC, 1, count);
    pid_t child = fork();
    if (child == 0) _exit(0);
    bool refused = child < 0 && errno == EAGAIN;
    limit(RLIMIT_NPROC, count, count);
    return refused;
}

static bool is_among(const char *word, const char *const *words) {
    while (*words && strcmp(word, *words)) words++;
    return *words;
}

/* An image's VOLUME, or a termination log that is not sealed off, would let a program write to the node's disk. */
static bool can_write_to_disk(void) {
    static const char *const diskless[] = {"tmpfs", "devtmpfs", "dev",    "devpts",  "mqueue",
                                           "proc",  "sysfs",    "cgroup", "cgroup2", NULL};
    /* The server has checked that these are memory, which does not show under every runtime. */
    static const char *const volumes[] = {WORKSPACE, "/tmp", "/dev/shm", NULL};
    FILE *mounts = setmntent("/proc/self/mounts", "re");
    if (!mounts) die("listing mounts");
    bool found = false;
    for (struct mntent *mount; !found && (mount = getmntent(mounts));) {
        if (hasmntopt(mount, "ro") || is_among(mount->mnt_type, diskless) || is_among(mount->mnt_dir, volumes)) continue;
        struct stat status;
        if (stat(mount->mnt_dir, &status)) found = errno != EACCES;
        else found = S_ISDIR(status.st_mode) || !access(mount->mnt_dir, W_OK);
    }
    endmntent(mounts);
    return found;
}

static enum pod_verdict confine_pod(rlim_t processes) {
    limit(RLIMIT_CORE, 1, 1); /* too small for a file, and unlike 0 it also stops a dump to a pipe */
    limit(RLIMIT_NOFILE, OPEN_FILES, OPEN_FILES);
    /* For the supervisor too, since under gVisor a program can reach it. */
    if (!keep_offline()) return POD_ONLINE;
    if (can_write_to_disk()) return POD_WRITABLE_DISK;
    if (!limit_processes(processes)) return POD_NO_PROCESS_LIMIT;
    note_process_limit(processes);
    return POD_READY;
}

void pod_start(long processes) {
    take_streams();
    uint8_t verdict = (uint8_t)confine_pod((rlim_t)processes);
    if (write(STDOUT_FILENO, &verdict, 1) != 1) die("greeting the server");
    if (verdict == POD_READY) return;
    /* Ending at once could take the verdict with it. */
    await_readable(STDIN_FILENO, now_ms() + POD_MEETING_MS);
    _exit(1);
}

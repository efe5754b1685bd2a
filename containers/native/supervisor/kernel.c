/* What the kernel reports in /proc and /sys. */
#include "supervisor.h"

/* Reads the start of a file as a C string. */
bool read_small_file(int folder, const char *path, char *text, size_t capacity) {
    int fd = openat(folder, path, O_RDONLY | O_CLOEXEC);
    if (fd < 0 && (errno == EMFILE || errno == ENFILE || errno == ENOMEM)) die("opening a kernel file");
    if (fd < 0) return false;
    ssize_t size = read(fd, text, capacity - 1);
    close(fd);
    text[size > 0 ? size : 0] = 0;
    return size > 0;
}

/* What follows the name in a stat file: the state, the parent and so on. NULL for a process that is gone. */
const char *stat_fields(int folder, const char *entry, char *text, size_t capacity) {
    char path[300];
    snprintf(path, sizeof path, "%s/stat", entry);
    const char *name_end = read_small_file(folder, path, text, capacity) ? strrchr(text, ')') : NULL;
    return name_end && name_end[1] && name_end[2] ? name_end + 2 : NULL;
}

DIR *open_threads(pid_t pid) {
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/task", pid);
    return opendir(path);
}

/* The next thread's entry in that folder, or NULL. */
const char *next_thread(DIR *threads) {
    for (struct dirent *entry; (entry = readdir(threads));) {
        if (entry->d_name[0] != '.') return entry->d_name;
    }
    return NULL;
}

/* How often the kernel has killed for memory in this container; always 0 where no cgroup shows, as under gVisor. */
uint64_t oom_kill_count(void) {
    static const char *const counters[] = {"/sys/fs/cgroup/memory.events", "/sys/fs/cgroup/memory/memory.oom_control"};
    static const char field[] = "\noom_kill ";
    for (size_t i = 0; i < sizeof counters / sizeof *counters; i++) {
        char text[512];
        const char *found = read_small_file(AT_FDCWD, counters[i], text, sizeof text) ? strstr(text, field) : NULL;
        if (found) return strtoull(found + strlen(field), NULL, 10);
    }
    return 0;
}

/* The last PID that was given out in this namespace. Threads get one too. */
long newest_pid(void) {
    char text[128];
    const char *field = read_small_file(AT_FDCWD, "/proc/loadavg", text, sizeof text) ? strrchr(text, ' ') : NULL;
    if (!field) die("reading the newest PID");
    return atol(field);
}

/* Tells an out-of-memory kill from any other SIGKILL. */
#include "supervisor.h"

/* How often the kernel has killed for memory in this container; always 0 where no cgroup shows, as under gVisor. */
uint64_t oom_kill_count(void) {
    static const char *const counters[] = {"/sys/fs/cgroup/memory.events", "/sys/fs/cgroup/memory/memory.oom_control"};
    static const char field[] = "\noom_kill ";
    for (size_t i = 0; i < sizeof counters / sizeof *counters; i++) {
        int fd = open(counters[i], O_RDONLY | O_CLOEXEC);
        if (fd < 0) continue;
        char text[512] = {0};
        ssize_t size = read(fd, text, sizeof text - 1);
        close(fd);
        const char *found = size > 0 ? strstr(text, field) : NULL;
        if (found) return strtoull(found + strlen(field), NULL, 10);
    }
    return 0;
}

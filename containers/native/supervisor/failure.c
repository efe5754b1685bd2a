/* The way out when something unexpected happens. It ends the sandbox. */
#include "supervisor.h"

_Noreturn void die(const char *what) {
    int cause = errno;
    fcntl(STDERR_FILENO, F_SETFL, O_NONBLOCK);
    fprintf(stderr, "supervisor: %s (last errno %d)\n", what, cause);
    _exit(1);
}

void *must_resize(void *block, size_t count, size_t size) {
    void *resized = reallocarray(block, count, size);
    if (!resized) die("out of memory");
    return resized;
}

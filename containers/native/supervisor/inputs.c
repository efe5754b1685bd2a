/*
 * What a run is given besides its arguments: its stdin, and a cell's code. Each is a file in memory, which a program
 * inherits. A live interpreter keeps its descriptors, and so finds each cell's input in the same place. Any other
 * program gets a file of its own, since it may be running beside an interpreter.
 */
#include "programs.h"

#include <sys/mman.h>

static struct {
    int fd;
    off_t size;
} inputs[INPUT_COUNT] = {{.fd = -1}, {.fd = -1}, {.fd = -1}};

int input_fd(enum input which) {
    if (inputs[which].fd < 0) inputs[which].fd = above_child_fds(memfd_create("input", MFD_CLOEXEC));
    return inputs[which].fd;
}

void serve_input(struct frame *request) {
    uint64_t which = take_number(request, 1);
    if (which >= INPUT_COUNT) die("unknown input");
    if (pwrite(input_fd((enum input)which), request->at, request->left, inputs[which].size) != (ssize_t)request->left) {
        die("storing input");
    }
    inputs[which].size += (off_t)request->left;
}

/* Adds a line end to the cell's code. By that, Python's driver tells our SIGINT from one that the code sends itself. */
void input_mark_interrupt(void) {
    if (pwrite(input_fd(INPUT_CODE), "\n", 1, inputs[INPUT_CODE].size) == 1) inputs[INPUT_CODE].size++;
}

/* A program shares the position and the flags, and may have changed either, or written. */
void inputs_clear(void) {
    if (inputs[INPUT_OWN_STDIN].fd >= 0) close(inputs[INPUT_OWN_STDIN].fd);
    inputs[INPUT_OWN_STDIN].fd = -1;
    inputs[INPUT_OWN_STDIN].size = 0;
    for (enum input which = 0; which < INPUT_OWN_STDIN; which++) {
        int fd = input_fd(which);
        if (ftruncate(fd, 0) || lseek(fd, 0, SEEK_SET) || fcntl(fd, F_SETFL, 0)) die("clearing input");
        inputs[which].size = 0;
    }
}

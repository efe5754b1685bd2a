/*
 * The second container of a Kubernetes Pod; supervisor/pod.c says why there is one.
 *
 *   relay hold        keeps the container alive for as long as the supervisor is
 *   relay hand-over   does the same, after giving the supervisor its stdin, stdout and stderr
 */
#define _GNU_SOURCE
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "supervisor/pod.h"

enum { RETRY_MS = 5 };

static _Noreturn void fail(const char *what) {
    perror(what);
    exit(1);
}

/* The containers of a Pod start in no promised order. */
static int reach_supervisor(void) {
    for (int waited = 0; waited < POD_MEETING_MS; waited += RETRY_MS) {
        int fd = socket(AF_UNIX, SOCK_STREAM, 0);
        if (!connect(fd, (struct sockaddr *)&POD_ADDRESS, sizeof POD_ADDRESS)) return fd;
        close(fd);
        usleep(RETRY_MS * 1000);
    }
    fail("relay: reaching the supervisor");
}

int main(int argc, char **argv) {
    bool handing_over = argc == 2 && !strcmp(argv[1], "hand-over");
    if (!handing_over && (argc != 2 || strcmp(argv[1], "hold"))) {
        fputs("usage: relay hold | hand-over\n", stderr);
        return 2;
    }
    int supervisor = reach_supervisor();
    char byte = 0;
    struct msghdr message = {.msg_iov = &(struct iovec){.iov_base = &byte, .iov_len = 1}, .msg_iovlen = 1};
    int streams[POD_STREAMS] = {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO};
    union pod_streams control = {
        .header = {.cmsg_len = CMSG_LEN(sizeof streams), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS}};
    if (handing_over) {
        memcpy(CMSG_DATA(&control.header), streams, sizeof streams);
        message.msg_control = &control;
        message.msg_controllen = sizeof control;
    }
    if (sendmsg(supervisor, &message, MSG_NOSIGNAL) != 1) fail("relay: greeting the supervisor");
    /* The supervisor never writes here, so this returns when it ends, at its lifetime at the latest. */
    return read(supervisor, &byte, 1) != 0;
}

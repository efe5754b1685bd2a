/* What the fuzzer's files offer each other. harness.c describes the design. */
#ifndef FUZZ_H
#define FUZZ_H

#include "workspace.h"

#include "protocol_files.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* conversation.c: the bytes that a server might send, and the room in the workspace. Both follow from the seed. */
struct conversation {
    uint8_t bytes[2 * MAX_PAYLOAD];
    size_t size;
    unsigned inodes;
};
void invent(struct conversation *conversation, uint64_t seed);
size_t frame_size(const struct conversation *conversation, size_t at); /* with its header, and cut to what is there */

/* subject.c: a new supervisor. */
struct subject {
    pid_t pid;
    int requests;
    int replies;
    int complaints; /* a file that holds its stderr */
};
struct subject subject_start(unsigned inodes);
void must(bool done, const char *what);

#endif

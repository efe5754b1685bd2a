/*
 * Writes a batch of files, all or none. Each is staged under a random name in the workspace, where no program is
 * running to see it, and renamed into place at the commit. A batch that does not fit leaves nothing behind.
 */
#include "supervisor.h"

#include <inttypes.h>
#include <sys/random.h>

enum { MAX_BATCH = 1 << 20, STAGED_NAME_SIZE = 64 };

static struct {
    char **paths;
    size_t count;
    uint64_t nonce;
    int fd;
    bool overflowed;
} batch = {.fd = -1};

static void staged_name(size_t index, char name[static STAGED_NAME_SIZE]) {
    snprintf(name, STAGED_NAME_SIZE, WORKSPACE "/.staged-%016" PRIx64 "-%zu", batch.nonce, index);
}

static void note_failure(void) {
    if (errno != ENOSPC && errno != ENOMEM) die("staging a file");
    batch.overflowed = true;
}

static void close_staged(void) {
    if (batch.fd >= 0) close(batch.fd);
    batch.fd = -1;
}

void serve_stage(struct frame *request) {
    const char *path = take_string(request);
    close_staged();
    if (batch.overflowed) return;
    if (batch.count == MAX_BATCH) die("oversized batch");
    if (batch.count == 0) {
        folder_close(workspace_open());
        if (getrandom(&batch.nonce, sizeof batch.nonce, 0) != sizeof batch.nonce) die("naming a batch");
    }
    char name[STAGED_NAME_SIZE];
    staged_name(batch.count, name);
    batch.fd = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
    if (batch.fd < 0) {
        note_failure();
        return;
    }
    batch.paths = must_resize(batch.paths, batch.count + 1, sizeof *batch.paths);
    batch.paths[batch.count++] = strcpy(must_resize(NULL, strlen(path) + 1, 1), path);
}

void serve_chunk(struct frame *request) {
    while (request->left > 0 && !batch.overflowed) {
        ssize_t written = write(batch.fd, request->at, request->left);
        if (written < 0) {
            note_failure();
            return;
        }
        request->at += written;
        request->left -= (size_t)written;
    }
}

static void move_into_place(const char *staged, const char *path) {
    struct place place = place_find(path, true);
    if (place.kind != KIND_MISSING && place.kind != KIND_FILE) die("writing over what is not a file");
    if (place.kind == KIND_FILE && chmod(staged, place.status.st_mode & ACCESSPERMS)) die("keeping a file's mode");
    if (renameat(AT_FDCWD, staged, place.parent.fd, place.name)) die("moving a file into place");
    folder_close(place.parent);
}

void serve_commit(struct frame *request) {
    bool keep = take_number(request, 1) && !batch.overflowed;
    close_staged();
    for (size_t i = 0; i < batch.count; i++) {
        char name[STAGED_NAME_SIZE];
        staged_name(i, name);
        if (keep) {
            move_into_place(name, batch.paths[i]);
        } else if (unlink(name)) {
            die("dropping a staged file");
        }
        free(batch.paths[i]);
    }
    put_number(!batch.overflowed, 1);
    batch.count = 0;
    batch.overflowed = false;
    reply(REPLY_OK);
}

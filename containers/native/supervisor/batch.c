/*
 * Writes a batch of files, all or none. Each is staged under a random name in the workspace, where no program is
 * running to see it, and renamed into place at the commit. A batch that does not fit leaves nothing behind.
 */
#include "workspace.h"

#include <inttypes.h>
#include <sys/random.h>

enum { MAX_BATCH = 1 << 20, STAGED_NAME_SIZE = 64 };

struct staged {
    char *path;
    size_t first_folder; /* the first of the path's components that the commit made as a folder, or SIZE_MAX */
};

static struct {
    struct staged *files;
    size_t count;
    uint64_t nonce;
    int fd;
    bool overflowed;
} batch = {.fd = -1};

static void staged_name(size_t index, char name[static STAGED_NAME_SIZE]) {
    snprintf(name, STAGED_NAME_SIZE, WORKSPACE "/.staged-%016" PRIx64 "-%zu", batch.nonce, index);
}

static void note_failure(const char *what) {
    if (errno != ENOSPC && errno != ENOMEM) die(what);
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
        note_failure("staging a file");
        return;
    }
    batch.files = must_resize(batch.files, batch.count + 1, sizeof *batch.files);
    batch.files[batch.count++] = (struct staged){strcpy(must_resize(NULL, strlen(path) + 1, 1), path), SIZE_MAX};
}

void serve_chunk(struct frame *request) {
    if (batch.fd < 0 && !batch.overflowed) die("chunk without a file");
    while (request->left > 0 && !batch.overflowed) {
        ssize_t written = write(batch.fd, request->at, request->left);
        if (written < 0) {
            note_failure("staging a file");
            return;
        }
        request->at += written;
        request->left -= (size_t)written;
    }
}

static size_t count_folders(const char *path) {
    size_t count = 0;
    for (; *path; path++) count += *path == '/';
    return count;
}

static void make_folders(struct staged *file) {
    size_t folders = count_folders(file->path);
    for (bool missing = folders > 0; missing && !batch.overflowed;) {
        struct place place = place_find(file->path);
        missing = place.kind == KIND_MISSING && place.existing < folders;
        if (missing && file->first_folder == SIZE_MAX) file->first_folder = place.existing;
        if (missing && mkdirat(place.parent.fd, place.name, ACCESSPERMS)) note_failure("making a folder");
        folder_close(place.parent);
    }
}

/* Undoes make_folders, however far it got. It uses up the path. */
static void remove_folders(struct staged *file) {
    for (size_t left = count_folders(file->path); left > file->first_folder; left--) {
        *strrchr(file->path, '/') = 0;
        struct place place = place_find(file->path);
        bool made = place.kind == KIND_DIRECTORY;
        if (made && unlinkat(place.parent.fd, place.name, AT_REMOVEDIR)) die("removing a folder");
        folder_close(place.parent);
    }
}

static void move_into_place(const char *staged, const char *path) {
    struct place place = place_find(path);
    if (place.kind != KIND_MISSING && place.kind != KIND_FILE) die("writing over what is not a file");
    if (place.kind == KIND_FILE && chmod(staged, place.status.st_mode & ACCESSPERMS)) die("keeping a file's mode");
    if (renameat(AT_FDCWD, staged, place.parent.fd, place.name)) die("moving a file into place");
    folder_close(place.parent);
}

/* Folders can run out of room too, so all are made before any file is replaced. */
void serve_commit(struct frame *request) {
    bool wanted = take_number(request, 1);
    close_staged();
    for (size_t i = 0; wanted && i < batch.count; i++) make_folders(&batch.files[i]);
    /* Backwards, since a file's folders may lie in those of an earlier one. */
    for (size_t i = batch.count; i-- > 0;) {
        char name[STAGED_NAME_SIZE];
        staged_name(i, name);
        if (wanted && !batch.overflowed) {
            move_into_place(name, batch.files[i].path);
        } else {
            if (unlink(name)) die("dropping a staged file");
            remove_folders(&batch.files[i]);
        }
        free(batch.files[i].path);
    }
    free(batch.files);
    put_number(!batch.overflowed, 1);
    batch.files = NULL;
    batch.count = 0;
    batch.overflowed = false;
    reply(REPLY_OK);
}

/*
 * Makes a copy of another workspace from pack.c's records, which are trusted no more than any path. An entry gets its
 * mode and time when it is finished, since the mode may forbid filling it, and filling it sets the time.
 */
#include "workspace.h"

struct unfinished {
    struct stat parent; /* of a folder, to check the way back */
    mode_t mode;
    struct timespec times[2];
};

static struct {
    int folder; /* the deepest one, or -1 before the first record */
    struct unfinished *folders;
    size_t depth;
    int fd; /* of the last entry, if that is a file */
    struct unfinished file;
    enum outcome outcome;
} copy = {.folder = -1, .fd = -1, .outcome = OUTCOME_DONE};

static bool check(bool done) {
    if (!done && copy.outcome == OUTCOME_DONE) {
        copy.outcome = errno == ENOSPC || errno == ENOMEM || errno == EFBIG ? OUTCOME_NO_ROOM : OUTCOME_DISTURBED;
    }
    return done;
}

static void finish(int fd, const struct unfinished *entry) {
    check(!futimens(fd, entry->times) && !fchmod(fd, entry->mode));
    close(fd);
}

static void finish_down_to(size_t depth) {
    if (copy.fd >= 0) finish(copy.fd, &copy.file);
    copy.fd = -1;
    while (copy.depth > depth && copy.outcome == OUTCOME_DONE) {
        keep_watch();
        const struct unfinished *left = &copy.folders[--copy.depth];
        int parent = folder_reopen(copy.folder, "..", &left->parent); /* no job runs in a new copy */
        finish(copy.folder, left);
        check((copy.folder = parent) >= 0);
    }
}

static void make_folder(const char *name, struct unfinished folder) {
    if (!check(!fstat(copy.folder, &folder.parent) && !mkdirat(copy.folder, name, S_IRWXU))) return;
    int fd = folder_open(copy.folder, name, TO_CHANGE).fd;
    if (!check(fd >= 0)) return;
    close(copy.folder);
    copy.folder = fd;
    copy.folders = must_resize(copy.folders, copy.depth + 1, sizeof *copy.folders);
    copy.folders[copy.depth++] = folder;
}

static void unpack_entry(uint64_t record, struct frame *records) {
    size_t depth = take_number(records, 4);
    const char *name = take_string(records);
    require_name(name);
    struct unfinished entry = {.mode = (mode_t)take_number(records, 2) & ALLPERMS, .times[0].tv_nsec = UTIME_OMIT};
    entry.times[1].tv_sec = (time_t)take_number(records, 8);
    entry.times[1].tv_nsec = (long)take_number(records, 4);
    off_t size = record == RECORD_FILE ? (off_t)take_number(records, 8) : 0;
    const char *target = record == RECORD_LINK ? take_string(records) : "";
    finish_down_to(depth);
    if (copy.outcome != OUTCOME_DONE) return;
    if (depth != copy.depth) die("malformed path");
    if (record == RECORD_FOLDER) {
        make_folder(name, entry);
    } else if (record == RECORD_LINK) {
        check(!symlinkat(target, copy.folder, name) && !utimensat(copy.folder, name, entry.times, AT_SYMLINK_NOFOLLOW));
    } else {
        copy.file = entry;
        copy.fd = openat(copy.folder, name, O_WRONLY | O_CREAT | O_EXCL | O_NONBLOCK | O_CLOEXEC, S_IRUSR | S_IWUSR);
        check(copy.fd >= 0 && !ftruncate(copy.fd, size));
    }
}

static void unpack_bytes(struct frame *records) {
    off_t offset = (off_t)take_number(records, 8);
    size_t size;
    const uint8_t *piece = take_piece(records, &size);
    if (copy.outcome != OUTCOME_DONE) return;
    if (copy.fd < 0) die("chunk without a file");
    check(lseek(copy.fd, offset, SEEK_SET) >= 0 && write_fully(copy.fd, piece, size));
}

void serve_unpack(struct frame *request) {
    if (copy.folder < 0 && copy.outcome == OUTCOME_DONE) check((copy.folder = workspace_open().fd) >= 0);
    while (request->left > 0) {
        keep_watch();
        uint64_t record = take_number(request, 1);
        if (record > RECORD_BYTES) die("unknown request");
        if (record == RECORD_BYTES) unpack_bytes(request);
        else unpack_entry(record, request);
    }
}

void serve_unpack_end(void) {
    finish_down_to(0);
    if (copy.folder >= 0) close(copy.folder);
    free(copy.folders);
    put_number(copy.outcome, 1);
    copy.folder = -1;
    copy.folders = NULL;
    copy.depth = 0;
    copy.outcome = OUTCOME_DONE;
    note_write();
    reply(REPLY_OK);
}

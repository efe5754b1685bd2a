/* Looking at, listing, reading and deleting workspace entries. The server asks STAT first, and words the refusals. */
#include "workspace.h"

static void put_entry(enum kind kind, const struct stat *status) {
    put_number(kind, 1);
    put_number(kind == KIND_FILE ? (uint64_t)status->st_size : 0, 8);
}

static void serve_stat(struct frame *request) {
    char **paths = take_list(request);
    for (char **path = paths; *path; path++) {
        struct place place = place_find(*path);
        put_entry(place.kind, &place.status);
        put_number(place.existing, 4);
        folder_close(place.parent);
    }
    free(paths);
    reply(REPLY_OK);
}

static bool send_entry(void *context, char *const *names, size_t count, const struct stat *status) {
    uint64_t *room = context;
    if (*room == 0) return false;
    --*room;
    put_entry(kind_of(status), status);
    size_t size = count - 1;
    for (size_t i = 0; i < count; i++) size += strlen(names[i]);
    put_number(size, 4);
    for (size_t i = 0; i < count; i++) {
        put_bytes(names[i], strlen(names[i]));
        put_number(i + 1 < count ? '/' : 0, 1);
    }
    reply(REPLY_DATA);
    return true;
}

static void serve_list(struct frame *request) {
    struct place place = place_find(take_string(request));
    size_t depth = take_number(request, 4);
    uint64_t room = take_number(request, 4);
    if (place.kind != KIND_DIRECTORY) die("listing what is not a folder");
    bool complete = walk(folder_open(place.parent.fd, place.name, place.status.st_mode), depth, send_entry, &room);
    folder_close(place.parent);
    put_number(!complete, 1);
    reply(REPLY_OK);
}

static int open_for_reading(const struct place *place) {
    mode_t mode = place->status.st_mode & ALLPERMS;
    bool locked = !(mode & S_IRUSR);
    if (locked && fchmodat(place->parent.fd, place->name, mode | S_IRUSR, 0)) die("unlocking a file");
    int fd = openat(place->parent.fd, place->name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    struct stat opened;
    if (fd < 0 || fstat(fd, &opened) || kind_of(&opened) != KIND_FILE) die("opening a file");
    if (locked && fchmod(fd, mode)) die("locking a file");
    return fd;
}

static void serve_read(struct frame *request) {
    struct place place = place_find(take_string(request));
    uint64_t offset = take_number(request, 8);
    uint64_t left = take_number(request, 8);
    if (place.kind != KIND_FILE) die("reading what is not a file");
    int fd = open_for_reading(&place);
    folder_close(place.parent);
    uint64_t end = (uint64_t)place.status.st_size;
    if (offset > end) offset = end;
    if (left > end - offset) left = end - offset; /* pread refuses a range that overflows */
    while (left > 0) {
        uint8_t chunk[CHUNK_SIZE];
        ssize_t size = pread(fd, chunk, left < sizeof chunk ? left : sizeof chunk, (off_t)offset);
        if (size < 0) die("reading a file");
        if (size == 0) break;
        put_bytes(chunk, (size_t)size);
        reply(REPLY_DATA);
        offset += (uint64_t)size;
        left -= (uint64_t)size;
    }
    close(fd);
    reply(REPLY_OK);
}

static void serve_delete(struct frame *request) {
    char **paths = take_list(request);
    for (char **path = paths; *path; path++) {
        struct place place = place_find(*path);
        if (place.kind != KIND_FILE && place.kind != KIND_OTHER) die("deleting what is not a file");
        if (unlinkat(place.parent.fd, place.name, 0)) die("deleting a file");
        folder_close(place.parent);
    }
    free(paths);
    reply(REPLY_OK);
}

struct census {
    uint32_t entries;
    uint32_t others;
};

static bool count_entry(void *context, char *const *names, size_t count, const struct stat *status) {
    (void)names;
    (void)count;
    struct census *census = context;
    census->entries++;
    census->others += kind_of(status) == KIND_OTHER;
    return true;
}

static void serve_scan(void) {
    struct census census = {0};
    walk(workspace_open(), SIZE_MAX, count_entry, &census);
    put_number(census.entries, 4);
    put_number(census.others, 4);
    reply(REPLY_OK);
}

bool serve_file_request(struct frame *request) {
    switch (request->type) {
    case REQUEST_STAT: serve_stat(request); break;
    case REQUEST_LIST: serve_list(request); break;
    case REQUEST_READ: serve_read(request); break;
    case REQUEST_STAGE: serve_stage(request); break;
    case REQUEST_CHUNK: serve_chunk(request); break;
    case REQUEST_COMMIT: serve_commit(request); break;
    case REQUEST_DELETE: serve_delete(request); break;
    case REQUEST_SCAN: serve_scan(); break;
    default: return false;
    }
    return true;
}

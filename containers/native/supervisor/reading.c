/* Reading files: a page of one, the place of a line in one, or many whole. */
#include "workspace.h"

/* The file is open if `kind` comes out as KIND_FILE. */
static struct entry open_path(const char *path, enum kind *kind) {
    struct place place = place_find(path, TO_LOOK);
    struct entry file = {.fd = -1};
    if (place.kind == KIND_FILE) file = file_open(place.parent, place.name);
    *kind = place.kind == KIND_FILE && file.fd < 0 ? KIND_CHANGING : place.kind;
    return file;
}

/* A file that grows meanwhile, as a log does, is read as it was. */
void serve_read(struct frame *request) {
    const char *path = take_string(request);
    uint64_t offset = take_number(request, 8);
    uint64_t limit = take_number(request, 8);
    enum kind kind;
    struct entry file = open_path(path, &kind);
    uint64_t file_size = kind == KIND_FILE ? (uint64_t)file.status.st_size : 0;
    uint64_t end = offset < file_size && limit < file_size - offset ? offset + limit : file_size;
    for (size_t size; offset < end; offset += size) {
        const uint8_t *piece = read_piece(file.fd, offset, end, &size);
        if (size == 0) {
            kind = KIND_CHANGING;
            break;
        }
        put_bytes(piece, size);
        reply(REPLY_DATA);
    }
    entry_close(file);
    put_number(kind, 1);
    put_number(file_size, 8);
    reply(REPLY_OK);
}

/* A last line without a line end counts as a line. */
void serve_find_line(struct frame *request) {
    const char *path = take_string(request);
    uint64_t wanted = take_number(request, 8), passed = 0, offset = 0;
    enum kind kind;
    struct entry file = open_path(path, &kind);
    enum search search = kind == KIND_FILE ? SEARCH_DONE : SEARCH_DISTURBED;
    uint64_t end = (uint64_t)file.status.st_size;
    int64_t deadline = now_ms() + SEARCH_MS;
    while (search == SEARCH_DONE && passed < wanted && offset < end) {
        keep_watch();
        size_t size, used = 0;
        const uint8_t *piece = read_piece(file.fd, offset, end, &size);
        while (passed < wanted && used < size) {
            const uint8_t *line_end = memchr(piece + used, '\n', size - used);
            used = line_end ? (size_t)(line_end - piece) + 1 : size;
            passed += line_end || offset + used == end;
        }
        offset += used;
        if (size == 0) search = SEARCH_DISTURBED;
        else if (now_ms() > deadline) search = SEARCH_TOO_SLOW;
    }
    entry_close(file);
    put_number(search, 1);
    put_number(offset, 8);
    put_number(passed, 8);
    reply(REPLY_OK);
}

/* Returns whether all of the file was sent, and it stayed the same meanwhile. */
static bool send_whole(const struct entry *file) {
    uint64_t end = (uint64_t)file->status.st_size;
    size_t size;
    for (uint64_t offset = 0; offset < end; offset += size) {
        const uint8_t *piece = read_piece(file->fd, offset, end, &size);
        if (size == 0 || stream_stopped()) return false;
        put_number(size, 4);
        put_bytes(piece, size);
        stream_add(4 + size);
    }
    struct stat after;
    return !fstat(file->fd, &after) && after.st_size == file->status.st_size &&
           !memcmp(&after.st_mtim, &file->status.st_mtim, sizeof after.st_mtim);
}

void serve_fetch(struct frame *request) {
    uint64_t room = take_number(request, 8);
    char **paths = take_list(request);
    for (char **path = paths; *path && !stream_stopped(); path++) {
        enum kind kind;
        struct entry file = open_path(*path, &kind);
        bool fits = kind == KIND_FILE && (uint64_t)file.status.st_size <= room;
        if (fits) room -= (uint64_t)file.status.st_size;
        bool whole = fits && send_whole(&file);
        entry_close(file);
        put_number(0, 4);
        put_number(whole, 1);
        stream_add(5);
    }
    free(paths);
    stream_end();
    reply(REPLY_OK);
}

/*
 * A tree walk without recursion and with few open folders, so that no depth exhausts the stack or the descriptors.
 * The upper levels stay open, and so do a few of the deeper ones. The others are found again by name from above, and
 * given up if they have been moved. They are not reached through "..": gVisor crashes on that of a removed folder.
 */
#include "workspace.h"

/* MAX_NAMES ends a walk that a job keeps feeding. It is several times what the default limits let a workspace hold. */
enum { OPEN_LEVELS = 32, MAX_NAMES = 1 << 21 };

struct level {
    struct entry folder; /* .fd may be -1 while a deep level waits for those below it */
    char **names;
    size_t count;
    size_t next;
};

struct trail {
    struct level *levels;
    char **names;
    size_t depth;
    size_t capacity;
    size_t names_read;
    bool complete;
};

static int by_name(const void *a, const void *b) { return strcmp(*(char *const *)a, *(char *const *)b); }

static void read_names(struct trail *trail, struct level *level) {
    static _Alignas(struct dirent64) char buffer[1 << 15];
    size_t capacity = 0;
    ssize_t size = 1;
    while (trail->names_read < MAX_NAMES && (size = getdents64(level->folder.fd, buffer, sizeof buffer)) > 0) {
        for (char *at = buffer; at < buffer + size; at += ((struct dirent64 *)at)->d_reclen) {
            const char *name = ((struct dirent64 *)at)->d_name;
            keep_watch();
            if (!strcmp(name, ".") || !strcmp(name, "..")) continue;
            if (level->count == capacity) {
                capacity = capacity * 2 + 16;
                level->names = must_resize(level->names, capacity, sizeof *level->names);
            }
            level->names[level->count++] = strcpy(must_resize(NULL, strlen(name) + 1, 1), name);
            trail->names_read++;
        }
    }
    if (size > 0 || (size < 0 && errno != ENOENT)) trail->complete = false;
    if (level->count > 0) qsort(level->names, level->count, sizeof *level->names, by_name);
}

/*
 * Called for each level that is opened. Of the levels whose numbers have the same lowest set bit, only the deepest stays
 * open. So a depth of n holds about log n descriptors, and coming back up costs about log n opens for each level.
 */
static void close_one_above(struct trail *trail, size_t opened) {
    size_t distance = 2 * (opened & -opened);
    if (opened < OPEN_LEVELS + distance) return;
    struct entry *above = &trail->levels[opened - distance].folder;
    if (above->fd >= 0) close(above->fd);
    above->fd = -1;
}

static void descend(struct trail *trail, struct entry folder) {
    if (folder.fd < 0) {
        if (errno != ENOENT) trail->complete = false;
        return;
    }
    if (trail->depth == trail->capacity) {
        trail->capacity = trail->capacity * 2 + 16;
        trail->levels = must_resize(trail->levels, trail->capacity, sizeof *trail->levels);
        trail->names = must_resize(trail->names, trail->capacity, sizeof *trail->names);
    }
    close_one_above(trail, trail->depth);
    struct level *level = &trail->levels[trail->depth++];
    *level = (struct level){.folder = folder};
    read_names(trail, level);
}

static void ascend(struct trail *trail) {
    struct level *level = &trail->levels[--trail->depth];
    entry_close(level->folder);
    for (size_t i = 0; i < level->count; i++) free(level->names[i]);
    free(level->names);
}

/* Opens the deepest level again, from the nearest open one, or ascends to the last one that is still in its place. */
static void find_way_back(struct trail *trail) {
    size_t next = trail->depth;
    while (trail->levels[next - 1].folder.fd < 0) next--;
    for (; next < trail->depth; next++) {
        keep_watch();
        struct entry *folder = &trail->levels[next].folder;
        folder->fd = folder_reopen(trail->levels[next - 1].folder.fd, trail->names[next - 1], &folder->status);
        if (folder->fd < 0) break;
        close_one_above(trail, next);
    }
    if (next < trail->depth) trail->complete = false;
    while (next < trail->depth) ascend(trail);
}

bool walk(struct entry top, visitor *visit, void *context) {
    struct trail trail = {.complete = top.fd >= 0};
    enum step step = STEP_INTO;
    descend(&trail, top);
    while (trail.depth > 0) {
        keep_watch();
        find_way_back(&trail);
        struct level *level = &trail.levels[trail.depth - 1];
        if (step == STEP_STOP || level->next == level->count) {
            ascend(&trail);
            continue;
        }
        char *name = trail.names[trail.depth - 1] = level->names[level->next++];
        /* A folder that changes while it is read can show a name twice. */
        if (level->next > 1 && !strcmp(name, level->names[level->next - 2])) continue;
        struct visit found = {.names = trail.names, .count = trail.depth, .folder = level->folder.fd};
        if (fstatat(found.folder, name, &found.status, AT_SYMLINK_NOFOLLOW)) {
            if (errno != ENOENT) trail.complete = false;
            continue;
        }
        step = visit(context, &found);
        if (step == STEP_INTO && S_ISDIR(found.status.st_mode)) {
            descend(&trail, folder_open(found.folder, name, TO_LOOK));
        }
    }
    free(trail.levels);
    free(trail.names);
    return trail.complete && step != STEP_STOP;
}

bool is_named(const struct visit *visit, char *const *names) {
    while (*names && strcmp(*names, visit->names[visit->count - 1])) names++;
    return *names;
}

size_t path_size(const struct visit *visit) {
    size_t size = visit->count - 1;
    for (size_t i = 0; i < visit->count; i++) size += strlen(visit->names[i]);
    return size;
}

void put_path(const struct visit *visit) {
    put_number(path_size(visit), 4);
    for (size_t i = 0; i < visit->count; i++) {
        put_bytes(visit->names[i], strlen(visit->names[i]));
        put_number(i + 1 < visit->count ? '/' : 0, 1);
    }
}

/* A tree walk without recursion and with one open folder, so that no depth exhausts the stack or the descriptors. */
#include "workspace.h"

#include <dirent.h>

struct level {
    struct dirent **entries;
    int count;
    int next;
    int locked_mode;
};

struct trail {
    struct level *levels;
    char **names;
    size_t depth;
    size_t capacity;
    int fd; /* the deepest level's folder */
};

static int is_child(const struct dirent *entry) { return strcmp(entry->d_name, ".") && strcmp(entry->d_name, ".."); }

static int by_name(const struct dirent **a, const struct dirent **b) { return strcmp((*a)->d_name, (*b)->d_name); }

static void descend(struct trail *trail, struct folder folder) {
    if (trail->depth == trail->capacity) {
        trail->capacity = trail->capacity * 2 + 16;
        trail->levels = must_resize(trail->levels, trail->capacity, sizeof *trail->levels);
        trail->names = must_resize(trail->names, trail->capacity, sizeof *trail->names);
    }
    if (trail->depth > 0) close(trail->fd);
    trail->fd = folder.fd;
    struct level *level = &trail->levels[trail->depth++];
    *level = (struct level){.locked_mode = folder.locked_mode};
    level->count = scandirat(folder.fd, ".", &level->entries, is_child, by_name);
    if (level->count < 0) die("reading a folder");
}

static void ascend(struct trail *trail) {
    struct level *level = &trail->levels[--trail->depth];
    struct folder left = {.fd = trail->fd, .locked_mode = level->locked_mode};
    if (trail->depth > 0) {
        trail->fd = openat(left.fd, "..", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (trail->fd < 0) die("leaving a folder");
    }
    folder_close(left);
    for (int i = 0; i < level->count; i++) free(level->entries[i]);
    free(level->entries);
}

/* Depth 0 is the direct children. Returns whether the walk was complete. */
bool walk(struct folder top, size_t max_depth, visitor *visit, void *context) {
    struct trail trail = {0};
    bool going = true;
    descend(&trail, top);
    while (trail.depth > 0) {
        struct level *level = &trail.levels[trail.depth - 1];
        if (!going || level->next == level->count) {
            ascend(&trail);
            continue;
        }
        char *name = trail.names[trail.depth - 1] = level->entries[level->next++]->d_name;
        struct stat status;
        if (fstatat(trail.fd, name, &status, AT_SYMLINK_NOFOLLOW)) die("looking at an entry");
        going = visit(context, trail.names, trail.depth, &status);
        if (going && S_ISDIR(status.st_mode) && trail.depth <= max_depth) {
            descend(&trail, folder_open(trail.fd, name, status.st_mode));
        }
    }
    free(trail.levels);
    free(trail.names);
    return going;
}

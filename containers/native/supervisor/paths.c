/*
 * Resolves workspace paths one component at a time, never through a link. Programs may take away their own
 * permissions; a folder gets them back while it is open here, and loses them again when it is closed.
 */
#include "workspace.h"

enum kind kind_of(const struct stat *status) {
    if (S_ISDIR(status->st_mode)) return KIND_DIRECTORY;
    return S_ISREG(status->st_mode) && status->st_nlink == 1 ? KIND_FILE : KIND_OTHER;
}

struct folder folder_open(int parent, const char *name, mode_t mode) {
    struct folder folder = {.locked_mode = (mode & S_IRWXU) == S_IRWXU ? -1 : (int)(mode & ALLPERMS)};
    if (folder.locked_mode >= 0 && fchmodat(parent, name, (mode & ALLPERMS) | S_IRWXU, 0)) die("unlocking a folder");
    folder.fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (folder.fd < 0) die("opening a folder");
    return folder;
}

void folder_close(struct folder folder) {
    if (folder.locked_mode >= 0 && fchmod(folder.fd, (mode_t)folder.locked_mode)) die("locking a folder");
    close(folder.fd);
}

/* The root stays unlocked, because the next program has to start in it. */
struct folder workspace_open(void) {
    struct stat status;
    if (lstat(WORKSPACE, &status)) die("finding the workspace");
    return (struct folder){.fd = folder_open(AT_FDCWD, WORKSPACE, status.st_mode).fd, .locked_mode = -1};
}

void workspace_unlock(void) { folder_close(workspace_open()); }

/* Copies the path's first component, and returns the rest, or NULL after the last. */
static const char *split(const char *path, char name[static 256]) {
    size_t size = strcspn(path, "/");
    if (size == 0 || size > 255) die("malformed path");
    memcpy(name, path, size);
    name[size] = 0;
    if (!strcmp(name, ".") || !strcmp(name, "..")) die("malformed path");
    return path[size] ? path + size + 1 : NULL;
}

static enum kind look(struct place *place) {
    if (!fstatat(place->parent.fd, place->name, &place->status, AT_SYMLINK_NOFOLLOW)) return kind_of(&place->status);
    if (errno != ENOENT) die("looking at an entry");
    return KIND_MISSING;
}

/* The empty path is the workspace itself. */
struct place place_find(const char *path) {
    struct place place = {.parent = workspace_open(), .name = "."};
    if (!*path) {
        place.kind = look(&place);
        return place;
    }
    for (;;) {
        path = split(path, place.name);
        place.kind = look(&place);
        if (place.kind == KIND_MISSING) return place;
        place.existing++;
        if (!path) return place;
        if (place.kind != KIND_DIRECTORY) {
            place.kind = place.kind == KIND_FILE ? KIND_BELOW_FILE : KIND_BELOW_OTHER;
            return place;
        }
        struct folder next = folder_open(place.parent.fd, place.name, place.status.st_mode);
        folder_close(place.parent);
        place.parent = next;
    }
}

/*
 * Resolves workspace paths one component at a time, never through a link. Programs may take away their own
 * permissions; an entry gets them back while it is open here, and loses them again when it is closed.
 */
#include "workspace.h"

enum { OPEN_FLAGS = O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC, TRIES = 4 };

/* The folder that the last lookup reached. A request's paths mostly share their folders with the one before. */
static struct {
    struct entry folder;
    char path[1024]; /* with its last slash */
    size_t size;     /* may be more than `path` holds, and then it is not used again */
    uint32_t depth;
} reached = {.folder.fd = -1};

enum kind kind_of(const struct stat *status) {
    if (S_ISDIR(status->st_mode)) return KIND_DIRECTORY;
    return S_ISREG(status->st_mode) && status->st_nlink <= 1 ? KIND_FILE : KIND_OTHER;
}

bool same_entry(const struct stat *a, const struct stat *b) { return a->st_dev == b->st_dev && a->st_ino == b->st_ino; }

void require_name(const char *name) {
    if (!*name || strlen(name) > 255 || strchr(name, '/') || !strcmp(name, ".") || !strcmp(name, "..")) {
        die("malformed path");
    }
}

/* An O_PATH descriptor can be neither read nor given to fchmod, but its name in /proc is that very inode. */
static int unlock_and_reopen(const struct entry *entry) {
    char own_name[32];
    snprintf(own_name, sizeof own_name, "/proc/self/fd/%d", entry->fd);
    mode_t mode = entry->status.st_mode & ALLPERMS;
    if (entry->granted && chmod(own_name, mode | entry->granted)) return -1;
    int fd = open(own_name, OPEN_FLAGS);
    if (fd < 0 && entry->granted) chmod(own_name, mode);
    return fd;
}

/* No O_DIRECTORY: with it, gVisor follows a link in spite of O_NOFOLLOW. */
static struct entry entry_open(int parent, const char *name, mode_t type, mode_t needs) {
    struct entry entry = {.fd = openat(parent, name, OPEN_FLAGS | O_NOFOLLOW)};
    bool denied = entry.fd < 0 && errno == EACCES;
    if (denied) entry.fd = openat(parent, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    if (entry.fd < 0) {
        if (errno == ELOOP || errno == ENXIO) errno = ENOENT;
        return entry;
    }
    bool right_type = !fstat(entry.fd, &entry.status) && (entry.status.st_mode & S_IFMT) == type;
    entry.granted = needs & ~entry.status.st_mode;
    if (right_type && !denied && !entry.granted) return entry;
    int reopened = right_type ? unlock_and_reopen(&entry) : -1;
    close(entry.fd);
    entry.fd = reopened;
    errno = right_type ? EACCES : ENOENT;
    return entry;
}

struct entry folder_open(int parent, const char *name, mode_t needs) {
    return entry_open(parent, name, S_IFDIR, needs);
}

struct entry file_open(int parent, const char *name) { return entry_open(parent, name, S_IFREG, S_IRUSR); }

int folder_reopen(int from, const char *name, const struct stat *expected) {
    int fd = openat(from, name, OPEN_FLAGS | O_NOFOLLOW);
    struct stat found;
    if (fd < 0 || (!fstat(fd, &found) && same_entry(&found, expected))) return fd;
    close(fd);
    return -1;
}

/* A mode that a job has set meanwhile is left as it is. */
void entry_close(struct entry entry) {
    if (entry.fd < 0) return;
    struct stat now;
    if (entry.granted && !fstat(entry.fd, &now) && now.st_mode == (entry.status.st_mode | entry.granted)) {
        fchmod(entry.fd, entry.status.st_mode & ALLPERMS);
    }
    close(entry.fd);
}

/* The root stays unlocked, because the next program has to start in it. */
struct entry workspace_open(void) {
    struct entry root = {.fd = -1};
    for (int i = 0; i < TRIES && root.fd < 0; i++) root = folder_open(AT_FDCWD, WORKSPACE, TO_CHANGE);
    root.granted = 0;
    return root;
}

void workspace_unlock(void) { entry_close(workspace_open()); }

void place_forget(void) {
    entry_close(reached.folder);
    reached.folder.fd = -1;
}

static enum kind look(struct place *place) {
    if (!fstatat(place->parent, place->name, &place->status, AT_SYMLINK_NOFOLLOW)) return kind_of(&place->status);
    return errno == ENOENT ? KIND_MISSING : KIND_CHANGING;
}

/* Moves `reached` into the place's name, and returns KIND_DIRECTORY, or returns what is in the way. */
static enum kind enter(struct place *place, mode_t needs) {
    for (int i = 0; i < TRIES; i++) {
        enum kind kind = look(place);
        if (kind == KIND_FILE) return KIND_BELOW_FILE;
        if (kind == KIND_OTHER) return KIND_BELOW_OTHER;
        if (kind == KIND_MISSING) return kind;
        struct entry next = folder_open(place->parent, place->name, needs);
        if (next.fd >= 0) {
            entry_close(reached.folder);
            reached.folder = next;
            return KIND_DIRECTORY;
        }
    }
    return KIND_CHANGING;
}

/* Enters the path's folders, but does not look at its last name. The kind is KIND_DIRECTORY if it got that far. */
struct place place_approach(const char *path, mode_t needs) {
    keep_watch();
    if (reached.folder.fd < 0 || reached.size > sizeof reached.path || strncmp(path, reached.path, reached.size)) {
        place_forget();
        reached.folder = workspace_open();
        reached.size = reached.depth = 0;
    }
    struct place place = {.kind = KIND_DIRECTORY, .parent = reached.folder.fd, .name = "."};
    while (*path && place.kind == KIND_DIRECTORY) {
        const char *rest = path + reached.size;
        size_t size = strcspn(rest, "/");
        if (size >= sizeof place.name) die("malformed path");
        memcpy(place.name, rest, size);
        place.name[size] = 0;
        require_name(place.name);
        place.parent = reached.folder.fd;
        if (!rest[size]) break;
        place.kind = enter(&place, needs);
        place.existing = reached.depth + (place.kind != KIND_MISSING);
        if (place.kind != KIND_DIRECTORY) break;
        reached.size += size + 1;
        reached.depth++;
        if (reached.size <= sizeof reached.path) memcpy(reached.path, path, reached.size);
    }
    return place;
}

/* The empty path is the workspace itself. */
struct place place_find(const char *path, mode_t needs) {
    struct place place = place_approach(path, needs);
    if (*path && place.kind == KIND_DIRECTORY) {
        place.kind = look(&place);
        place.existing = reached.depth + (place.kind != KIND_MISSING);
    }
    return place;
}

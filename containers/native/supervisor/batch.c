/*
 * Writes a batch of entries, all or none. Each is staged under a random name in the workspace, and renamed into place
 * at the commit. A batch that does not fit leaves nothing behind. A job can see the staged entries, so the commit
 * checks them and their places before it moves the first; only a job that strikes after that leaves a batch half done.
 *
 * Where no program could see it, a new file is written in its place at once, which halves the work.
 */
#include "workspace.h"

#include <inttypes.h>
#include <sys/random.h>

enum { MAX_BATCH = 1 << 20, STAGED_NAME_SIZE = 64 };

struct item {
    enum staged what;
    char *path;
    size_t first_folder; /* the first of the path's components that the batch made as a folder, or SIZE_MAX */
    ino_t inode;
    off_t size;
    bool in_place; /* a new file that was written under its own name */
};

static struct {
    struct item *items;
    size_t count;
    uint64_t nonce;
    int root; /* the workspace, which holds the staged entries; open while there are items */
    bool unwatched; /* whether no program is there to see the batch before its commit */
    int fd;   /* of the last item, if that is a file */
    uint64_t modified; /* the time that this file is to get, in ns; 0 leaves that of its last write */
    enum outcome outcome;
} batch = {.root = -1, .fd = -1, .outcome = OUTCOME_DONE};

static bool going_well(void) { return batch.outcome == OUTCOME_DONE; }

static void note_failure(void) {
    batch.outcome = errno == ENOSPC || errno == ENOMEM || errno == EFBIG ? OUTCOME_NO_ROOM : OUTCOME_DISTURBED;
}

static const char *staged_name(size_t index) {
    static char name[STAGED_NAME_SIZE];
    snprintf(name, sizeof name, ".staged-%016" PRIx64 "-%zu", batch.nonce, index);
    return name;
}

static bool look_at_staged(const char *name, struct stat *status) {
    return !fstatat(batch.root, name, status, AT_SYMLINK_NOFOLLOW);
}

static void close_staged(void) {
    if (batch.fd < 0) return;
    struct timespec times[] = {
        {.tv_nsec = UTIME_OMIT},
        {.tv_sec = (time_t)(batch.modified / 1000000000), .tv_nsec = (long)(batch.modified % 1000000000)},
    };
    if (batch.modified && futimens(batch.fd, times)) note_failure();
    close(batch.fd);
    batch.fd = -1;
}

static void append(const uint8_t *bytes, size_t size) {
    if (!going_well()) return;
    batch.items[batch.count - 1].size += (off_t)size;
    if (!write_fully(batch.fd, bytes, size)) note_failure();
}

static size_t count_folders(const struct item *item) {
    size_t count = item->what == STAGED_FOLDER;
    for (const char *at = item->path; *at; at++) count += *at == '/';
    return count;
}

static bool may_take(const struct item *item, const struct place *place) {
    if (item->what == STAGED_FOLDER) return place->kind == KIND_DIRECTORY;
    if (place->kind == KIND_MISSING) return place->existing == count_folders(item);
    return place->kind == KIND_FILE || (place->kind == KIND_OTHER && item->what == STAGED_LINK);
}

/* Returns the first of the item's folders that is missing or is something else, or else the place of its last name. */
static struct place reach(const struct item *item) {
    return (item->what == STAGED_FOLDER ? place_find : place_approach)(item->path, TO_CHANGE);
}

/* Makes the item's folders. Its result is of KIND_DIRECTORY if they are all there. */
static struct place make_folders(struct item *item) {
    struct place place = reach(item);
    for (size_t left = count_folders(item); left > 0 && place.kind == KIND_MISSING; left--) {
        if (!mkdirat(place.parent, place.name, ACCESSPERMS)) {
            if (place.existing < item->first_folder) item->first_folder = place.existing;
        } else if (errno != EEXIST) {
            note_failure();
            break;
        }
        place = reach(item);
    }
    return place;
}

static bool create_file(const struct item *item, int folder, const char *name) {
    mode_t mode = item->what == STAGED_EXECUTABLE ? ACCESSPERMS : DEFFILEMODE;
    batch.fd = openat(folder, name, O_WRONLY | O_CREAT | O_EXCL | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, mode);
    return batch.fd >= 0;
}

/* Every item gets its folders at once, so that they are made in the items' order. */
static void create_in_place_if_new(struct item *item) {
    struct place place = make_folders(item);
    if (!going_well() || place.kind != KIND_DIRECTORY || item->what == STAGED_LINK || item->what == STAGED_FOLDER) return;
    item->in_place = create_file(item, place.parent, place.name);
    if (!item->in_place && errno != EEXIST) note_failure();
}

static void create_staged(struct item *item, const char *name, const char *link_target) {
    struct stat status = {0};
    if (item->what == STAGED_LINK) {
        if (symlinkat(link_target, batch.root, name) || !look_at_staged(name, &status)) note_failure();
    } else if (item->what != STAGED_FOLDER) {
        if (!create_file(item, batch.root, name) || fstat(batch.fd, &status)) note_failure();
    }
    item->inode = status.st_ino;
    item->size = status.st_size;
}

static void stage(enum staged what, const char *path, const char *link_target) {
    keep_watch();
    close_staged();
    if (!going_well()) return;
    if (batch.count == MAX_BATCH) die("oversized batch");
    if (batch.count == 0) {
        batch.root = workspace_open().fd;
        batch.unwatched = !users_code_lives();
        if (getrandom(&batch.nonce, sizeof batch.nonce, 0) != sizeof batch.nonce) die("naming a batch");
    }
    batch.items = must_resize(batch.items, batch.count + 1, sizeof *batch.items);
    char *copy = strcpy(must_resize(NULL, strlen(path) + 1, 1), path);
    struct item *item = &batch.items[batch.count++];
    *item = (struct item){.what = what, .path = copy, .first_folder = SIZE_MAX};
    if (batch.unwatched) create_in_place_if_new(item);
    if (going_well() && !item->in_place) create_staged(item, staged_name(batch.count - 1), link_target);
}

void serve_stage(struct frame *request) {
    while (request->left > 0) {
        uint64_t what = take_number(request, 1);
        const char *path = take_string(request);
        if (what > STAGED_FOLDER) die("unknown request");
        if (!*path) die("malformed path");
        stage((enum staged)what, path, what == STAGED_LINK ? take_string(request) : "");
        if (what == STAGED_LINK || what == STAGED_FOLDER) continue;
        batch.modified = take_number(request, 8);
        size_t size;
        const uint8_t *piece = take_piece(request, &size);
        append(piece, size);
    }
}

void serve_chunk(struct frame *request) {
    if (batch.fd < 0 && going_well()) die("chunk without a file");
    append(request->at, request->left);
}

static bool is_intact(const struct item *item, const char *staged) {
    struct stat status;
    return item->what == STAGED_FOLDER ||
           (look_at_staged(staged, &status) && status.st_ino == item->inode && status.st_size == item->size);
}

/* Makes the item's folders, and checks that it can be moved there. */
static void prepare(struct item *item, const char *staged) {
    if (item->in_place) return;
    make_folders(item);
    struct place place = place_find(item->path, TO_CHANGE);
    if (going_well() && (!may_take(item, &place) || !is_intact(item, staged))) batch.outcome = OUTCOME_DISTURBED;
}

/* Undoes make_folders, however far it got, but for a folder that a job has put something in. It uses up the path. */
static void remove_folders(struct item *item) {
    size_t folders = count_folders(item);
    for (size_t left = folders; left > item->first_folder; left--) {
        if (left < folders || item->what != STAGED_FOLDER) *strrchr(item->path, '/') = 0;
        struct place place = place_find(item->path, TO_CHANGE);
        if (place.kind == KIND_DIRECTORY) unlinkat(place.parent, place.name, AT_REMOVEDIR);
    }
}

static bool set_mode(const char *staged, mode_t mode) {
    struct entry file = file_open(batch.root, staged);
    bool done = file.fd >= 0 && !fchmod(file.fd, mode);
    entry_close(file);
    return done;
}

/* One call for what is otherwise a look and a rename. Most entries of a large batch are new. */
static bool take_free_place(const struct item *item, const char *staged) {
    struct place place = place_approach(item->path, TO_CHANGE);
    return place.kind == KIND_DIRECTORY && !renameat2(batch.root, staged, place.parent, place.name, RENAME_NOREPLACE);
}

static bool move_into_place(const struct item *item, const char *staged) {
    if (item->what == STAGED_FOLDER || item->in_place) return true;
    if (take_free_place(item, staged)) return true;
    struct place place = place_find(item->path, TO_CHANGE);
    bool keeps_mode = place.kind == KIND_FILE && item->what == STAGED_FILE;
    return may_take(item, &place) && (!keeps_mode || set_mode(staged, place.status.st_mode & ACCESSPERMS)) &&
           !renameat(batch.root, staged, place.parent, place.name);
}

/* A job may have locked the workspace again. */
static void drop(const struct item *item, const char *staged) {
    keep_watch();
    if (item->in_place) {
        struct place place = place_approach(item->path, TO_CHANGE);
        if (place.kind == KIND_DIRECTORY) unlinkat(place.parent, place.name, 0);
        return;
    }
    for (int tries = 0; unlinkat(batch.root, staged, 0) && errno == EACCES && tries < 100; tries++) workspace_unlock();
}

/* Folders can run out of room too, so all are made before any file is replaced. */
void serve_commit(struct frame *request) {
    bool wanted = take_number(request, 1);
    close_staged();
    for (size_t i = 0; wanted && going_well() && i < batch.count; i++) prepare(&batch.items[i], staged_name(i));
    /* Backwards, since an item's folders may lie in those of an earlier one. */
    for (size_t i = batch.count; i-- > 0;) {
        struct item *item = &batch.items[i];
        if (wanted && going_well() && !move_into_place(item, staged_name(i))) {
            batch.outcome = i + 1 == batch.count ? OUTCOME_DISTURBED : OUTCOME_PARTLY_DONE;
        }
        if (!wanted || !going_well()) {
            drop(item, staged_name(i));
            remove_folders(item);
        }
        free(item->path);
    }
    free(batch.items);
    if (batch.root >= 0) close(batch.root);
    batch.root = -1;
    put_number(batch.outcome, 1);
    batch.items = NULL;
    batch.count = 0;
    batch.outcome = OUTCOME_DONE;
    note_write();
    reply(REPLY_OK);
}

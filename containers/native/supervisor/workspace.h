/* What the files that serve the workspace offer each other. */
#ifndef WORKSPACE_H
#define WORKSPACE_H

#include "supervisor.h"

#include "protocol_files.h"

/* paths.c: reaching a workspace entry without following a link. */
struct folder {
    int fd;
    int locked_mode; /* the mode to put back on closing, or -1 */
};
struct place {
    enum kind kind;
    struct stat status;   /* valid for KIND_FILE, KIND_DIRECTORY and KIND_OTHER */
    struct folder parent; /* the deepest folder reached */
    char name[256];       /* the component looked up in it */
    uint32_t existing;    /* how many leading components exist */
};
enum kind kind_of(const struct stat *status);
struct folder workspace_open(void);
struct folder folder_open(int parent, const char *name, mode_t mode);
void folder_close(struct folder folder);
struct place place_find(const char *path); /* the caller closes .parent */

/* walk.c: visits a tree in name order. `names` holds the path's components; false from `visit` stops the walk. */
typedef bool visitor(void *context, char *const *names, size_t count, const struct stat *status);
bool walk(struct folder top, size_t max_depth, visitor *visit, void *context); /* closes `top` */

/* batch.c */
void serve_stage(struct frame *request);
void serve_chunk(struct frame *request);
void serve_commit(struct frame *request);

#endif

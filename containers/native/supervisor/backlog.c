/* Output that nobody is waiting for yet. It is always taken in, so that no program blocks on a full pipe. */
#include "programs.h"

void backlog_add(struct backlog *backlog, const uint8_t *bytes, size_t size) {
    if (size > 0 && !backlog->bytes) backlog->bytes = must_resize(NULL, backlog->head + backlog->tail + 1, 1);
    while (size > 0) {
        bool in_head = backlog->total < backlog->head;
        if (!in_head && backlog->tail == 0) break;
        size_t at = in_head ? backlog->total : backlog->head + (backlog->total - backlog->head) % backlog->tail;
        size_t room = (in_head ? backlog->head : backlog->head + backlog->tail) - at;
        size_t part = size < room ? size : room;
        memcpy(backlog->bytes + at, bytes, part);
        backlog->total += part;
        bytes += part;
        size -= part;
    }
    backlog->total += size;
}

void backlog_clear(struct backlog *backlog) {
    free(backlog->bytes);
    backlog->bytes = NULL;
    backlog->total = 0;
}

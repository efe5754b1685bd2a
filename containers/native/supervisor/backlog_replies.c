/* Sends a backlog to the server. */
#include "programs.h"

static void send_bytes(int stream, const uint8_t *bytes, size_t size) {
    for (size_t part; size > 0; bytes += part, size -= part) {
        part = size < CHUNK_SIZE ? size : CHUNK_SIZE;
        put_bytes(bytes, part);
        reply((enum reply)(REPLY_STDOUT + stream));
    }
}

/* Taken out before it is sent, since more can be collected while the server is being written to. */
static struct backlog take_out(struct backlog *backlog) {
    struct backlog taken = *backlog;
    backlog->bytes = NULL;
    backlog->total = 0;
    return taken;
}

/* Where a tail that has overflowed begins, counted from the end of the head. */
static size_t oldest_in_tail(const struct backlog *backlog) {
    return backlog->tail ? (backlog->total - backlog->head) % backlog->tail : 0;
}

void backlog_send(struct backlog *backlog, int stream) {
    struct backlog taken = take_out(backlog);
    size_t capacity = taken.head + taken.tail;
    if (taken.total <= capacity) {
        send_bytes(stream, taken.bytes, taken.total);
    } else {
        send_bytes(stream, taken.bytes, taken.head);
        put_number((uint64_t)stream, 1);
        put_number(taken.total - capacity, 8);
        reply(REPLY_GAP);
        size_t oldest = oldest_in_tail(&taken);
        send_bytes(stream, taken.bytes + taken.head + oldest, taken.tail - oldest);
        send_bytes(stream, taken.bytes + taken.head, oldest);
    }
    free(taken.bytes);
}

/* An interpreter's backlog has no head. */
void backlog_send_between_cells(struct backlog *backlog, int stream) {
    struct backlog taken = take_out(backlog);
    if (taken.total == 0) return;
    size_t size = taken.total < taken.tail ? taken.total : taken.tail;
    size_t oldest = taken.total > size ? oldest_in_tail(&taken) : 0;
    put_number((uint64_t)stream, 1);
    put_number(taken.total - size, 8);
    put_bytes(taken.bytes + oldest, size - oldest);
    put_bytes(taken.bytes, oldest);
    reply(REPLY_BETWEEN_CELLS);
    free(taken.bytes);
}

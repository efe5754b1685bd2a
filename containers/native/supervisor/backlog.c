/* Output that nobody is waiting for yet. It is always taken in, so that no program blocks on a full pipe. */
#include "programs.h"

/* Bounded, since a process may still be writing. A pipe holds far less. */
enum { MOST_CHUNKS_IN_A_PIPE = 64 };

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

size_t child_read(struct child *child, int stream, uint8_t chunk[static CHUNK_SIZE]) {
    int *fd = &child->output[stream];
    if (*fd < 0) return 0;
    ssize_t size = read(*fd, chunk, CHUNK_SIZE);
    if (size > 0) return (size_t)size;
    if (size == 0 || errno != EAGAIN) {
        close(*fd);
        *fd = -1;
    }
    return 0;
}

static bool collect_chunk(struct child *child, int stream) {
    uint8_t chunk[CHUNK_SIZE];
    size_t size = child_read(child, stream, chunk);
    backlog_add(&child->backlog[stream], chunk, size);
    return size > 0;
}

void child_collect(struct child *child) {
    for (int stream = 0; stream < TEXT_STREAMS; stream++) {
        for (int chunks = 0; chunks < MOST_CHUNKS_IN_A_PIPE && collect_chunk(child, stream); chunks++) continue;
    }
}

static bool is_collected(const struct child *child, int stream) {
    return child->pid && !child->relayed && child->output[stream] >= 0;
}

nfds_t background_watch(struct pollfd fds[static MAX_BACKGROUND_FDS]) {
    nfds_t count = 0;
    for (struct child *child = children + FIRST_INTERPRETER; child < children + CHILD_COUNT; child++) {
        for (int stream = 0; stream < TEXT_STREAMS; stream++) {
            if (is_collected(child, stream)) fds[count++] = (struct pollfd){child->output[stream], POLLIN, 0};
        }
    }
    return count;
}

void background_collect(const struct pollfd *fds, nfds_t count) {
    nfds_t next = 0;
    for (struct child *child = children + FIRST_INTERPRETER; child < children + CHILD_COUNT; child++) {
        for (int stream = 0; stream < TEXT_STREAMS && next < count; stream++) {
            if (is_collected(child, stream) && fds[next++].revents) collect_chunk(child, stream);
        }
    }
}

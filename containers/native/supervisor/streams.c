/* What long file work shares: keeping watch, replies of many frames, and moving bytes. */
#include "workspace.h"

enum { STEPS_PER_WATCH = 256, PIECE_SIZE = 1 << 17 };

static size_t unsent;
static bool sent_since_check, stopped;

/* Our stdout nearly always has room, so this returns at once. */
void keep_watch(void) {
    static unsigned steps;
    if (++steps % STEPS_PER_WATCH) return;
    await_events(&(struct pollfd){.fd = STDOUT_FILENO, .events = POLLOUT}, 1, now_ms() + 2);
}

void stream_add(size_t bytes) {
    unsent += bytes;
    if (unsent < CHUNK_SIZE) return;
    reply(REPLY_DATA);
    unsent = 0;
    sent_since_check = true;
}

/* The only other frame that can come now is the cancel of an earlier run, which is too late to matter. */
bool stream_stopped(void) {
    if (sent_since_check && !stopped && poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 0) > 0) {
        uint8_t buffer[64];
        struct frame frame;
        frame_read(&frame, buffer, sizeof buffer);
        stopped = frame.type == REQUEST_STOP;
    }
    sent_since_check = false;
    return stopped;
}

void stream_end(void) {
    if (unsent > 0) reply(REPLY_DATA);
    unsent = 0;
    sent_since_check = stopped = false;
}

const uint8_t *read_piece(int fd, uint64_t offset, uint64_t end, size_t *size) {
    static uint8_t piece[PIECE_SIZE];
    uint64_t left = offset < end ? end - offset : 0;
    ssize_t count = left ? pread(fd, piece, left < sizeof piece ? left : sizeof piece, (off_t)offset) : 0;
    *size = count > 0 ? (size_t)count : 0;
    return piece;
}

bool write_fully(int fd, const uint8_t *bytes, size_t size) {
    for (ssize_t written; size > 0; bytes += written, size -= (size_t)written) {
        if ((written = write(fd, bytes, size)) <= 0) return false;
    }
    return true;
}

const uint8_t *take_piece(struct frame *frame, size_t *size) {
    *size = take_number(frame, 4);
    if (*size > frame->left) die("short frame");
    frame->at += *size;
    frame->left -= *size;
    return frame->at - *size;
}

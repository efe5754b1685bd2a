/* Frames on stdin and stdout. */
#include "supervisor.h"

#include <time.h>

enum { WIDE_PIPE = 1 << 18, WORTH_A_PAUSE = 1 << 14, PAUSE_NS = 250000 };

static bool has_wide_pipes;
static uint8_t outgoing[FRAME_HEADER + MAX_PAYLOAD];
static size_t outgoing_size = FRAME_HEADER;

void frames_init(void) {
    if (fcntl(STDIN_FILENO, F_SETFL, O_NONBLOCK) || fcntl(STDOUT_FILENO, F_SETFL, O_NONBLOCK)) die("setting up stdio");
    has_wide_pipes = fcntl(STDIN_FILENO, F_SETPIPE_SZ, WIDE_PIPE) > 0 && fcntl(STDOUT_FILENO, F_SETPIPE_SZ, WIDE_PIPE) > 0;
}

/* An engine moves 4 KB at a time, and waking for each costs more than the copying. A narrow pipe would stall it meanwhile. */
static void let_the_engine_catch_up(void) {
    if (has_wide_pipes) nanosleep(&(struct timespec){.tv_nsec = PAUSE_NS}, NULL);
}

/* The server going away is the ordinary end of a sandbox, not a fault. */
static void transfer(int fd, uint8_t *bytes, size_t size) {
    while (size > 0) {
        struct pollfd ready = {.fd = fd, .events = fd == STDIN_FILENO ? POLLIN : POLLOUT};
        await_events(&ready, 1, NEVER);
        ssize_t moved = fd == STDIN_FILENO ? read(fd, bytes, size) : write(fd, bytes, size);
        if (moved < 0 && (errno == EAGAIN || errno == EINTR)) continue;
        if (moved <= 0) _exit(0);
        bytes += moved;
        size -= (size_t)moved;
        if (size >= WORTH_A_PAUSE) let_the_engine_catch_up();
    }
}

void frame_read(struct frame *frame, uint8_t *buffer, size_t capacity) {
    uint8_t header[FRAME_HEADER];
    transfer(STDIN_FILENO, header, sizeof header);
    struct frame fields = {.at = header, .left = sizeof header};
    size_t size = take_number(&fields, 4);
    if (size > capacity) die("oversized frame");
    transfer(STDIN_FILENO, buffer, size);
    *frame = (struct frame){.type = (uint8_t)take_number(&fields, 1), .at = buffer, .left = size};
}

static uint8_t *take(struct frame *frame, size_t size) {
    if (size > frame->left) die("short frame");
    uint8_t *start = frame->at;
    frame->at += size;
    frame->left -= size;
    return start;
}

uint64_t take_number(struct frame *frame, size_t width) {
    const uint8_t *bytes = take(frame, width);
    uint64_t value = 0;
    for (size_t i = 0; i < width; i++) value = value << 8 | bytes[i];
    return value;
}

char *take_string(struct frame *frame) {
    size_t size = take_number(frame, 4);
    char *text = (char *)take(frame, size);
    if (take_number(frame, 1) != 0 || memchr(text, 0, size)) die("malformed string");
    return text;
}

char **take_list(struct frame *frame) {
    size_t count = take_number(frame, 4);
    if (count > frame->left) die("short frame");
    char **list = must_resize(NULL, count + 1, sizeof *list);
    for (size_t i = 0; i < count; i++) list[i] = take_string(frame);
    list[count] = NULL;
    return list;
}

bool hear_cancel(uint64_t number) {
    uint8_t buffer[4];
    struct frame frame;
    frame_read(&frame, buffer, sizeof buffer);
    if (frame.type != REQUEST_CANCEL) die("request during a run");
    return take_number(&frame, 4) == number;
}

static void encode(uint8_t *to, uint64_t value, size_t width) {
    for (size_t i = width; i-- > 0; value >>= 8) to[i] = (uint8_t)value;
}

void put_bytes(const void *bytes, size_t size) {
    if (size > sizeof outgoing - outgoing_size) die("oversized reply");
    memcpy(outgoing + outgoing_size, bytes, size);
    outgoing_size += size;
}

void put_number(uint64_t value, size_t width) {
    uint8_t bytes[sizeof value];
    encode(bytes, value, width);
    put_bytes(bytes, width);
}

/* Sends what has been put since the last reply. */
void reply(enum reply type) {
    encode(outgoing, outgoing_size - FRAME_HEADER, 4);
    outgoing[4] = (uint8_t)type;
    transfer(STDOUT_FILENO, outgoing, outgoing_size);
    outgoing_size = FRAME_HEADER;
}

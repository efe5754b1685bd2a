package io.codesandbox.supervisor;

/** The requests of protocol_files.h. */
enum FileRequest {
    STAT(2),
    LIST(3),
    READ(4),
    STAGE(5),
    CHUNK(6),
    COMMIT(7),
    DELETE(8),
    SCAN(9);

    private final int type;

    FileRequest(int type) {
        this.type = type;
    }

    Request start() {
        return new Request(type, name(), this == STAGE || this == CHUNK);
    }
}

/* The requests about the workspace, in the format that protocol.h describes. Those from 32 to 63 are kept for it. */
#ifndef PROTOCOL_FILES_H
#define PROTOCOL_FILES_H

enum file_request {
    REQUEST_STAT = 2,   /* list of paths -> OK, for each: u8 kind, u64 size, u32 components that exist */
    REQUEST_LIST = 3,   /* path, u32 depth, u32 limit -> DATA (u8 kind, u64 size, path) each, OK u8 truncated */
    REQUEST_READ = 4,   /* path, u64 offset, u64 limit -> DATA (bytes) each, OK */
    REQUEST_STAGE = 5,  /* path; starts a file of the next batch; no reply */
    REQUEST_CHUNK = 6,  /* bytes of the staged file; no reply */
    REQUEST_COMMIT = 7, /* u8 keep -> OK u8 fitted; moves the batch into place, or drops it */
    REQUEST_DELETE = 8, /* list of paths -> OK */
    REQUEST_SCAN = 9,   /* -> OK u32 entries, u32 entries of KIND_OTHER */
};

enum kind {
    KIND_MISSING,
    KIND_FILE,
    KIND_DIRECTORY,
    KIND_OTHER,       /* a symlink, a file with several hard links, or a special file */
    KIND_BELOW_FILE,  /* the path leads through a file */
    KIND_BELOW_OTHER, /* the path leads through an entry of KIND_OTHER */
};

#endif

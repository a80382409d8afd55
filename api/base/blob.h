// Bytes of an upload that may still be base64. They can be sliced and recognised without decoding.
#pragma once

#include "api/base/text.h"
#include "renderer/base/cache.h"

struct blob {
    const uint8_t *stored;
    bool is_base64;
    size_t offset, size; // in decoded bytes
};

static inline struct blob blob_of_bytes(struct bytes bytes) {
    return (struct blob){.stored = bytes.data, .size = bytes.size};
}

static inline struct blob blob_slice(struct blob blob, size_t offset, size_t size) {
    return (struct blob){blob.stored, blob.is_base64, blob.offset + offset, size};
}

struct blob blob_of_base64(struct bytes text);
struct key blob_key(struct blob blob);

struct opened_blob {
    struct bytes bytes;
    void *to_free;
};

enum blob_status { BLOB_OK, BLOB_NOT_BASE64, BLOB_OUT_OF_MEMORY };
enum blob_status blob_open(struct blob blob, struct opened_blob *opened);

#include "api/base/blob.h"

#include <nettle/base64.h>
#include <stdlib.h>

struct blob blob_of_base64(struct bytes text) {
    for (int padding = 0; padding < 2 && text.size > 0 && text.data[text.size - 1] == '=';
         padding++)
        text.size--;
    return (struct blob){.stored = text.data, .is_base64 = true, .size = text.size * 3 / 4};
}

// The stored bytes that hold the blob, from the start of a base64 group.
static struct bytes span_of(struct blob blob) {
    if (!blob.is_base64)
        return (struct bytes){blob.stored + blob.offset, blob.size};
    size_t first = blob.offset / 3 * 4, end = ((blob.offset + blob.size) * 4 + 2) / 3;
    return (struct bytes){blob.stored + first, end - first};
}

struct key blob_key(struct blob blob) {
    struct bytes span = span_of(blob);
    size_t framing[] = {blob.is_base64 ? 1 + blob.offset % 3 : 0, blob.size};
    return key_extend(key_of(span.data, span.size), framing, sizeof framing);
}

enum blob_status blob_open(struct blob blob, struct opened_blob *opened) {
    struct bytes span = span_of(blob);
    *opened = (struct opened_blob){.bytes = span};
    if (!blob.is_base64)
        return BLOB_OK;
    size_t decoded_size = BASE64_DECODE_LENGTH(span.size), skipped = blob.offset % 3;
    uint8_t *decoded = malloc(decoded_size + 1);
    if (!decoded)
        return BLOB_OUT_OF_MEMORY;
    struct base64_decode_ctx decoder;
    base64_decode_init(&decoder);
    // Nettle skips white space, which would shift every offset, so the length is checked too.
    if (!base64_decode_update(&decoder, &decoded_size, decoded, span.size,
                              (const char *)span.data) ||
        decoded_size != skipped + blob.size) {
        free(decoded);
        return BLOB_NOT_BASE64;
    }
    *opened = (struct opened_blob){{decoded + skipped, blob.size}, decoded};
    return BLOB_OK;
}

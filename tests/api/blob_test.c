#include "api/base/blob.h"
#include "tests/support/support.h"

#include <stdlib.h>

PLAIN_SUITE(blob);

Test(blob, every_slice_of_base64_decodes_to_those_bytes_and_has_its_own_key) {
    uint8_t plain[20];
    for (size_t i = 0; i < sizeof plain; i++)
        plain[i] = (uint8_t)random_between(0, 256);
    for (size_t length = 18; length <= sizeof plain; length++) {
        const char *encoded = strchr(data_uri((struct data){plain, length}), ',') + 1;
        struct blob whole =
            blob_of_base64((struct bytes){(const uint8_t *)encoded, strlen(encoded)});
        cr_assert_eq(whole.size, length);
        for (size_t offset = 0; offset < length; offset++) {
            for (size_t size = 1; offset + size <= length; size++) {
                struct opened_blob opened;
                cr_assert_eq(blob_open(blob_slice(whole, offset, size), &opened), BLOB_OK);
                cr_assert(opened.bytes.size == size &&
                          memcmp(opened.bytes.data, plain + offset, size) == 0);
                free(opened.to_free);
                uint64_t key = blob_key(blob_slice(whole, offset, size)).low;
                cr_assert_neq(key, blob_key(blob_slice(whole, offset, size - 1)).low);
                cr_assert(offset == 0 || key != blob_key(blob_slice(whole, offset - 1, size)).low);
            }
        }
    }
}

// PNG, JPEG and WebP files as textures.
#pragma once

#include "api/base/work.h"

// Finds the texture in the cache, or decodes it. The caller releases it. `file_key` is
// blob_key(file). Safe on any thread.
struct texture *texture_load(struct work *work, struct blob file, struct key file_key,
                             const cJSON *where, struct error *error);

// The same without the cache.
struct texture *texture_decode(struct work *work, struct bytes file, const cJSON *where,
                               struct error *error);
// The same, except that 16-bit grey stays whole: each texel is then a little-endian number.
struct texture *image_decode(struct work *work, struct bytes file, bool *holds_numbers,
                             struct error *error);
// By its first bytes. NULL for any other format.
const char *texture_media_type(struct bytes file);

// Since the process began.
size_t textures_decoded(void);

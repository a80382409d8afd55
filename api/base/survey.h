// Finds the bytes that end a JSON string or a multipart part. Uploads are mostly long runs of
// base64 that have none, so one parallel pass marks the blocks that every later search can jump.
#pragma once

#include "api/base/work.h"

// Makes searches within `text` faster. It does nothing if they already are, or the text is short.
void survey_text(struct work *work, struct bytes text);
// Like memchr, for a double quote, a backslash or a carriage return.
const uint8_t *survey_find(const struct work *work, const uint8_t *from, const uint8_t *end,
                           char wanted);

// multipart/form-data, read in place.
#pragma once

#include "api/base/work.h"

enum { MOST_PARTS = 4096 };

struct part {
    const char *name, *filename; // the filename may be NULL
    struct bytes content;
};

struct parts {
    struct part *items;
    size_t count;
};

bool is_multipart(const char *content_type);
// Decodes %22, %0D and %0A in place, the only escapes that browsers and curl write in a name.
char *multipart_unescape(char *name);
bool multipart_parse(struct work *work, const char *content_type, struct bytes body,
                     struct parts *parts);

// The reference material that the tables generate.
#pragma once

#include "api/options/schema.h"

// api/routes.json, completed with the options, the scene's schema and the errors.
cJSON *reference_openapi(void);
// docs/reference.md
void reference_markdown(FILE *out);
// Two lines a key. As flags, keys are spelt --like-this.
void reference_help(FILE *out, const struct schema *schema, bool as_flags);

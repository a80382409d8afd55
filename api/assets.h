// Models and pictures that are uploaded once and then named by their hash.
//
// In an asset folder, each file is stored under its own SHA-256. An asset that has side files, or
// whose format goes by its name, also has ID.files: the sha256sum lines, the main file's first.
#pragma once

#include "api/input/upload.h"
#include "api/scene/model.h"

#define ASSET_PREFIX "sha256:"
enum { DIGEST_DIGITS = 64 };

struct asset {
    char id[sizeof ASSET_PREFIX + DIGEST_DIGITS];
    const struct model *model;
    struct box bounds; // at rest, in its own axes
};

// `folder` may be NULL. The work's arena holds the models that these return.
bool asset_store(struct work *work, const char *folder, struct upload *upload, struct asset *asset);
// NULL, with no error, when the asset is not held.
const struct model *asset_find(struct work *work, const char *folder, const char *id,
                               const cJSON *where);
// Quick: it neither checks nor loads the files.
bool asset_is_held(struct cache *cache, const char *folder, const char *id);

// Finds what a scene names: side files, data: URIs and assets.
#pragma once

#include "api/gltf/gltf.h"
#include "api/options/options.h"

struct sources {
    struct upload *upload;
    const struct json *json; // of scene JSON, or NULL
    const char *asset_dir;
    struct gltf_choices choices;
    int up_axis;
    cJSON *unknown_assets; // gathered, so that one reply can name them all

    // The config's own files are read at start-up, since a request may not name a path.
    const struct environment_options *configured;
    struct sheet *configured_environment;
};

// The work's arena holds what these return. An unknown asset gives NULL or false, but no error.

const struct model *find_asset(struct work *work, struct sources *sources, const cJSON *id);
bool find_image(struct work *work, struct sources *sources, const cJSON *reference,
                struct blob *file, struct key *key);
// NULL too when the options name none.
struct sheet *find_environment(struct work *work, struct sources *sources,
                               const struct environment_options *options);
// False, with the error set, if any asset was unknown.
bool check_assets_known(struct work *work, const struct sources *sources);

// A model among the files. The first gives NULL, and no error, unless the cache has it. The second
// loads it into the cache.
const struct model *find_cached_model(struct work *work, struct sources *sources,
                                      struct upload_file *file);
const struct model *load_model(struct work *work, struct sources *sources, struct upload_file *file,
                               const struct document *document);

#include "api/assets.h"

#include "api/base/files.h"
#include "api/gltf/gltf.h"
#include "api/images/decode.h"
#include "api/images/panorama.h"
#include "api/import/importer.h"
#include "api/input/multipart.h"
#include "api/scene/stage.h"
#include "renderer/base/common.h"

#include <limits.h>
#include <nettle/base16.h>
#include <nettle/sha2.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

struct digest {
    char hex[DIGEST_DIGITS + 1];
};

// A file and its sha256sum line.
struct entry {
    const struct upload_file *file;
    struct digest digest;
};

static struct digest digest_of(struct bytes content) {
    struct sha256_ctx context;
    uint8_t raw[SHA256_DIGEST_SIZE];
    sha256_init(&context);
    sha256_update(&context, content.size, content.data);
    sha256_digest(&context, sizeof raw, raw);
    struct digest digest = {{0}};
    base16_encode_update(digest.hex, sizeof raw, raw);
    return digest;
}

static bool begins_with_digest(const char *text) {
    return strspn(text, "0123456789abcdef") == DIGEST_DIGITS;
}

// NULL unless the id is well formed, which also makes it safe as a file name.
static const char *digits_of(const char *id) {
    if (strncmp(id, ASSET_PREFIX, strlen(ASSET_PREFIX)) != 0)
        return NULL;
    const char *digits = id + strlen(ASSET_PREFIX);
    return begins_with_digest(digits) && !digits[DIGEST_DIGITS] ? digits : NULL;
}

static struct key key_of_asset(const char *digits) {
    return key_extend(key_of_text("asset"), digits, DIGEST_DIGITS);
}

static int compare_entries(const void *a, const void *b) {
    return strcmp(((const struct entry *)a)->file->name, ((const struct entry *)b)->file->name);
}

// A line break in a name is written as multipart does.
static struct bytes lines_of(struct arena *arena, const struct entry *entries, size_t count) {
    size_t most = 0;
    for (size_t i = 0; i < count; i++)
        most += DIGEST_DIGITS + strlen("%0A") * strlen(entries[i].file->name) + strlen("  \n");
    char *text = arena_array(arena, most + 1, 1), *end = text;
    for (size_t i = 0; text && i < count; i++) {
        end = stpcpy(stpcpy(end, entries[i].digest.hex), "  ");
        for (const char *at = entries[i].file->name; *at; at++)
            end = *at == '\n' ? stpcpy(end, "%0A") : mempcpy(end, at, 1);
        *end++ = '\n';
    }
    return (struct bytes){(const uint8_t *)text, text ? (size_t)(end - text) : 0};
}

// The entries come back with the main file's first.
static struct entry *identify(struct work *work, const struct upload *upload, struct digest *id) {
    size_t count = upload->side_count + 1;
    struct entry *entries = ARENA_NEW(&work->arena, struct entry, 2 * count);
    if (!entries)
        return NULL;
    struct entry *sorted = entries + count;
    for (size_t i = 0; i < count; i++) {
        const struct upload_file *file = i == 0 ? &upload->main : &upload->side_files[i - 1];
        sorted[i] = entries[i] = (struct entry){file, digest_of(file->content)};
    }
    qsort(sorted, count, sizeof *sorted, compare_entries);
    *id = count == 1 ? entries->digest : digest_of(lines_of(&work->arena, sorted, count));
    return failed(&work->error) ? NULL : entries;
}

// It is decoded once, so that a broken picture is refused now and not when a scene names it.
static struct model *load_picture(struct work *work, struct upload_file *file) {
    struct panorama_files files = {
        {blob_of_bytes(file->content)}, {upload_content_key(file)}, .count = 1};
    if (is_radiance_file(file->content))
        environment_load(work, &files);
    else
        resource_release(texture_load(work, *files.blobs, *files.keys, NULL, &work->error));
    struct model *model = failed(&work->error) ? NULL : model_create(&work->error);
    const char *copy =
        model ? arena_text(&model->arena, file->content.data, file->content.size) : NULL;
    if (!copy || !model_finish(model)) {
        resource_release(model);
        return NULL;
    }
    model->image = blob_of_bytes((struct bytes){(const uint8_t *)copy, file->content.size});
    model->image_key = *files.keys;
    return model;
}

static const struct model *load_asset(struct work *work, struct upload *upload,
                                      const char *digits) {
    struct bytes content = upload->main.content;
    struct model *model = NULL;
    struct document document;
    if (!import_extension(upload->main.name) &&
        (is_radiance_file(content) || texture_media_type(content)))
        model = load_picture(work, &upload->main);
    else if (document_open(work, upload, &upload->main, &document) &&
             (document.is_gltf ||
              fail(&work->error, BAD_MODEL,
                   "an asset is a model or a picture, and this JSON is not glTF")))
        model = gltf_load(work, &document, (struct gltf_choices){0});
    return arena_hold(&work->arena,
                      cache_insert(work->renderer->cache, key_of_asset(digits), model),
                      resource_release);
}

static bool measure(struct work *work, struct asset *asset) {
    struct stage stage;
    stage_begin(&stage, asset->model->up_axis);
    if (!stage_add_model(work, &stage,
                         &(struct placement){asset->model, AFFINE_IDENTITY, .moment.time = NAN}))
        return false;
    asset->bounds =
        stage.scene.item_count > 0 ? scene_subject_bounds(&stage.scene) : (struct box){0};
    return true;
}

static const struct model *find_cached(struct work *work, const char *digits) {
    struct model *model = cache_find(work->renderer->cache, key_of_asset(digits));
    return model ? arena_hold(&work->arena, model, resource_release) : NULL;
}

static bool write_stored(struct work *work, const char *folder, const char *digits,
                         const char *suffix, struct bytes content) {
    const char *path = arena_format(&work->arena, "%s/%s%s", folder, digits, suffix);
    return path && file_write(path, content, true, &work->error);
}

// Another replica may still be writing a younger draft. Listing a large folder is slow, so this
// looks only now and then.
static void remove_abandoned_drafts(const char *folder) {
    enum { ABANDONED_SECONDS = 3600 };
    static _Atomic time_t next_look;
    time_t now = time(NULL), due = next_look;
    if (now >= due && atomic_compare_exchange_strong(&next_look, &due, now + ABANDONED_SECONDS))
        folder_remove_drafts(folder, ABANDONED_SECONDS);
}

// Always written anew, so that posting an asset again mends a damaged file. The main file goes
// last: without its list it would pass for a whole asset of another format.
static bool write_asset(struct work *work, const char *folder, const char *digits,
                        const struct entry *entries, size_t count) {
    remove_abandoned_drafts(folder);
    for (size_t i = 1; i < count; i++)
        if (!write_stored(work, folder, entries[i].digest.hex, "", entries[i].file->content))
            return false;
    bool needs_list = count > 1 || import_extension(entries->file->name);
    return (!needs_list ||
            write_stored(work, folder, digits, ".files", lines_of(&work->arena, entries, count))) &&
           write_stored(work, folder, entries->digest.hex, "", entries->file->content);
}

bool asset_store(struct work *work, const char *folder, struct upload *upload,
                 struct asset *asset) {
    // The id covers names only, so nothing else may decide which file a reference means.
    for (size_t i = 0; i < upload->side_count; i++)
        upload->side_files[i].alias = NULL;
    struct digest id;
    const struct entry *entries = identify(work, upload, &id);
    if (!entries)
        return false;
    // Which file is the main one is no part of the id, so only one may be a model.
    for (size_t i = 0; i < upload->side_count; i++) {
        const char *name = upload->side_files[i].name, *dot = strrchr(name, '.');
        if (import_extension(name) ||
            (dot && (strcasecmp(dot, ".gltf") == 0 || strcasecmp(dot, ".glb") == 0)))
            return fail(&work->error, BAD_REQUEST,
                        "\"%.200s\" is a second model; post each as an asset of its own", name);
    }
    snprintf(asset->id, sizeof asset->id, ASSET_PREFIX "%s", id.hex);
    // The name that is stored decides the format, but a lone file's is no part of its id.
    bool name_is_unproven =
        folder && upload->side_count == 0 && import_extension(upload->main.name);
    asset->model = name_is_unproven ? NULL : find_cached(work, id.hex);
    asset->model = asset->model ? asset->model : load_asset(work, upload, id.hex);
    if (!asset->model || !measure(work, asset))
        return false;
    if (folder)
        return write_asset(work, folder, id.hex, entries, upload->side_count + 1);
    size_t bytes = asset->model->held_bytes + asset->model->resource.bytes;
    return bytes <= cache_stats(work->renderer->cache).budget_bytes ||
           fail(&work->error, TOO_LARGE,
                "the asset takes %zu MiB, more than the cache holds; raise --cache-mb",
                howmany(bytes, MEBIBYTE));
}

static bool is_stored(const char *folder, const char *digits, const char *suffix,
                      char path[PATH_MAX]) {
    snprintf(path, PATH_MAX, "%s/%.64s%s", folder, digits, suffix);
    return access(path, R_OK) == 0;
}

static bool read_stored(struct work *work, const char *folder, const char *digits,
                        const char *suffix, struct bytes *content) {
    char path[PATH_MAX];
    return is_stored(folder, digits, suffix, path) && file_read(work, path, content);
}

static bool read_listed(struct work *work, const char *folder, struct bytes list,
                        struct upload *upload) {
    char *rest = arena_text(&work->arena, list.data, list.size);
    upload->side_files = ARENA_NEW(&work->arena, struct upload_file, list.size / DIGEST_DIGITS);
    for (size_t count = 0; upload->side_files && rest && *rest; count++) {
        char *line = strsep(&rest, "\n");
        if (!begins_with_digest(line) || strlen(line) < DIGEST_DIGITS + 2)
            return false;
        struct upload_file *file =
            count == 0 ? &upload->main : &upload->side_files[upload->side_count++];
        file->name = multipart_unescape(line + DIGEST_DIGITS + 2);
        if (!read_stored(work, folder, line, "", &file->content))
            return false;
    }
    return upload->main.content.data;
}

const struct model *asset_find(struct work *work, const char *folder, const char *id,
                               const cJSON *where) {
    const char *digits = digits_of(id);
    if (!digits) {
        (void)fail_at(
            &work->error, BAD_VALUE, where,
            "expected \"sha256:\" and 64 lower-case hex digits, as POST /v1/assets gives");
        return NULL;
    }
    const struct model *model = find_cached(work, digits);
    if (model || !folder)
        return model;
    struct upload upload = {.main.name = "scene"};
    struct bytes list;
    struct digest found;
    bool is_read = read_stored(work, folder, digits, ".files", &list)
                       ? read_listed(work, folder, list, &upload)
                       : read_stored(work, folder, digits, "", &upload.main.content);
    // A damaged asset counts as unknown, so the client sends it again.
    return is_read && identify(work, &upload, &found) && text_equals(found.hex, digits)
               ? load_asset(work, &upload, digits)
               : NULL;
}

static bool main_file_is_stored(const char *folder, const char *digits) {
    char path[PATH_MAX], first[DIGEST_DIGITS + 1] = "";
    FILE *list = is_stored(folder, digits, ".files", path) ? fopen(path, "rbe") : NULL;
    if (!list)
        return is_stored(folder, digits, "", path);
    bool is_listed = fgets(first, sizeof first, list) && begins_with_digest(first);
    fclose(list);
    return is_listed && is_stored(folder, first, "", path);
}

bool asset_is_held(struct cache *cache, const char *folder, const char *id) {
    const char *digits = digits_of(id);
    if (!digits)
        return false;
    // The cache may hold one whose write failed, which other replicas would not find.
    if (folder)
        return main_file_is_stored(folder, digits);
    struct model *model = cache_find(cache, key_of_asset(digits));
    resource_release(model);
    return model;
}

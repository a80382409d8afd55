#include "api/gltf/reader.h"

#include "renderer/base/common.h"

#include <stdlib.h>

#define GLTF_LIST_NAME(name) #name,
static const char *const list_names[] = {GLTF_LISTS(GLTF_LIST_NAME)};

const cJSON *get_typed(struct reader *reader, const cJSON *object, const char *key, int types) {
    const cJSON *member = json_member(object, key);
    if (!member || member->type & types)
        return member;
    (void)fail_model(reader, member, "expected %s, not %s",
                     json_type_name(&(cJSON){.type = types & -types}), json_type_name(member));
    return NULL;
}

bool require(struct reader *reader, const cJSON *object, const char *key) {
    return json_member(object, key) || fail_model(reader, object, "\"%s\" is missing", key);
}

static double as_number(struct reader *reader, const cJSON *value, double fallback) {
    if (!value)
        return fallback;
    // Cameras may say "infinitely far" with the largest float.
    if (cJSON_IsNumber(value) && fabs(value->valuedouble) < 1e39)
        return value->valuedouble;
    (void)fail_model(reader, value, "expected a finite number");
    return fallback;
}

double get_number(struct reader *reader, const cJSON *object, const char *key, double fallback) {
    return as_number(reader, json_member(object, key), fallback);
}

static size_t as_size(struct reader *reader, const cJSON *value, size_t fallback) {
    if (!value)
        return fallback;
    double number = cJSON_GetNumberValue(value);
    if (number >= 0 && number <= UINT32_MAX && number == floor(number))
        return (size_t)number;
    (void)fail_model(reader, value, "expected a whole number from 0 to %u", UINT32_MAX);
    return fallback;
}

size_t get_size(struct reader *reader, const cJSON *object, const char *key, size_t fallback) {
    return as_size(reader, json_member(object, key), fallback);
}

const char *get_text(struct reader *reader, const cJSON *object, const char *key) {
    return cJSON_GetStringValue(get_typed(reader, object, key, cJSON_String));
}

bool get_flag(struct reader *reader, const cJSON *object, const char *key) {
    return cJSON_IsTrue(get_typed(reader, object, key, cJSON_True | cJSON_False));
}

bool get_numbers(struct reader *reader, const cJSON *object, const char *key, double *numbers,
                 int count) {
    const cJSON *list = get_typed(reader, object, key, cJSON_Array);
    if (!list)
        return false;
    if (cJSON_GetArraySize(list) != count)
        return fail_model(reader, list, "expected %d numbers, not %d", count,
                          cJSON_GetArraySize(list));
    EACH_CHILD (item, list)
        *numbers++ = as_number(reader, item, 0);
    return true;
}

int as_index(struct reader *reader, const cJSON *value, enum gltf_list list) {
    size_t index = as_size(reader, value, 0);
    // Any number of references may lead to one entry that is slow to read.
    if (!value || failed(reader->error) || !check_deadline(reader->work))
        return ABSENT;
    if (index < reader->counts[list])
        return (int)index;
    (void)fail_model(reader, value, "there is no %s[%zu]; the file has %zu", list_names[list],
                     index, reader->counts[list]);
    return ABSENT;
}

int get_index(struct reader *reader, const cJSON *object, const char *key, enum gltf_list list) {
    return as_index(reader, json_member(object, key), list);
}

const char *keep_name(struct reader *reader, const cJSON *object) {
    const char *name = get_text(reader, object, "name");
    return name ? arena_text(&reader->model->arena, name, strlen(name)) : NULL;
}

const cJSON *extension_of(const cJSON *object, const char *name) {
    return json_member(json_member(object, "extensions"), name);
}

float unit_range(double value) {
    return (float)MIN(MAX(value, 0), 1);
}

static bool index_lists(struct reader *reader) {
    const cJSON *root = reader->document->json.root;
    for (int list = 0; list < LIST_COUNT; list++) {
        const cJSON *array = get_typed(
            reader, list == LIST_lights ? extension_of(root, "KHR_lights_punctual") : root,
            list_names[list], cJSON_Array);
        size_t count = (size_t)cJSON_GetArraySize(array);
        reader->entries[list] = ARENA_NEW(&reader->work->arena, const cJSON *, count);
        reader->made[list] = ARENA_NEW(&reader->work->arena, void *, count);
        if (failed(reader->error))
            return false;
        EACH_CHILD (entry, array) {
            if (!cJSON_IsObject(entry))
                return fail_model(reader, entry, "expected an object, not %s",
                                  json_type_name(entry));
            reader->entries[list][reader->counts[list]++] = entry;
        }
    }
    return true;
}

static bool check_version(struct reader *reader, const cJSON *root) {
    const cJSON *asset = get_typed(reader, root, "asset", cJSON_Object);
    if (!require(reader, root, "asset") || !require(reader, asset, "version"))
        return false;
    const char *version = get_text(reader, asset, "version"),
               *least = get_text(reader, asset, "minVersion");
    if (version && strtol(version, NULL, 10) != 2)
        return fail_in(reader->error, UNSUPPORTED, "asset.version",
                       "this is glTF %.16s, and only 2 is read", version);
    if (least && !text_equals(least, "2.0"))
        return fail_in(reader->error, UNSUPPORTED, "asset.minVersion",
                       "the file needs a reader of glTF %.16s, and this one reads 2.0", least);
    return !failed(reader->error);
}

static bool is_supported(const char *extension) {
    static const char *const supported[] = {"EXT_mesh_gpu_instancing",
                                            "EXT_meshopt_compression",
                                            "EXT_texture_webp",
                                            DRACO,
                                            "KHR_lights_punctual",
                                            "KHR_materials_emissive_strength",
                                            "KHR_materials_pbrSpecularGlossiness",
                                            "KHR_materials_transmission",
                                            "KHR_materials_unlit",
                                            "KHR_mesh_quantization",
                                            "KHR_texture_transform"};
    for (size_t i = 0; i < COUNT_OF(supported); i++)
        if (text_equals(extension, supported[i]))
            return true;
    return false;
}

static bool check_extensions(struct reader *reader, const cJSON *root) {
    const cJSON *required = get_typed(reader, root, "extensionsRequired", cJSON_Array);
    const cJSON *used = get_typed(reader, root, "extensionsUsed", cJSON_Array);
    EACH_CHILD (name, required)
        if (!is_supported(cJSON_GetStringValue(name)))
            return fail_at(
                reader->error, UNSUPPORTED, name,
                "the file requires the extension %.80s, which is not supported; export it without",
                cJSON_IsString(name) ? name->valuestring : "that this entry should name");
    EACH_CHILD (name, used)
        if (cJSON_IsString(name) && !is_supported(name->valuestring))
            model_note_ignored(reader->model, name->valuestring);
    return !failed(reader->error);
}

struct model *gltf_load(struct work *work, const struct document *document,
                        struct gltf_choices choices) {
    const cJSON *root = document->json.root;
    struct reader reader = {work, &work->error, document, choices,
                            .model = model_create(&work->error)};
    if (!reader.model) {
        (void)fail_memory(&work->error);
        return NULL;
    }
    reader.model->up_axis = document->up_axis;
    if (check_version(&reader, root) && check_extensions(&reader, root) && index_lists(&reader) &&
        expand_draco(&reader) && read_nodes(&reader) && read_skins(&reader) &&
        read_animations(&reader) && hash_accessors(&reader) && load_primitives(&reader) &&
        load_images(&reader) && model_finish(reader.model))
        return reader.model;
    // A path into the importer's GLB would mean nothing to the user.
    if (document->is_imported)
        work->error.where = NULL;
    if (document->is_imported && document->file == &document->upload->main &&
        work->error.code != ERROR_MISSING_FILE)
        error_name_file(&work->error, document->file->name);
    error_locate(&work->error, root);
    resource_release(reader.model);
    return NULL;
}

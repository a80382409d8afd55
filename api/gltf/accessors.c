// Buffers, views and accessors: checked when the JSON is read, decoded only if the cache misses.

#include "api/gltf/reader.h"

#include "renderer/base/common.h"

#include <stdlib.h>

enum {
    SIGNED_BYTE = 5120,
    UNSIGNED_BYTE,
    SIGNED_SHORT,
    UNSIGNED_SHORT,
    UNSIGNED_INT = COMPONENT_UNSIGNED_INT,
    FLOAT = COMPONENT_FLOAT,
};

// Positions past this would overflow a float once squared.
#define LARGEST_VALUE 1e15F

static size_t component_size(int type) {
    return type == SIGNED_BYTE || type == UNSIGNED_BYTE     ? 1
           : type == SIGNED_SHORT || type == UNSIGNED_SHORT ? 2
           : type == UNSIGNED_INT || type == FLOAT          ? 4
                                                            : 0;
}

static size_t element_size(const struct elements *elements) {
    return (size_t)elements->components * component_size(elements->component_type);
}

bool holds_indices(const struct elements *elements) {
    int type = elements->component_type;
    return elements->components == 1 &&
           (type == UNSIGNED_BYTE || type == UNSIGNED_SHORT || type == UNSIGNED_INT);
}

static const struct blob *read_buffer(struct reader *reader, int index) {
    if (reader->made[LIST_buffers][index])
        return reader->made[LIST_buffers][index];
    const struct document *document = reader->document;
    const cJSON *buffer = reader->entries[LIST_buffers][index];
    const cJSON *uri = get_typed(reader, buffer, "uri", cJSON_String);
    struct blob *content = ARENA_NEW(&reader->work->arena, struct blob, 1);
    size_t declared = get_size(reader, buffer, "byteLength", 0);
    if (!content || !require(reader, buffer, "byteLength"))
        return NULL;
    if (uri)
        upload_resolve(reader->work, document->upload, document->file, &document->json, uri,
                       content);
    else if (index == 0 && document->binary.data)
        *content = blob_of_bytes(document->binary);
    else
        require(reader, buffer, "uri");
    if (content->size < declared)
        (void)fail_model(reader, buffer, "byteLength is %zu, but its data has only %zu bytes",
                         declared, content->size);
    content->size = declared;
    return failed(reader->error) ? NULL : (reader->made[LIST_buffers][index] = content);
}

bool read_view(struct reader *reader, int view, struct blob *content) {
    if (reader->made[LIST_bufferViews][view]) {
        *content = *(const struct blob *)reader->made[LIST_bufferViews][view];
        return true;
    }
    const cJSON *compressed =
        extension_of(reader->entries[LIST_bufferViews][view], "EXT_meshopt_compression");
    const cJSON *json = compressed ? compressed : reader->entries[LIST_bufferViews][view];
    if (!require(reader, json, "buffer") || !require(reader, json, "byteLength"))
        return false;
    size_t offset = get_size(reader, json, "byteOffset", 0),
           size = get_size(reader, json, "byteLength", 0);
    int index = get_index(reader, json, "buffer", LIST_buffers);
    const struct blob *buffer = index == ABSENT ? NULL : read_buffer(reader, index);
    if (!buffer)
        return false;
    if (offset + size > buffer->size)
        return fail_model(reader, json, "it ends at byte %zu of a buffer of %zu", offset + size,
                          buffer->size);
    *content = blob_slice(*buffer, offset, size);
    if (!compressed)
        return true;
    struct blob *expanded = ARENA_NEW(&reader->work->arena, struct blob, 1);
    if (!expanded || !expand_meshopt(reader, compressed, content))
        return false;
    *expanded = *content;
    reader->made[LIST_bufferViews][view] = expanded;
    return true;
}

// Finds where the elements lie, by the bufferView and byteOffset of `json`.
static bool locate(struct reader *reader, const cJSON *json, struct elements *elements) {
    size_t size = element_size(elements), offset = get_size(reader, json, "byteOffset", 0);
    int view = get_index(reader, json, "bufferView", LIST_bufferViews);
    if (view == ABSENT)
        return !failed(reader->error);
    const cJSON *view_json = reader->entries[LIST_bufferViews][view];
    elements->stride = get_size(reader, view_json, "byteStride", 0);
    elements->stride = elements->stride > 0 ? elements->stride : size;
    if (elements->stride < size || elements->stride > 252)
        return fail_model(reader, view_json,
                          "byteStride is %zu, but must be from %zu, an element's size, to 252",
                          elements->stride, size);
    struct blob content;
    if (!read_view(reader, view, &content))
        return false;
    size_t span = elements->count > 0 ? (elements->count - 1) * elements->stride + size : 0;
    if (offset + span > content.size)
        return fail_model(reader, json, "its %zu elements end at byte %zu of a bufferView of %zu",
                          elements->count, offset + span, content.size);
    elements->blob = blob_slice(content, offset, span);
    return true;
}

static int read_component_type(struct reader *reader, const cJSON *json) {
    int type = (int)MIN(get_size(reader, json, "componentType", 0), INT32_MAX);
    if (require(reader, json, "componentType") && component_size(type) == 0)
        (void)fail_model(reader, json_member(json, "componentType"), "%d is not a component type",
                         type);
    return type;
}

static bool read_sparse(struct reader *reader, const cJSON *sparse, struct accessor *accessor) {
    const cJSON *indices = get_typed(reader, sparse, "indices", cJSON_Object);
    const cJSON *values = get_typed(reader, sparse, "values", cJSON_Object);
    if (!require(reader, sparse, "count") || !require(reader, sparse, "indices") ||
        !require(reader, sparse, "values") || !require(reader, indices, "bufferView") ||
        !require(reader, values, "bufferView"))
        return false;
    size_t count = get_size(reader, sparse, "count", 0);
    if (count > accessor->values.count)
        return fail_model(reader, sparse, "it replaces %zu of %zu elements", count,
                          accessor->values.count);
    accessor->sparse_indices = (struct elements){
        .count = count, .component_type = read_component_type(reader, indices), .components = 1};
    accessor->sparse_values = accessor->values;
    accessor->sparse_values.count = count;
    if (!holds_indices(&accessor->sparse_indices))
        return fail_model(reader, indices, "indices must be unsigned integers");
    return locate(reader, indices, &accessor->sparse_indices) &&
           locate(reader, values, &accessor->sparse_values);
}

// glTF has no use for MAT2 and MAT3.
static int read_components(struct reader *reader, const cJSON *json) {
    static const char *const types[] = {"SCALAR", "VEC2", "VEC3", "VEC4"};
    const char *type = get_text(reader, json, "type");
    for (int i = 0; i < (int)COUNT_OF(types); i++)
        if (text_equals(type, types[i]))
            return i + 1;
    if (text_equals(type, "MAT4"))
        return 16;
    if (require(reader, json, "type"))
        (void)fail_model(reader, json_member(json, "type"),
                         "expected SCALAR, VEC2, VEC3, VEC4 or MAT4");
    return 0;
}

struct accessor *read_accessor(struct reader *reader, int index) {
    if (index == ABSENT)
        return NULL;
    if (reader->made[LIST_accessors][index])
        return reader->made[LIST_accessors][index];
    struct arena *arena = &reader->work->arena;
    if (!reader->accessors)
        reader->accessors = ARENA_NEW(arena, struct accessor *, reader->counts[LIST_accessors]);
    struct accessor *accessor = ARENA_NEW(arena, struct accessor, 1);
    const cJSON *json = reader->entries[LIST_accessors][index];
    if (!reader->accessors || !accessor || !require(reader, json, "count"))
        return NULL;
    accessor->json = json;
    accessor->normalized = get_flag(reader, json, "normalized");
    accessor->values.count = get_size(reader, json, "count", 0);
    accessor->values.component_type = read_component_type(reader, json);
    accessor->values.components = read_components(reader, json);
    const cJSON *sparse = get_typed(reader, json, "sparse", cJSON_Object);
    if (failed(reader->error) || !locate(reader, json, &accessor->values) ||
        (sparse && !read_sparse(reader, sparse, accessor)))
        return NULL;
    reader->made[LIST_accessors][index] = accessor;
    return reader->accessors[reader->accessor_count++] = accessor;
}

bool hash_accessors(struct reader *reader) {
    enum { PARTS = 3 };
    struct recipe {
        struct key content;
        size_t count, stride, component_type, components, normalized;
    };
    size_t count = reader->accessor_count, wanted_count = 0;
    struct recipe *recipes = ARENA_NEW(&reader->work->arena, struct recipe, count * PARTS);
    struct wanted_key *wanted = ARENA_NEW(&reader->work->arena, struct wanted_key, count * PARTS);
    if (!recipes || !wanted)
        return false;
    for (size_t i = 0; i < count * PARTS; i++) {
        const struct accessor *accessor = reader->accessors[i / PARTS];
        const struct elements *parts[PARTS] = {&accessor->values, &accessor->sparse_indices,
                                               &accessor->sparse_values},
                              *part = parts[i % PARTS];
        recipes[i] = (struct recipe){{0},
                                     part->count,
                                     part->stride,
                                     (size_t)part->component_type,
                                     (size_t)part->components,
                                     accessor->normalized};
        if (part->blob.stored)
            wanted[wanted_count++] = (struct wanted_key){part->blob, &recipes[i].content};
    }
    if (!hash_blobs(reader->work, wanted, wanted_count))
        return false;
    for (size_t i = 0; i < count; i++)
        reader->accessors[i]->key = key_of(&recipes[i * PARTS], PARTS * sizeof *recipes);
    return true;
}

static uint32_t unsigned_at(const uint8_t *at, int type) {
    uint32_t value = 0;
    if (type == UNSIGNED_BYTE || type == SIGNED_BYTE)
        value = *at;
    else if (type == UNSIGNED_SHORT || type == SIGNED_SHORT)
        memcpy(&value, at, 2);
    else
        memcpy(&value, at, 4);
    return value;
}

static float largest_component(int type) {
    static const float largest[] = {127, 255, 32767, 65535, 1, 4294967295.0F, 1};
    return largest[type - SIGNED_BYTE];
}

static float float_at(const uint8_t *at, int type, bool normalized) {
    float value;
    if (type == FLOAT)
        return memcpy(&value, at, sizeof value), value;
    uint32_t bits = unsigned_at(at, type);
    value = type == SIGNED_BYTE    ? (float)(int8_t)bits
            : type == SIGNED_SHORT ? (float)(int16_t)bits
                                   : (float)bits;
    return normalized ? MAX(value / largest_component(type), -1) : value;
}

// Where decoded elements go: `width` floats each, or one index if `width` is 0.
struct destination {
    void *out;
    size_t first, count;
    int width;
};

// Dense and sparse elements differ in layout once Draco has replaced the dense ones.
static void store(const struct elements *layout, bool normalized, const uint8_t *element,
                  struct destination to, size_t index) {
    int type = layout->component_type;
    if (to.width == 0)
        ((uint32_t *)to.out)[index] = unsigned_at(element, type);
    for (int c = 0; c < to.width; c++)
        ((float *)to.out)[index * (size_t)to.width + (size_t)c] =
            c < layout->components
                ? float_at(element + (size_t)c * component_size(type), type, normalized)
                : 1;
}

static bool store_dense(const struct accessor *accessor, struct destination to,
                        struct error *error) {
    static const uint8_t zeros[64];
    const struct elements *values = &accessor->values;
    struct opened_blob opened = {.bytes.data = zeros};
    size_t span = (to.count - 1) * values->stride + element_size(values);
    if (values->blob.stored && !open_blob(blob_slice(values->blob, to.first * values->stride, span),
                                          &opened, accessor->json, error))
        return false;
    bool is_ready = values->component_type == (to.width ? FLOAT : UNSIGNED_INT) &&
                    values->stride == 4 * (size_t)MAX(to.width, 1) &&
                    values->stride == element_size(values);
    if (is_ready)
        memcpy(to.out, opened.bytes.data, span);
    for (size_t i = 0; !is_ready && i < to.count; i++)
        store(values, accessor->normalized, opened.bytes.data + i * values->stride, to, i);
    free(opened.to_free);
    return true;
}

static bool store_sparse(const struct accessor *accessor, struct destination to,
                         struct error *error) {
    const struct elements *places = &accessor->sparse_indices;
    struct opened_blob indices = {0}, values = {0};
    if (open_blob(places->blob, &indices, accessor->json, error) &&
        open_blob(accessor->sparse_values.blob, &values, accessor->json, error)) {
        for (size_t i = 0; i < places->count && !failed(error); i++) {
            size_t index =
                unsigned_at(indices.bytes.data + i * places->stride, places->component_type);
            if (index >= accessor->values.count)
                (void)fail_at(error, BAD_MODEL, accessor->json,
                              "its sparse index %zu is past its %zu elements", index,
                              accessor->values.count);
            else if (index >= to.first && index - to.first < to.count)
                store(&accessor->sparse_values, accessor->normalized,
                      values.bytes.data + i * accessor->sparse_values.stride, to, index - to.first);
        }
    }
    free(indices.to_free);
    free(values.to_free);
    return !failed(error);
}

static bool decode(const struct accessor *accessor, struct destination to, struct error *error) {
    return to.count == 0 ||
           (store_dense(accessor, to, error) &&
            (accessor->sparse_indices.count == 0 || store_sparse(accessor, to, error)));
}

bool decode_floats(const struct accessor *accessor, size_t first, size_t count, int width,
                   float *out, struct error *error) {
    if (!decode(accessor, (struct destination){out, first, count, width}, error))
        return false;
    for (size_t i = 0; i < count * (size_t)width; i++)
        if (!(fabsf(out[i]) <= LARGEST_VALUE))
            return fail_at(error, BAD_MODEL, accessor->json, "element %zu holds %g, which is %s",
                           first + i / (size_t)width, out[i],
                           isfinite(out[i]) ? "too large" : "not finite");
    return true;
}

bool decode_indices(const struct accessor *accessor, uint32_t *out, struct error *error) {
    return decode(accessor, (struct destination){out, 0, accessor->values.count, 0}, error);
}

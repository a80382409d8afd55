// EXT_meshopt_compression and KHR_draco_mesh_compression.

#include "api/gltf/reader.h"

#include "api/import/importer.h"

#include <meshoptimizer.h>
#include <stdio.h>
#include <stdlib.h>

// The library asserts all this, so it is checked first.
static bool decode_meshopt(const char *mode, const char *filter, void *out, size_t count,
                           size_t stride, struct bytes in) {
    if (!text_equals(mode, "ATTRIBUTES")) {
        bool is_triangles = text_equals(mode, "TRIANGLES");
        if ((stride != 2 && stride != 4) ||
            (is_triangles ? count % 3 != 0 : !text_equals(mode, "INDICES")))
            return false;
        return (is_triangles ? meshopt_decodeIndexBuffer : meshopt_decodeIndexSequence)(
                   out, count, stride, in.data, in.size) == 0;
    }
    if (stride == 0 || stride > 256 || stride % 4 != 0 ||
        meshopt_decodeVertexBuffer(out, count, stride, in.data, in.size) != 0)
        return false;
    if (text_equals(filter, "OCTAHEDRAL") && stride <= 8)
        meshopt_decodeFilterOct(out, count, stride);
    else if (text_equals(filter, "QUATERNION") && stride == 8)
        meshopt_decodeFilterQuat(out, count, stride);
    else if (text_equals(filter, "EXPONENTIAL"))
        meshopt_decodeFilterExp(out, count, stride);
    else
        return !filter || text_equals(filter, "NONE");
    return true;
}

bool expand_meshopt(struct reader *reader, const cJSON *extension, struct blob *content) {
    // No mode of the format shrinks data by more than this.
    enum { MOST_RATIO = 64 };
    size_t count = get_size(reader, extension, "count", 0),
           stride = get_size(reader, extension, "byteStride", 0);
    const char *mode = get_text(reader, extension, "mode"),
               *filter = get_text(reader, extension, "filter");
    if (count * stride > MOST_RATIO * content->size)
        return fail_model(reader, extension, "%zu bytes cannot hold %zu elements of %zu bytes",
                          content->size, count, stride);
    if (!count_vertices(reader->work, count * stride / 64, reader->error))
        return false;
    uint8_t *expanded = arena_array(&reader->work->arena, count, stride);
    struct opened_blob opened;
    if (failed(reader->error) || !open_blob(*content, &opened, extension, reader->error))
        return false;
    bool is_decoded = decode_meshopt(mode, filter, expanded, count, stride, opened.bytes);
    free(opened.to_free);
    *content = blob_of_bytes((struct bytes){expanded, count * stride});
    return is_decoded ||
           fail_model(reader, extension,
                      "the compressed data does not decode by its mode, filter and stride");
}

// A primitive's accessors that its Draco stream fills.
struct draco_use {
    struct accessor *indices, **attributes;
    uint32_t attribute_count;
};

// The layout is in api/import/draco.h.
static bool request_stream(struct reader *reader, const cJSON *primitive, struct draco_use *use,
                           FILE *request) {
    const cJSON *draco = extension_of(primitive, DRACO),
                *ids = get_typed(reader, draco, "attributes", cJSON_Object);
    size_t most = (size_t)cJSON_GetArraySize(ids);
    uint32_t *header = ARENA_NEW(&reader->work->arena, uint32_t, 2 + 3 * most), *next = header;
    use->attributes = ARENA_NEW(&reader->work->arena, struct accessor *, most);
    use->indices = read_accessor(reader, get_index(reader, primitive, "indices", LIST_accessors));
    int view = get_index(reader, draco, "bufferView", LIST_bufferViews);
    struct blob stream;
    if (!header || !use->attributes || !require(reader, draco, "bufferView") || view == ABSENT ||
        !read_view(reader, view, &stream))
        return false;
    next += 2;
    EACH_CHILD (id, ids) {
        if (!check_deadline(reader->work))
            return false;
        struct accessor *accessor =
            read_accessor(reader, get_index(reader, json_member(primitive, "attributes"),
                                            id->string, LIST_accessors));
        if (!accessor || accessor->values.components > 4)
            continue;
        use->attributes[use->attribute_count++] = accessor;
        *next++ = (uint32_t)get_size(reader, ids, id->string, 0);
        *next++ = (uint32_t)accessor->values.components;
        *next++ = accessor->normalized;
    }
    // Primitives that share a stream each send a copy.
    int most_mb = reader->work->limits->body_mb;
    if ((size_t)ftell(request) + stream.size > (size_t)most_mb * MEBIBYTE)
        return fail(reader->error, TOO_LARGE,
                    "the primitives use more than %d MiB of Draco data; raise --max-body-mb",
                    most_mb);
    struct opened_blob opened;
    if (failed(reader->error) || !open_blob(stream, &opened, draco, reader->error))
        return false;
    header[0] = (uint32_t)stream.size;
    header[1] = use->attribute_count;
    fwrite(header, sizeof *header, (size_t)(next - header), request);
    fwrite(opened.bytes.data, 1, stream.size, request);
    fwrite("\0\0\0", 1, -stream.size % 4, request);
    free(opened.to_free);
    return true;
}

// Points an accessor, which may be NULL, at the next words of the answer.
static bool adopt(struct accessor *accessor, size_t count, int type, int components,
                  struct bytes *answer) {
    size_t stride = 4 * (size_t)components;
    if (count * stride > answer->size)
        return false;
    if (accessor)
        accessor->values =
            (struct elements){blob_of_bytes((struct bytes){answer->data, count * stride}), count,
                              stride, type, components};
    *answer = bytes_after(*answer, count * stride);
    return true;
}

static bool adopt_stream(const struct draco_use *use, struct bytes *answer) {
    uint32_t counts[2];
    if (answer->size < sizeof counts)
        return false;
    memcpy(counts, answer->data, sizeof counts);
    *answer = bytes_after(*answer, sizeof counts);
    bool is_whole = adopt(use->indices, counts[1], COMPONENT_UNSIGNED_INT, 1, answer);
    for (size_t i = 0; is_whole && i < use->attribute_count; i++)
        is_whole = adopt(use->attributes[i], counts[0], COMPONENT_FLOAT,
                         use->attributes[i]->values.components, answer);
    return is_whole;
}

bool expand_draco(struct reader *reader) {
    struct arena *arena = &reader->work->arena;
    struct draco_use *uses = NULL;
    size_t count = 0, capacity = 0, size = 0;
    char *words = NULL;
    FILE *request = open_memstream(&words, &size);
    if (!request)
        return fail_memory(reader->error);
    for (size_t i = 0; i < reader->counts[LIST_meshes] && !failed(reader->error); i++) {
        const cJSON *list =
            get_typed(reader, reader->entries[LIST_meshes][i], "primitives", cJSON_Array);
        EACH_CHILD (primitive, list) {
            if (!extension_of(primitive, DRACO))
                continue;
            uses = arena_grow(arena, uses, count, &capacity, sizeof *uses);
            if (!uses || !request_stream(reader, primitive, &uses[count++], request))
                break;
        }
    }
    bool is_written = !ferror(request);
    if (fclose(request) != 0 || !is_written)
        (void)fail_memory(reader->error);
    struct upload_file streams = {.name = "the Draco data",
                                  .content = {(const uint8_t *)words, size}};
    struct bytes answer;
    if (uses && !failed(reader->error) && import_file(reader->work, NULL, &streams, &answer))
        for (size_t i = 0; i < count && !failed(reader->error); i++)
            if (!adopt_stream(&uses[i], &answer))
                (void)fail_model(reader, NULL, "the Draco data is cut short");
    free(words);
    return !failed(reader->error);
}

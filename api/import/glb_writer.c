#include "api/import/glb_writer.h"

#include "renderer/base/common.h"

#include <stdlib.h>

void glb_begin(struct glb_writer *glb) {
    *glb = (struct glb_writer){.root = cJSON_Parse("{\"asset\": {\"version\": \"2.0\"}}")};
    glb->binary = open_memstream(&glb->data, &glb->size);
}

void glb_add(struct glb_writer *glb, const char *list, cJSON *entry) {
    if (!json_member(glb->root, list))
        json_set(glb->root, list, cJSON_CreateArray());
    glb->has_failed |= !json_add(json_member(glb->root, list), NULL, entry);
}

size_t glb_add_bytes(struct glb_writer *glb, const void *data, size_t size) {
    if (!glb->binary)
        return 0;
    size_t offset = (size_t)ftell(glb->binary);
    fwrite(data, 1, size, glb->binary);
    fwrite("\0\0\0", 1, -size % 4, glb->binary);
    return offset;
}

// glTF demands them of positions.
static void put_bounds(cJSON **accessor, const float *vectors, size_t count) {
    float least[] = {INFINITY, INFINITY, INFINITY}, greatest[] = {-INFINITY, -INFINITY, -INFINITY};
    for (size_t i = 0; i < 3 * count; i++) {
        least[i % 3] = MIN(least[i % 3], vectors[i]);
        greatest[i % 3] = MAX(greatest[i % 3], vectors[i]);
    }
    json_put(accessor, "min", cJSON_CreateFloatArray(least, 3));
    json_put(accessor, "max", cJSON_CreateFloatArray(greatest, 3));
}

int glb_add_view(struct glb_writer *glb, const void *data, size_t size) {
    cJSON *view = cJSON_CreateObject();
    json_put_number(&view, "buffer", 0);
    json_put_number(&view, "byteOffset", (double)glb_add_bytes(glb, data, size));
    json_put_number(&view, "byteLength", (double)size);
    glb_add(glb, "bufferViews", view);
    return glb->view_count++;
}

int glb_add_accessor(struct glb_writer *glb, const void *data, size_t count, int floats) {
    static const char *const types[] = {"SCALAR", "SCALAR", "VEC2", "VEC3", "VEC4"};
    cJSON *accessor = cJSON_CreateObject();
    json_put_number(&accessor, "bufferView",
                    glb_add_view(glb, data, 4 * count * (size_t)MAX(floats, 1)));
    json_put_number(&accessor, "componentType", floats == GLB_INDEX ? 5125 : 5126);
    json_put_number(&accessor, "count", (double)count);
    json_put_text(&accessor, "type", types[floats]);
    if (floats == 3)
        put_bounds(&accessor, data, count);
    glb_add(glb, "accessors", accessor);
    return glb->accessor_count++;
}

struct bytes glb_finish(struct glb_writer *glb) {
    bool is_written = glb->binary && !ferror(glb->binary);
    is_written = glb->binary && fclose(glb->binary) == 0 && is_written;
    cJSON *buffer = cJSON_CreateObject();
    json_put_number(&buffer, "byteLength", (double)glb->size);
    // The GLB's own buffer must be the first.
    glb_add(glb, "buffers", buffer);
    cJSON *buffers = json_member(glb->root, "buffers");
    if (!glb->has_failed && buffers->child != buffer)
        cJSON_InsertItemInArray(buffers, 0, cJSON_DetachItemViaPointer(buffers, buffer));
    char *json = is_written && !glb->has_failed ? cJSON_PrintUnformatted(glb->root) : NULL;
    size_t length = json ? strlen(json) : 0, padded = roundup(length, 4),
           size = 28 + padded + glb->size;
    uint8_t *file = json && size <= UINT32_MAX ? malloc(size) : NULL;
    if (file) {
        uint8_t *text = mempcpy(
            file, (uint32_t[]){0x46546c67, 2, (uint32_t)size, (uint32_t)padded, 0x4e4f534a}, 20);
        memset(mempcpy(text, json, length), ' ', padded - length);
        memcpy(mempcpy(text + padded, (uint32_t[]){(uint32_t)glb->size, 0x004e4942}, 8), glb->data,
               glb->size);
    }
    free(json);
    free(glb->data);
    cJSON_Delete(glb->root);
    return (struct bytes){file, size};
}

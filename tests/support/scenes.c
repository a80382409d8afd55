#include "tests/support/scenes.h"

#include <stdlib.h>

const char *still_life(void) {
    return read_whole("api/examples/still-life.json").bytes;
}

struct data square_buffer(void) {
    static const struct {
        float positions[12], uvs[8];
        uint16_t indices[6];
    } buffer = {
        {-1, 1, 0, 1, 1, 0, -1, -1, 0, 1, -1, 0}, {0, 0, 1, 0, 0, 1, 1, 1}, {0, 2, 1, 1, 2, 3}};
    return (struct data){&buffer, sizeof buffer};
}

const char *square_gltf_with(const char *buffer_uri, const char *material, const char *members) {
    return text(
        "{'asset': {'version': '2.0'}, 'scene': 0, 'scenes': [{'nodes': [0]}], "
        "'nodes': [{'name': 'square', 'mesh': 0}], "
        "'meshes': [{'primitives': [{'attributes': {'POSITION': 0, 'TEXCOORD_0': 1}, 'indices': 2, "
        "'material': 0}]}], "
        "'accessors': [{'bufferView': 0, 'componentType': 5126, 'count': 4, 'type': 'VEC3'}, "
        "{'bufferView': 0, 'byteOffset': 48, 'componentType': 5126, 'count': 4, 'type': 'VEC2'}, "
        "{'bufferView': 1, 'componentType': 5123, 'count': 6, 'type': 'SCALAR'}], "
        "'bufferViews': [{'buffer': 0, 'byteLength': 80}, {'buffer': 0, 'byteOffset': 80, "
        "'byteLength': 12}], "
        "'buffers': [{%s'byteLength': 92}], 'materials': [%s]%s%s}",
        buffer_uri ? text("'uri': '%s', ", buffer_uri) : "", material, *members ? ", " : "",
        members);
}

const char *square_gltf(const char *material, const char *members) {
    return square_gltf_with(data_uri(square_buffer()), material, members);
}

struct data glb_of(const char *json, struct data binary) {
    size_t json_size = (strlen(json) + 3) / 4 * 4, size = 28 + json_size + binary.size;
    char *file = keep(malloc(size));
    char *next = mempcpy(
        file, (uint32_t[]){0x46546c67, 2, (uint32_t)size, (uint32_t)json_size, 0x4e4f534a}, 20);
    next = mempcpy(next, text("%-*s", (int)json_size, json), json_size);
    memcpy(mempcpy(next, (uint32_t[]){(uint32_t)binary.size, 0x004e4942}, 8), binary.bytes,
           binary.size);
    return (struct data){file, size};
}

struct data quadrants_png(void) {
    return encode_png(
        2, 2, (uint8_t[]){255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255, 255, 255, 255, 255});
}

void expect_quadrants(struct pixels picture) {
    expect_color(picture, 24, 24, RGB(255, 0, 0), 0);
    expect_color(picture, 40, 24, RGB(0, 255, 0), 0);
    expect_color(picture, 24, 40, RGB(0, 0, 255), 0);
    expect_color(picture, 40, 40, RGB(255, 255, 255), 0);
}

const char *texture_members(const char *image) {
    return text("'textures': [{'source': 0, 'sampler': 0}], 'samplers': [{'magFilter': 9728}], "
                "'images': [{'uri': '%s'}]",
                image);
}

struct data radiance_file(int width, int height, const float *rgb) {
    const char *header = text("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y %d +X %d\n", height, width);
    size_t size = strlen(header) + 4 * (size_t)width * (size_t)height;
    uint8_t *file = keep(malloc(size)), *next = mempcpy(file, header, strlen(header));
    for (; next < file + size; next += 4, rgb += 3) {
        int exponent;
        frexpf(fmaxf(fmaxf(rgb[0], rgb[1]), fmaxf(rgb[2], 1e-9F)), &exponent);
        for (int c = 0; c < 3; c++)
            next[c] = (uint8_t)ldexpf(rgb[c], 8 - exponent);
        next[3] = (uint8_t)(exponent + 128);
    }
    return (struct data){file, size};
}

const char *with_accessors(const char *model, const struct floats *added, int count) {
    char *accessors = "", *views = "", *buffers = "";
    for (int i = 0; i < count; i++) {
        const char *type = added[i].type;
        size_t size = added[i].values.size, components = *type == 'S'   ? 1
                                                         : *type == 'M' ? 16
                                                                        : (size_t)(type[3] - '0');
        accessors =
            text("%s, {'bufferView': %d, 'componentType': 5126, 'count': %zu, 'type': '%s'}",
                 accessors, i + 2, size / 4 / components, type);
        views = text("%s, {'buffer': %d, 'byteLength': %zu}", views, i + 1, size);
        buffers =
            text("%s, {'byteLength': %zu, 'uri': '%s'}", buffers, size, data_uri(added[i].values));
    }
    model = replace(model, "], 'bufferViews'", text("%s], 'bufferViews'", accessors));
    model = replace(model, "], 'buffers'", text("%s], 'buffers'", views));
    return replace(model, "], 'materials'", text("%s], 'materials'", buffers));
}

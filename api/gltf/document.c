#include "api/gltf/gltf.h"

#include "api/import/importer.h"

#include <ctype.h>
#include <endian.h>

enum { GLB_HEADER = 12, CHUNK_HEADER = 8 };

static size_t read_long(const uint8_t *at) {
    uint32_t value;
    memcpy(&value, at, sizeof value);
    return le32toh(value);
}

static bool split_glb(struct error *error, struct bytes file, struct bytes *json,
                      struct bytes *binary) {
    if (file.size < GLB_HEADER + CHUNK_HEADER)
        return fail(error, BAD_MODEL, "the GLB is cut short: it has only %zu bytes", file.size);
    if (read_long(file.data + 4) != 2)
        return fail(error, UNSUPPORTED, "the GLB is version %zu, and only 2 is read",
                    read_long(file.data + 4));
    size_t declared = read_long(file.data + 8);
    if (declared > file.size || declared < GLB_HEADER + CHUNK_HEADER)
        return fail(error, BAD_MODEL,
                    "the GLB's header says %zu bytes, but it has %zu; with curl, use --data-binary",
                    declared, file.size);
    struct bytes rest = {file.data + GLB_HEADER, declared - GLB_HEADER};
    for (int chunk = 0; rest.size >= CHUNK_HEADER; chunk++) {
        struct bytes content = {rest.data + CHUNK_HEADER, read_long(rest.data)};
        if (content.size > rest.size - CHUNK_HEADER)
            return fail(error, BAD_MODEL, "chunk %d of the GLB runs past the end of the file",
                        chunk);
        if (chunk == 0 && memcmp(rest.data + 4, "JSON", 4) != 0)
            return fail(error, BAD_MODEL, "the first chunk of the GLB is not JSON");
        if (chunk == 0)
            *json = content;
        else if (!binary->data && memcmp(rest.data + 4, "BIN", 4) == 0)
            *binary = content;
        rest = bytes_after(rest, CHUNK_HEADER + content.size);
    }
    return true;
}

// Whatever is not plainly another format goes to the JSON parser, which says where it breaks.
static bool may_be_json(struct bytes text) {
    size_t first = 0;
    while (first < text.size && isspace(text.data[first]))
        first++;
    return first < text.size && strchr("{[\xef\xff\xfe", text.data[first]);
}

static bool document_import(struct work *work, struct upload *upload,
                            const struct upload_file *file, struct document *document) {
    // COLLADA says which way is up, and by default Y is.
    struct bytes content = file->content, glb, text = {0};
    bool is_y_up = text_equals(import_extension(file->name), "dae") &&
                   !memmem(content.data, content.size, "Z_UP", 4);
    *document = (struct document){upload, file, .is_gltf = true, .is_imported = true,
                                  .up_axis = is_y_up ? AXIS_Y : AXIS_Z};
    return import_file(work, upload, file, &glb) &&
           split_glb(&work->error, glb, &text, &document->binary) &&
           json_parse(work, text, &document->json);
}

bool document_open(struct work *work, struct upload *upload, const struct upload_file *file,
                   struct document *document) {
    *document = (struct document){.upload = upload, .file = file};
    struct bytes text = file->content;
    bool is_glb = bytes_begin_with(text, BYTES_OF("glTF"));
    bool is_named = strchr(file->name, '.') || upload->folder;
    if (text.size == 0)
        return is_named ? fail(&work->error, BAD_REQUEST, "%.100s is empty", file->name)
                        : fail(&work->error, BAD_REQUEST,
                               "the scene is empty; send scene JSON, glTF or GLB");
    if (import_extension(file->name))
        return document_import(work, upload, file, document);
    if (!is_glb && !may_be_json(text) && is_named)
        return fail(&work->error, UNSUPPORTED,
                    "%.100s is not scene JSON, glTF or GLB, nor named as an OBJ, STL, PLY or DAE; "
                    "export it as one of these",
                    file->name);
    if (!is_glb && !may_be_json(text))
        return fail(
            &work->error, BAD_JSON,
            "the scene is not a JSON object or a GLB; it begins \"%.*s\". With curl, send a file "
            "as --data-binary @FILE, and name OBJ, STL, PLY and DAE with ?filename=part.stl",
            (int)strnlen((const char *)text.data, text.size < 16 ? text.size : 16), text.data);
    if (is_glb && !split_glb(&work->error, file->content, &text, &document->binary))
        return false;
    if (!json_parse(work, text, &document->json))
        return false;
    const cJSON *root = document->json.root;
    document->is_gltf =
        is_glb || cJSON_IsObject(json_member(root, "asset")) || json_member(root, "accessors");
    return true;
}

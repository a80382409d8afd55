#include "api/bake/embed.h"

#include "api/images/decode.h"

#include <stdlib.h>

static void set_number(cJSON *object, const char *key, double value) {
    json_set(object, key, cJSON_CreateNumber(value));
}

bool glb_count_copy(struct work *work, struct glb_writer *glb, size_t bytes) {
    glb->copied_bytes += bytes;
    return check_deadline(work) &&
           (glb->copied_bytes <= (size_t)work->limits->body_mb * MEBIBYTE ||
            fail(&work->error, TOO_LARGE,
                 "the baked file would take in more than %d MiB; raise --max-body-mb",
                 work->limits->body_mb));
}

static bool open_uri(struct work *work, const struct document *document, const cJSON *uri,
                     struct glb_writer *glb, struct opened_blob *opened) {
    struct blob content;
    return upload_resolve(work, document->upload, document->file, &document->json, uri, &content) &&
           glb_count_copy(work, glb, content.size) && open_blob(content, opened, uri, &work->error);
}

struct moved_buffer {
    int index;
    double offset;
};

static void move_view(cJSON *view, const struct moved_buffer *moved, size_t count) {
    double buffer = cJSON_GetNumberValue(json_member(view, "buffer"));
    if (!(buffer >= 0 && buffer < (double)count))
        return;
    const cJSON *offset = json_member(view, "byteOffset");
    set_number(view, "byteOffset",
               (cJSON_IsNumber(offset) ? offset->valuedouble : 0) + moved[(size_t)buffer].offset);
    set_number(view, "buffer", moved[(size_t)buffer].index);
}

// A buffer with no data is meshopt's placeholder, and stays as it is, after the GLB's own.
static bool embed_buffers(struct work *work, const struct document *document,
                          struct glb_writer *glb) {
    cJSON *buffers = arena_hold_json(
        &work->arena, json_member(glb->root, "buffers")
                          ? cJSON_DetachItemFromObjectCaseSensitive(glb->root, "buffers")
                          : cJSON_CreateArray());
    struct moved_buffer *moved =
        ARENA_NEW(&work->arena, struct moved_buffer, (size_t)cJSON_GetArraySize(buffers));
    size_t count = 0;
    int placeholders = 0;
    for (const cJSON *buffer = buffers ? buffers->child : NULL; moved && buffer;
         buffer = buffer->next, count++) {
        const cJSON *uri = json_member(buffer, "uri");
        struct opened_blob opened = {.bytes = count == 0 ? document->binary : (struct bytes){0}};
        if (cJSON_IsString(uri) && !open_uri(work, document, uri, glb, &opened))
            return false;
        if (opened.bytes.data) {
            moved[count].offset = (double)glb_add_bytes(glb, opened.bytes.data, opened.bytes.size);
        } else {
            moved[count].index = ++placeholders;
            glb_add(glb, "buffers", cJSON_Duplicate(buffer, true));
        }
        free(opened.to_free);
    }
    const cJSON *views = json_member(glb->root, "bufferViews");
    for (cJSON *view = views && moved ? views->child : NULL; view; view = view->next) {
        move_view(view, moved, count);
        move_view(json_member(json_member(view, "extensions"), "EXT_meshopt_compression"), moved,
                  count);
    }
    return !failed(&work->error);
}

// Loading has found every image that is drawn. Others, such as KTX2 twins, may stay outside.
static bool embed_image(struct work *work, const struct document *document, cJSON *image,
                        struct glb_writer *glb) {
    const cJSON *uri = json_member(image, "uri");
    struct opened_blob opened;
    if (!cJSON_IsString(uri))
        return true;
    if (!open_uri(work, document, uri, glb, &opened)) {
        if (work->error.code == ERROR_MISSING_FILE)
            work->error = (struct error){0};
        return !failed(&work->error);
    }
    set_number(image, "bufferView", glb_add_view(glb, opened.bytes.data, opened.bytes.size));
    const char *media_type = texture_media_type(opened.bytes);
    json_set(image, "mimeType", cJSON_CreateString(media_type ? media_type : "image/ktx2"));
    cJSON_DeleteItemFromObjectCaseSensitive(image, "uri");
    free(opened.to_free);
    return true;
}

bool glb_begin_from(struct work *work, const struct document *document, struct glb_writer *glb) {
    glb_begin(glb);
    cJSON_Delete(glb->root);
    glb->root = cJSON_Duplicate(document->json.root, true);
    glb->view_count = cJSON_GetArraySize(json_member(glb->root, "bufferViews"));
    glb->accessor_count = cJSON_GetArraySize(json_member(glb->root, "accessors"));
    bool is_embedded = embed_buffers(work, document, glb);
    const cJSON *images = json_member(glb->root, "images");
    for (cJSON *image = images ? images->child : NULL; image && is_embedded; image = image->next)
        is_embedded = embed_image(work, document, image, glb);
    work->error.where = NULL;
    return is_embedded;
}

bool glb_restore_texts(struct work *work, const struct document *document, struct glb_writer *glb,
                       cJSON *json) {
    struct bytes whole = json_set_aside(&document->json, json);
    if (whole.data && glb_count_copy(work, glb, whole.size)) {
        const char *text = arena_text(&work->arena, whole.data, whole.size);
        if (!text || !cJSON_SetValuestring(json, text))
            return fail_memory(&work->error);
    }
    for (cJSON *child = json->child; child && !failed(&work->error); child = child->next)
        glb_restore_texts(work, document, glb, child);
    return !failed(&work->error);
}

#include "api/output/reply.h"

#include "api/output/metadata.h"
#include "renderer/base/common.h"

#include <nettle/base64.h>
#include <stdlib.h>

enum { TAR_BLOCK = 512, MOST_FRAMING = 2 * TAR_BLOCK };

#define METADATA_NAME "reply.json"

static const char *const media_types[] = {[PACK_JSON] = "application/json",
                                          [PACK_MULTIPART] = "multipart/form-data",
                                          [PACK_TAR] = "application/x-tar"};

enum packing packing_for(const char *accept) {
    enum packing best = PACK_JSON;
    double best_quality = 0;
    for (const char *entry = accept; entry && *entry; entry += strcspn(entry, ",")) {
        entry += strspn(entry, ", \t");
        const char *q = memmem(entry, strcspn(entry, ","), "q=", 2);
        double quality = q ? strtod(q + 2, NULL) : 1;
        for (enum packing packing = 0; packing < COUNT_OF(media_types); packing++) {
            if (strncasecmp(entry, media_types[packing], strlen(media_types[packing])) == 0 &&
                quality > best_quality) {
                best = packing;
                best_quality = quality;
            }
        }
    }
    return best;
}

bool reply_with_json(cJSON *json, struct reply *reply) {
    char *text = json_print(json);
    cJSON_Delete(json);
    *reply = (struct reply){"application/json", {(uint8_t *)text, text ? strlen(text) : 0}};
    return text;
}

// Raw, because cJSON would look at every character twice for one to escape.
static cJSON *as_base64(const void *argument, const struct shot *shot, enum buffer buffer) {
    (void)argument;
    struct encoded file = shot->files[buffer];
    size_t length = BASE64_ENCODE_RAW_LENGTH(file.size);
    cJSON *json = cJSON_CreateRaw("");
    char *text = json ? realloc(json->valuestring, length + 3) : NULL;
    if (!text) {
        cJSON_Delete(json);
        return NULL;
    }
    base64_encode_raw(text + 1, file.size, file.data);
    text[0] = text[length + 1] = '"';
    text[length + 2] = '\0';
    json->valuestring = text;
    return json;
}

static cJSON *as_file_name(const void *argument, const struct shot *shot, enum buffer buffer) {
    (void)argument;
    return cJSON_CreateString(file_name_of(shot, buffer).text);
}

struct archive {
    enum packing packing;
    char boundary[40];
    char *start, *next;
};

static void add_tar_member(struct archive *archive, const char *name, struct encoded file) {
    struct {
        char name[100], mode[8], owner[8], group[8], size[12], time[12], checksum[8], type,
            link[100];
        char magic[8], rest[247];
    } header = {.mode = "0000644",
                .owner = "0000000",
                .group = "0000000",
                .time = "00000000000",
                .type = '0',
                .magic = {'u', 's', 't', 'a', 'r', 0, '0', '0'}};
    snprintf(header.name, sizeof header.name, "%s", name);
    snprintf(header.size, sizeof header.size, "%011o", (unsigned)file.size);
    memset(header.checksum, ' ', sizeof header.checksum);
    unsigned sum = 0;
    for (size_t i = 0; i < sizeof header; i++)
        sum += ((const uint8_t *)&header)[i];
    snprintf(header.checksum, sizeof header.checksum - 1, "%06o", sum & 0777777);
    char *end = mempcpy(mempcpy(archive->next, &header, sizeof header), file.data, file.size);
    size_t padding = roundup(file.size, TAR_BLOCK) - file.size;
    archive->next = (char *)memset(end, 0, padding) + padding;
}

static void add_file(struct archive *archive, const char *name, const char *media_type,
                     struct encoded file) {
    if (archive->packing == PACK_TAR) {
        add_tar_member(archive, name, file);
        return;
    }
    archive->next += snprintf(
        archive->next, MOST_FRAMING,
        "--%s\r\nContent-Disposition: form-data; name=\"%.*s\"; filename=\"%s\"\r\n"
        "Content-Type: %s\r\nContent-Length: %zu\r\n\r\n",
        archive->boundary, (int)(strrchr(name, '.') - name), name, name, media_type, file.size);
    archive->next = stpcpy(mempcpy(archive->next, file.data, file.size), "\r\n");
}

static bool pack_archive(const struct job *job, enum packing packing, struct encoded metadata,
                         struct reply *reply) {
    size_t room = metadata.size + (size_t)2 * MOST_FRAMING;
    for (size_t i = 0; i < job->shot_count; i++)
        for (int buffer = 0; buffer < BUFFER_COUNT; buffer++)
            room += job->shots[i].files[buffer].size + MOST_FRAMING;
    struct archive archive = {.packing = packing, .start = malloc(room)};
    archive.next = archive.start;
    if (!archive.start)
        return false;
    // Nobody can aim a file's content at a boundary that comes from our secret.
    struct key secret = key_of(metadata.data, metadata.size);
    snprintf(archive.boundary, sizeof archive.boundary, "%016llx%016llx",
             (unsigned long long)secret.low, (unsigned long long)secret.high);

    add_file(&archive, METADATA_NAME, media_types[PACK_JSON], metadata);
    for (const struct shot *shot = job->shots; shot < job->shots + job->shot_count; shot++)
        for (enum buffer buffer = 0; buffer < BUFFER_COUNT; buffer++)
            if (view_wants(&shot->view, buffer))
                add_file(&archive, file_name_of(shot, buffer).text,
                         formats[shot->formats[buffer]].media_type, shot->files[buffer]);
    if (packing == PACK_TAR)
        archive.next = (char *)memset(archive.next, 0, MOST_FRAMING) + MOST_FRAMING;
    else
        archive.next += snprintf(archive.next, MOST_FRAMING, "--%s--\r\n", archive.boundary);

    reply->body =
        (struct encoded){(uint8_t *)archive.start, (size_t)(archive.next - archive.start)};
    snprintf(reply->content_type, sizeof reply->content_type, "%s%s%s", media_types[packing],
             packing == PACK_TAR ? "" : "; boundary=", packing == PACK_TAR ? "" : archive.boundary);
    return true;
}

bool reply_with_job(struct job *job, enum packing packing, struct reply *reply) {
    if (packing == PACK_JSON)
        return reply_with_json(describe_job(job, as_base64, NULL), reply);
    if (packing == PACK_ONE_IMAGE) {
        int buffer = __builtin_ctz(job->shots->view.buffers);
        snprintf(reply->content_type, sizeof reply->content_type, "%s",
                 formats[job->shots->formats[buffer]].media_type);
        reply->body = job->shots->files[buffer];
        job->shots->files[buffer] = (struct encoded){0};
        return true;
    }
    struct reply metadata;
    bool packed = reply_with_json(describe_job(job, as_file_name, NULL), &metadata) &&
                  pack_archive(job, packing, metadata.body, reply);
    free(metadata.body.data);
    return packed;
}

#include "api/input/upload.h"

#include "api/base/files.h"
#include "api/input/multipart.h"
#include "api/options/options.h"

#include <dirent.h>
#include <limits.h>
#include <microhttpd.h>
#include <unistd.h>

// Turns backslashes round, and resolves "." and "..", in place.
static char *tidy_path(char *path) {
    if (!path)
        return NULL;
    char *start = path + (*path == '/'), *end = start;
    for (char *rest = start; rest;) {
        const char *step = strsep(&rest, "/\\");
        if (!*step || text_equals(step, "."))
            continue;
        char *slash = memrchr(start, '/', (size_t)(end - start)), *last = slash ? slash + 1 : start;
        bool last_goes_up = end - last == 2 && strncmp(last, "..", 2) == 0;
        if (text_equals(step, "..") && end > start && !last_goes_up) {
            end = slash ? slash : start;
            continue;
        }
        if (end > start)
            *end++ = '/';
        size_t length = strlen(step);
        memmove(end, step, length);
        end += length;
    }
    *end = '\0';
    return path;
}

// curl sends only a file's base name, so a part that is named like a path goes by that name.
static struct upload_file file_of_part(struct arena *arena, const struct part *part) {
    bool has_filename = part->filename && *part->filename;
    const char *name = has_filename && !strpbrk(part->name, "./\\") ? part->filename : part->name;
    return (struct upload_file){.name = tidy_path(arena_text(arena, name, strlen(name))),
                                .alias = part->name,
                                .content = part->content};
}

bool upload_from_body(struct work *work, const char *content_type, struct bytes body,
                      struct upload *upload) {
    *upload = (struct upload){.main = {.name = "scene", .content = body}};
    struct parts parts;
    if (!is_multipart(content_type))
        return true;
    if (!multipart_parse(work, content_type, body, &parts))
        return false;
    upload->side_files = ARENA_NEW(&work->arena, struct upload_file, parts.count);
    size_t main_parts = 0;
    for (const struct part *part = parts.items;
         part < parts.items + parts.count && !failed(&work->error); part++) {
        const char *first_key = arena_text(&work->arena, part->name, strcspn(part->name, "."));
        if (text_equals(part->name, "scene")) {
            upload->main = file_of_part(&work->arena, part);
            main_parts++;
        } else if (!part->filename && first_key && schema_find(&options_schema, first_key)) {
            return fail_in(&work->error, BAD_REQUEST, part->name,
                           "options go in the query, not in form fields");
        } else {
            upload->side_files[upload->side_count++] = file_of_part(&work->arena, part);
        }
    }
    if (main_parts != 1)
        return fail(&work->error, BAD_REQUEST,
                    "exactly one part must be named \"scene\", and %zu are", main_parts);
    return !failed(&work->error);
}

bool upload_from_path(struct work *work, const char *path, struct upload *upload) {
    *upload = (struct upload){.main.name = basename(path)};
    upload->folder = arena_text(&work->arena, path, (size_t)(upload->main.name - path));
    return upload->folder && file_read(work, path, &upload->main.content);
}

// Models made on Windows name files in any case, and often by a path of that machine.
static const char *path_on_disk(struct work *work, const struct upload *upload, const char *name) {
    const char *paths[] = {
        arena_format(&work->arena, "%s%s", *name == '/' ? "" : upload->folder, name),
        arena_format(&work->arena, "%s%s", upload->folder, basename(name))};
    for (size_t i = 0; i < 2 && paths[i]; i++) {
        if (access(paths[i], F_OK) == 0)
            return paths[i];
        const char *base = basename(paths[i]), *found = NULL;
        const char *folder = arena_format(&work->arena, "%.*s./", (int)(base - paths[i]), paths[i]);
        DIR *listing = folder ? opendir(folder) : NULL;
        for (const struct dirent *entry; listing && !found && (entry = readdir(listing));)
            if (strcasecmp(entry->d_name, base) == 0)
                found = arena_format(&work->arena, "%s%s", folder, entry->d_name);
        if (listing)
            closedir(listing);
        if (found)
            return found;
    }
    return upload->tries_working_folder && access(name, F_OK) == 0 ? name : NULL;
}

static struct upload_file *read_from_disk(struct work *work, struct upload *upload,
                                          const char *name) {
    for (struct file_on_disk *known = upload->read_files; known; known = known->next)
        if (text_equals(known->file.name, name))
            return &known->file;
    const char *path = path_on_disk(work, upload, name);
    struct file_on_disk *read = ARENA_NEW(&work->arena, struct file_on_disk, 1);
    const char *kept = arena_text(&work->arena, name, strlen(name));
    if (!path || !read || !kept || !file_read(work, path, &read->file.content))
        return NULL;
    read->file.name = kept;
    read->next = upload->read_files;
    upload->read_files = read;
    return &read->file;
}

enum match { SAME_PATH, SAME_BASE_NAME, SAME_BUT_FOR_CASE, MATCH_COUNT };

static bool matches(const struct upload_file *file, const char *name, enum match match) {
    if (match == SAME_PATH)
        return text_equals(file->name, name) || text_equals(file->alias, name);
    return (match == SAME_BASE_NAME ? strcmp : strcasecmp)(basename(file->name), basename(name)) ==
           0;
}

static struct upload_file *find_sent(struct work *work, struct upload *upload, const char *name,
                                     const cJSON *reference) {
    for (int match = 0; match < MATCH_COUNT; match++) {
        struct upload_file *found = NULL;
        for (struct upload_file *file = upload->side_files;
             file < upload->side_files + upload->side_count; file++) {
            if (!matches(file, name, match))
                continue;
            if (found) {
                (void)fail_at(
                    &work->error, MISSING_FILE, reference,
                    "several parts could be \"%.200s\"; name each part by its relative path", name);
                return NULL;
            }
            found = file;
        }
        if (found)
            return found;
    }
    return NULL;
}

struct upload_file *upload_find(struct work *work, struct upload *upload,
                                const struct upload_file *from, const cJSON *reference) {
    const char *written = reference->valuestring;
    int folder_length = *written == '/' ? 0 : (int)(basename(from->name) - from->name);
    if (folder_length > PATH_MAX) {
        (void)fail_at(&work->error, TOO_LARGE, reference,
                      "the name of the file's folder is longer than %d bytes", PATH_MAX);
        return NULL;
    }
    // On the stack, since a model may name files a million times.
    enum { DECODED, AS_WRITTEN, TRIMMED, READINGS };
    char names[READINGS][2 * PATH_MAX + 1];
    // URIs are percent-encoded, but many exporters write names as they are, or padded or quoted.
    for (int reading = 0; reading < READINGS && !failed(&work->error); reading++) {
        char *name = names[reading];
        const char *start = written + (reading == TRIMMED ? strspn(written, " \t\"") : 0);
        int length = (int)strnlen(start, PATH_MAX);
        while (reading == TRIMMED && length > 0 && strchr(" \t\"", start[length - 1]))
            length--;
        snprintf(name, sizeof *names, "%.*s%.*s", folder_length, from->name, length, start);
        if (reading == DECODED)
            MHD_http_unescape(name + folder_length);
        // Senders leave "%" as it is, so a file that is really called a%22 arrives as a".
        if (!upload->folder)
            multipart_unescape(name);
        tidy_path(name);
        struct upload_file *file = upload->folder ? read_from_disk(work, upload, name)
                                                  : find_sent(work, upload, name, reference);
        if (file)
            return file;
    }
    if (failed(&work->error))
        return NULL;
    if (upload->folder)
        (void)fail_at(&work->error, MISSING_FILE, reference,
                      "there is no file \"%.200s\" beside %s", names[DECODED], upload->main.name);
    else
        (void)fail_at(
            &work->error, MISSING_FILE, reference,
            "the file \"%.200s\" was not sent; post it as a multipart part beside \"scene\"",
            names[DECODED]);
    return NULL;
}

bool upload_resolve(struct work *work, struct upload *upload, const struct upload_file *from,
                    const struct json *json, const cJSON *reference, struct blob *content) {
    if (json_data_uri(json, reference, content))
        return true;
    if (strncmp(reference->valuestring, "data:", strlen("data:")) == 0)
        return fail_at(&work->error, BAD_VALUE, reference, "a data: URI must be base64");
    const struct upload_file *file = upload_find(work, upload, from, reference);
    if (file)
        *content = blob_of_bytes(file->content);
    return file;
}

struct key upload_content_key(struct upload_file *file) {
    if (!file->has_key)
        file->key = blob_key(blob_of_bytes(file->content));
    file->has_key = true;
    return file->key;
}

static struct key own_key(struct upload_file *file) {
    struct key key = key_extend(upload_content_key(file), file->name, strlen(file->name));
    return file->alias ? key_extend(key, file->alias, strlen(file->alias)) : key;
}

struct key upload_file_key(struct upload *upload, struct upload_file *file) {
    if (!upload->has_side_key) {
        upload->side_key = key_of_text(upload->folder ? upload->folder : "sent with the request");
        for (size_t i = 0; i < upload->side_count; i++) {
            struct key key = own_key(&upload->side_files[i]);
            upload->side_key = key_extend(upload->side_key, &key, sizeof key);
        }
        upload->has_side_key = true;
    }
    return key_extend(own_key(file), &upload->side_key, sizeof upload->side_key);
}

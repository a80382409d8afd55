// The files of one request: a main file, and the side files that it names.
#pragma once

#include "api/base/json.h"

struct upload_file {
    const char *name;  // a relative path, with forward slashes
    const char *alias; // the name of its multipart part, or NULL
    struct bytes content;
    struct key key; // see upload_content_key
    bool has_key;
};

struct file_on_disk {
    struct file_on_disk *next;
    struct upload_file file;
};

struct upload {
    struct upload_file main;
    struct upload_file *side_files;
    size_t side_count;

    // Only the command line sets this. Side files are then read from disk as they are named.
    const char *folder;
    bool tries_working_folder;
    struct file_on_disk *read_files;

    struct key side_key;
    bool has_side_key;
};

bool upload_from_body(struct work *work, const char *content_type, struct bytes body,
                      struct upload *upload);
bool upload_from_path(struct work *work, const char *path, struct upload *upload);

// The side file that `reference`, a string within the file `from`, names. NULL with an error.
struct upload_file *upload_find(struct work *work, struct upload *upload,
                                const struct upload_file *from, const cJSON *reference);
// The same, or the content of a data: URI.
bool upload_resolve(struct work *work, struct upload *upload, const struct upload_file *from,
                    const struct json *json, const cJSON *reference, struct blob *content);

// Each file is hashed once.
struct key upload_content_key(struct upload_file *file);
// Stands for a file and everything that it could name.
struct key upload_file_key(struct upload *upload, struct upload_file *file);

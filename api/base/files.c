#include "api/base/files.h"

#include "renderer/base/common.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

// A draft of NAME is NAME.<16 hex digits>.part.
#define DRAFT_ENDING ".part"
enum { DRAFT_DIGITS = 16 };

static bool read_all(struct work *work, FILE *file, const char *path, struct bytes *content) {
    size_t limit = (size_t)work->limits->body_mb * MEBIBYTE, size = 0;
    struct stat status = {0};
    fstat(fileno(file), &status);
    // A pipe has no size; the pages that it does not fill cost nothing.
    size_t capacity = S_ISREG(status.st_mode) ? (size_t)status.st_size : limit;
    uint8_t *data = NULL;
    if (capacity <= limit) {
        data = arena_hold(&work->arena, malloc(capacity + 1), free);
        if (!data)
            return false;
        size = fread(data, 1, capacity + 1, file);
    }
    if (ferror(file))
        return fail(&work->error, MISSING_FILE, "cannot read %s: %m", path);
    if (capacity > limit || size > limit)
        return fail(&work->error, TOO_LARGE, "%s is larger than %d MiB; raise --max-body-mb", path,
                    work->limits->body_mb);
    *content = (struct bytes){data, size};
    return true;
}

bool file_read(struct work *work, const char *path, struct bytes *content) {
    FILE *file = fopen(path, "rbe");
    if (!file)
        return fail(&work->error, MISSING_FILE, "cannot read %s: %m", path);
    bool done = read_all(work, file, path, content);
    fclose(file);
    return done;
}

// The file is whole whether or not this works, and some network file systems refuse it.
static void sync_folder_of(char *path) {
    int folder = open(dirname(path), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
}

static bool write_in_place(const char *path, struct bytes content, struct error *error) {
    FILE *file = fopen(path, "wbe");
    bool written = file && fwrite(content.data, 1, content.size, file) == content.size;
    return (file && fclose(file) == 0 && written) ||
           fail(error, STORAGE_FAILED, "cannot write %s: %m", path);
}

bool file_write(const char *path, struct bytes content, bool durable, struct error *error) {
    // Renaming over /dev/null or /dev/stdout would destroy it.
    struct stat status;
    if (!durable && lstat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return write_in_place(path, content, error);
    // Replicas in other containers may share both the folder and our process id.
    uint64_t unique = 0;
    char draft[PATH_MAX + 32];
    FILE *file = NULL;
    if (getentropy(&unique, sizeof unique) == 0) {
        snprintf(draft, sizeof draft, "%s.%0*llx" DRAFT_ENDING, path, DRAFT_DIGITS,
                 (unsigned long long)unique);
        file = fopen(draft, "wbxe");
    }
    if (!file)
        return fail(error, STORAGE_FAILED, "cannot write %s: %m", path);
    bool written = fwrite(content.data, 1, content.size, file) == content.size &&
                   fflush(file) == 0 && (!durable || fsync(fileno(file)) == 0);
    if (fclose(file) == 0 && written && rename(draft, path) == 0) {
        if (durable)
            sync_folder_of(draft);
        return true;
    }
    (void)fail(error, STORAGE_FAILED, "cannot write %s: %m", path);
    unlink(draft);
    return false;
}

static bool is_draft(const char *name) {
    size_t length = strlen(name), tail = 1 + DRAFT_DIGITS + strlen(DRAFT_ENDING);
    const char *mark = name + length - MIN(tail, length);
    return length > tail && *mark == '.' && strspn(mark + 1, "0123456789abcdef") == DRAFT_DIGITS &&
           strcmp(mark + 1 + DRAFT_DIGITS, DRAFT_ENDING) == 0;
}

void folder_remove_drafts(const char *path, int older_than_seconds) {
    DIR *folder = opendir(path);
    if (!folder)
        return;
    struct stat status;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (is_draft(entry->d_name) && fstatat(dirfd(folder), entry->d_name, &status, 0) == 0 &&
            time(NULL) - status.st_mtime > older_than_seconds)
            unlinkat(dirfd(folder), entry->d_name, 0);
    closedir(folder);
}

static bool create_one_folder(const char *path, struct error *error) {
    return mkdir(path, 0777) == 0 || errno == EEXIST ||
           fail(error, STORAGE_FAILED, "cannot create the folder %s: %m", path);
}

bool folder_create_for(const char *file_path, struct error *error) {
    char folder[PATH_MAX];
    for (const char *slash = file_path; *slash && (slash = strchr(slash + 1, '/'));) {
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - file_path), file_path);
        if (!create_one_folder(folder, error))
            return false;
    }
    return true;
}

bool folder_create(const char *path, struct error *error) {
    return folder_create_for(path, error) && create_one_folder(path, error);
}

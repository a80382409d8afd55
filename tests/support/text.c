#include "tests/support/support.h"

#include <nettle/base64.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>

void *keep(void *memory) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static void **kept;
    static size_t count;
    pthread_mutex_lock(&lock);
    void **more = count & (count - 1) ? kept : realloc(kept, (2 * count + 1) * sizeof *kept);
    if (!memory || !more)
        abort();
    kept = more;
    kept[count++] = memory;
    pthread_mutex_unlock(&lock);
    return memory;
}

char *text(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *made;
    if (vasprintf(&made, format, arguments) < 0)
        abort();
    va_end(arguments);
    for (char *quote = made; (quote = strchr(quote, '\''));)
        *quote = '"';
    return keep(made);
}

struct data data_of_text(const char *string) {
    return (struct data){string, strlen(string)};
}

bool same_bytes(struct data a, struct data b) {
    return a.size == b.size && memcmp(a.bytes, b.bytes, a.size) == 0;
}

char *data_uri(struct data content) {
    char *encoded = keep(calloc(1, BASE64_ENCODE_RAW_LENGTH(content.size) + 1));
    base64_encode_raw(encoded, content.size, content.bytes);
    return text("data:application/octet-stream;base64,%s", encoded);
}

char *replace(const char *within, const char *old, const char *new) {
    old = text("%s", old);
    const char *found = strstr(within, old);
    cr_assert_not_null(found, "%s is not in %.300s", old, within);
    return text("%.*s%s%s", (int)(found - within), within, new, found + strlen(old));
}

const char *repeated(const char *entry, int times) {
    size_t length = strlen(entry);
    char *list = keep(malloc((length + 1) * (size_t)times)), *next = list;
    for (int i = 0; i < times; i++)
        next = stpcpy(next, entry), *next++ = i < times - 1 ? ',' : '\0';
    return list;
}

const char *scratch_folder(void) {
    static char folder[] = "/tmp/overcast-test-XXXXXX";
    static bool is_made;
    is_made = is_made || mkdtemp(folder);
    cr_assert(is_made);
    return folder;
}

const char *write_scratch(const char *name, struct data content) {
    const char *path = text("%s/%s", scratch_folder(), name);
    FILE *file = fopen(path, "wb");
    cr_assert(file && fwrite(content.bytes, 1, content.size, file) == content.size &&
                  fclose(file) == 0,
              "%s", path);
    return path;
}

struct data read_whole(const char *path) {
    FILE *file = fopen(path, "rb");
    cr_assert(file && fseek(file, 0, SEEK_END) == 0, "cannot read %s", path);
    size_t size = (size_t)ftell(file);
    char *bytes = keep(calloc(1, size + 1));
    rewind(file);
    cr_assert_eq(fread(bytes, 1, size, file), size);
    fclose(file);
    return (struct data){bytes, size};
}

const char *shared_file(const char *name) {
    if (access("../shared/data", R_OK) != 0) {
        fprintf(stderr, "skipped %s::%s: it needs ../shared/data\n", criterion_current_suite->name,
                criterion_current_test->name);
        cr_skip_test();
    }
    return text("../shared/data/%s", name);
}

double random_between(double low, double high) {
    static unsigned short state[] = {1, 2, 3};
    return low + (high - low) * erand48(state);
}

// Tables that describe structs, key by key. One row gives a key its JSON form, its spelling in a
// query and on the command line, its checks, its help and its place in the OpenAPI document.
#pragma once

#include "api/base/json.h"

#include <limits.h>
#include <stdio.h>

// The C type of each kind, and its value when it has no default and nobody gave one.
enum kind {
    KIND_BOOLEAN, // int; UNSET
    KIND_INTEGER, // int; UNSET
    KIND_NUMBER,  // double; NaN
    KIND_NUMBERS, // double[count], of which least_count must be given; NaN
    KIND_MATRIX,  // struct affine, from four rows of four; NaN
    KIND_COLOR,   // double[4]; NaN
    KIND_CHOICE,  // int, an index into choices; UNSET
    KIND_CHOICES, // uint64_t, with a bit for each choice; 0
    KIND_TEXT,    // const cJSON *, a string; NULL
    KIND_TEXTS,   // const cJSON *, a list of `count` strings; NULL
    KIND_NAME,    // const cJSON *, a string or an index; NULL
    KIND_ARRAY,   // const cJSON *, any amount of numbers; NULL
    KIND_OBJECT,  // the struct of `schema`
    KIND_MEMBERS, // the same, with its keys standing among its parent's
    KIND_LIST,    // struct list of them
    KIND_MAP,     // struct list of them, from an object whose keys users choose
};

enum { UNSET = INT_MIN };

// Each item begins with the `const cJSON *` that it was read from. Unset, `items` is NULL.
struct list {
    void *items;
    size_t count;
};

struct field { // NOLINT(*.Padding): in reading order, and there are only a hundred
    const char *name;
    enum kind kind;
    size_t offset;
    const char *help;

    bool has_default;
    double default_value;
    const char *otherwise; // in words, for a default that depends on other things

    double min, max; // of numbers, or of a list's length
    bool above_min;
    int least_count, count;
    const char *const *choices; // ends with NULL
    const struct schema *schema;

    // One of these words may stand for the value. It unsets the value, and puts its place in the
    // list, from 1, in the int here. A later value does not clear that.
    const char *const *words;
    size_t word_offset;

    // Keys of one group that have no bit of `ways` in common are alternatives: they cannot stand
    // together in one layer, and one in a later layer unsets the other.
    int group;
    unsigned ways;
};

struct schema {
    const char *name;
    const struct field *fields;
    size_t field_count, size;
};

#define EACH_FIELD(row, table)                                                                     \
    for (const struct field *(row) = (table)->fields;                                              \
         (row) < (table)->fields + (table)->field_count; (row)++)

// For tables, which define OWNER as the struct that they describe.
#define NAMED(key, member, type)                                                                   \
    .name = (key), .kind = KIND_##type, .offset = offsetof(OWNER, member)
#define KEY(member, type) NAMED(#member, member, type)
#define DEFAULT(value) .has_default = true, .default_value = (value)
#define FROM(low, high) .min = (low), .max = (high)
#define ABOVE(low, high) FROM(low, high), .above_min = true
#define COUNT(low, high) .least_count = (low), .count = (high)
#define CHOICES(...)                                                                               \
    .choices = (const char *const[]) {                                                             \
        __VA_ARGS__, NULL                                                                          \
    }
#define OR_WORDS(member, ...)                                                                      \
    .words = (const char *const[]){__VA_ARGS__, NULL}, .word_offset = offsetof(OWNER, member)
#define WAY(number, bits) .group = (number), .ways = (bits)
#define SCHEMA(title, rows)                                                                        \
    { title, rows, sizeof(rows) / sizeof *(rows), sizeof(OWNER) }

// Lengths are bounded so that their squares stay well within a float.
#define MOST_METRES 1e9
#define ANY_METRES FROM(-MOST_METRES, MOST_METRES)
#define SOME_METRES FROM(1 / MOST_METRES, MOST_METRES)
#define VECTOR COUNT(3, 3), ANY_METRES

static inline bool is_set(double number) {
    return !isnan(number);
}

static inline double number_or(double number, double fallback) {
    return is_set(number) ? number : fallback;
}

static inline int integer_or(int integer, int fallback) {
    return integer != UNSET ? integer : fallback;
}

static inline struct vec3 vec3_or(const double *numbers, struct vec3 fallback) {
    return is_set(numbers[0]) ? (struct vec3){numbers[0], numbers[1], numbers[2]} : fallback;
}

void schema_set_defaults(const struct schema *schema, void *target);
// Lays one JSON object over the target. The target points into the JSON afterwards.
bool schema_read(struct work *work, const struct schema *schema, const cJSON *layer, void *target);

// Looks through KIND_MEMBERS too.
const struct field *schema_find(const struct schema *schema, const char *name);

// The JSON that would set the struct as it is. The caller deletes what these return.
cJSON *schema_write(const struct schema *schema, const void *source);
cJSON *field_write_integer(const struct field *field, int64_t value);
cJSON *write_matrix(const struct affine *matrix);

// One KEY=VALUE of a query or a command line, where KEY may have dots.
struct word {
    const char *key, *value;
};

struct words {
    const struct word *items;
    size_t count;
};

bool schema_read_words(struct work *work, const struct schema *schema, struct words words,
                       void *target);

// Calls `visit` for every key that a word can set, with its dotted name.
typedef void field_visitor(void *argument, const char *dotted_name, const struct field *field);
void schema_visit(const struct schema *schema, field_visitor *visit, void *argument);
// What values a key takes, and its default, in words.
void field_describe_values(const struct field *field, char *text, size_t size);
void field_describe_default(const struct field *field, char *text, size_t size);

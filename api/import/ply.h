// Reads the header and the records of a PLY, after which a NUL must follow.
#pragma once

#include "api/base/text.h"

#include <stdio.h>

enum { MOST_ELEMENTS = 32, MOST_PROPERTIES = 256, NONE = -1 };
enum type { INT8, UINT8, INT16, UINT16, INT32, UINT32, FLOAT32, FLOAT64 };

extern const struct ply_type {
    const char *name, *alias;
    size_t size;
} ply_types[];

struct property {
    const char *name;
    int type, length_type; // the second is NONE unless it is a list
    int axis;              // of a coordinate, or NONE
};

struct element {
    const char *name;
    size_t count;
    struct property properties[MOST_PROPERTIES];
    int property_count;
    const char *data;
};

struct ply {
    const char *end, *texture, *problem;
    bool is_binary, is_big_endian;
    struct element elements[MOST_ELEMENTS];
    int element_count;
    FILE *out;
    double origin[3];
};

// Each property's value or, for a list, its length and where its items begin.
struct record {
    double values[MOST_PROPERTIES];
    const char *items[MOST_PROPERTIES];
};

#define CUT_SHORT "its data is cut short, or does not fit its header"

union value {
    int8_t int8;
    uint8_t uint8, bytes[8];
    int16_t int16;
    uint16_t uint16;
    int32_t int32;
    uint32_t uint32;
    float float32;
    double float64;
};

// Keeps the first problem, and is false.
bool ply_refuse(struct ply *ply, const char *problem);
// Cuts the header into words in place. Returns where the data begins, or NULL.
const char *ply_read_header(struct ply *ply, char *at);
// These move `at` on.
double ply_read_value(struct ply *ply, const char **at, int type);
bool ply_read_record(struct ply *ply, const struct element *element, const char **at,
                     struct record *record);
// NULL if there is none, or it is empty.
const struct element *ply_find_element(const struct ply *ply, const char *name);
int ply_find_property(const struct element *element, const char *name, bool is_list);

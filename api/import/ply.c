#include "api/import/ply.h"

#include "renderer/base/common.h"

#include <math.h>
#include <stdlib.h>

const struct ply_type ply_types[] = {
    {"char", "int8", 1}, {"uchar", "uint8", 1}, {"short", "int16", 2},   {"ushort", "uint16", 2},
    {"int", "int32", 4}, {"uint", "uint32", 4}, {"float", "float32", 4}, {"double", "float64", 8}};

bool ply_refuse(struct ply *ply, const char *problem) {
    ply->problem = ply->problem ? ply->problem : problem;
    return false;
}

static char *next_word(char **line) {
    return strtok_r(NULL, " \t", line);
}

static int type_named(const char *name) {
    for (int type = 0; type < (int)COUNT_OF(ply_types); type++)
        if (text_equals(name, ply_types[type].name) || text_equals(name, ply_types[type].alias))
            return type;
    return NONE;
}

static bool read_property(char *line, struct element *element) {
    const char *first = next_word(&line);
    bool is_list = text_equals(first, "list");
    struct property property = {.length_type = is_list ? type_named(next_word(&line)) : NONE};
    property.type = type_named(is_list ? next_word(&line) : first);
    const char *name = property.name = next_word(&line);
    if (!name || property.type == NONE || (is_list && property.length_type == NONE) ||
        element->property_count == MOST_PROPERTIES)
        return false;
    property.axis = !is_list && strchr("xyz", *name) && !name[1] ? *name - 'x' : NONE;
    element->properties[element->property_count++] = property;
    return true;
}

static bool read_header_line(struct ply *ply, const char *keyword, char *line) {
    if (text_equals(keyword, "format")) {
        const char *format = next_word(&line);
        ply->is_big_endian = text_equals(format, "binary_big_endian");
        ply->is_binary = ply->is_big_endian || text_equals(format, "binary_little_endian");
        return ply->is_binary || text_equals(format, "ascii");
    }
    if (text_equals(keyword, "element") && ply->element_count < MOST_ELEMENTS) {
        struct element *element = &ply->elements[ply->element_count++];
        element->name = next_word(&line);
        char *count = next_word(&line), *end = NULL;
        element->count = count ? strtoul(count, &end, 10) : 0;
        return count && !*end;
    }
    if (text_equals(keyword, "property"))
        return ply->element_count > 0 &&
               read_property(line, &ply->elements[ply->element_count - 1]);
    if (text_equals(keyword, "comment") && text_equals(next_word(&line), "TextureFile"))
        ply->texture = line;
    // Some exporters sign the header's top without saying "comment".
    return !keyword || ply->element_count == 0 || text_equals(keyword, "comment") ||
           text_equals(keyword, "obj_info");
}

const char *ply_read_header(struct ply *ply, char *at) {
    static char problem[128];
    if (strncasecmp(at, "ply", 3) != 0)
        return ply_refuse(ply, "it does not begin with \"ply\""), NULL;
    for (int number = 1;; number++) {
        char *line = at, *end = at + strcspn(at, "\r\n");
        if (!*end)
            return ply_refuse(ply, "its header has no end_header line"), NULL;
        at = end + (end[0] == '\r' && end[1] == '\n' ? 2 : 1);
        *end = '\0';
        snprintf(problem, sizeof problem, "line %d of its header is not PLY: %.60s", number, line);
        const char *keyword = strtok_r(line, " \t", &line);
        if (text_equals(keyword, "end_header"))
            return at;
        if (!read_header_line(ply, keyword, line))
            return ply_refuse(ply, problem), NULL;
    }
}

static bool is_at_line_end(const char *at) {
    return strchr("\r\n", at[strspn(at, " \t")]);
}

// Most values are indices, for which strtod is slow.
static double read_text(struct ply *ply, const char **at) {
    const char *start = *at;
    while (*start == ' ' || *start == '\t')
        start++;
    double value = 0;
    for (*at = start; **at >= '0' && **at <= '9'; ++*at)
        value = 10 * value + (**at - '0');
    if (**at > ' ')
        value = strtod(start, (char **)at);
    return *at > start ? value : ply_refuse(ply, CUT_SHORT);
}

double ply_read_value(struct ply *ply, const char **at, int type) {
    if (!ply->is_binary)
        return read_text(ply, at);
    size_t size = ply_types[type].size;
    if (size > (size_t)(ply->end - *at))
        return ply_refuse(ply, CUT_SHORT);
    union value v = {.float64 = 0};
    for (size_t i = 0; i < size; i++)
        v.bytes[ply->is_big_endian ? size - 1 - i : i] = (uint8_t) * (*at)++;
    return (const double[]){v.int8,  v.uint8,  v.int16,   v.uint16,
                            v.int32, v.uint32, v.float32, v.float64}[type];
}

bool ply_read_record(struct ply *ply, const struct element *element, const char **at,
                     struct record *record) {
    *at += ply->is_binary ? 0 : strspn(*at, " \t\r\n");
    for (int p = 0; p < element->property_count; p++) {
        const struct property *property = &element->properties[p];
        bool is_list = property->length_type != NONE;
        // Some exporters declare a last list and never write it.
        bool is_left_out = is_list && p > 0 && !ply->is_binary && is_at_line_end(*at);
        double value =
            is_left_out ? 0
                        : ply_read_value(ply, at, is_list ? property->length_type : property->type);
        record->values[p] = value;
        record->items[p] = *at;
        if (is_list && !(value >= 0 && value <= (double)(ply->end - *at) && value == floor(value)))
            return ply_refuse(ply, CUT_SHORT);
        for (size_t i = 0; is_list && i < (size_t)value && !ply->problem; i++)
            ply_read_value(ply, at, property->type);
    }
    *at += ply->is_binary ? 0 : strcspn(*at, "\r\n");
    return !ply->problem;
}

const struct element *ply_find_element(const struct ply *ply, const char *name) {
    for (const struct element *e = ply->elements; e < ply->elements + ply->element_count; e++)
        if (text_equals(e->name, name) && e->count > 0)
            return e;
    return NULL;
}

int ply_find_property(const struct element *element, const char *name, bool is_list) {
    for (int p = 0; element && p < element->property_count; p++)
        if (text_equals(element->properties[p].name, name) &&
            (element->properties[p].length_type != NONE) == is_list)
            return p;
    return NONE;
}

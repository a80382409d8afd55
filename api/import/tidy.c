#include "api/import/tidy.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#define BLANKS " \t\r\n"

// A vertex within a text.
struct written_vertex {
    const char *start, *end; // of its three numbers
    struct vec3 position;
};

// Moves on to the next line that holds the keyword and three numbers.
static bool next_vertex(const char *keyword, struct written_vertex *vertex) {
    size_t length = strlen(keyword);
    for (const char *at = vertex->end; *(at += strspn(at, BLANKS)); at += strcspn(at, "\r\n")) {
        if (strncmp(at, keyword, length) != 0 || !isblank((unsigned char)at[length]))
            continue;
        const char *start = at += length;
        double xyz[3];
        int count = 0;
        for (char *end; count < 3; count++, at = end)
            if (xyz[count] = strtod(at, &end), end == at)
                break;
        if (count == 3) {
            *vertex = (struct written_vertex){start, at, {xyz[0], xyz[1], xyz[2]}};
            return true;
        }
    }
    return false;
}

static struct tidied move_to_origin(struct bytes file, const char *keyword) {
    const char *text = (const char *)file.data;
    struct written_vertex vertex = {.end = text};
    struct box bounds = BOX_EMPTY;
    struct tidied tidied = {file, .problem = NULL};
    // Most files leave at their first vertex.
    while (next_vertex(keyword, &vertex)) {
        bounds = box_union(bounds, (struct box){vertex.position, vertex.position});
        tidied.origin = origin_for(bounds);
        if (vec3_length(tidied.origin) == 0)
            return tidied;
    }
    if (!vertex.start)
        return tidied;
    size_t size;
    FILE *out = open_memstream(&tidied.to_free, &size);
    if (!out)
        abort();
    const char *copied = text;
    for (vertex.end = text; next_vertex(keyword, &vertex); copied = vertex.end) {
        struct vec3 moved = vec3_subtract(vertex.position, tidied.origin);
        fwrite(copied, 1, (size_t)(vertex.start - copied), out);
        fprintf(out, " %.9g %.9g %.9g", moved.x, moved.y, moved.z);
    }
    fwrite(copied, 1, file.size - (size_t)(copied - text), out);
    if (ferror(out) || fclose(out) != 0)
        abort();
    tidied.file = (struct bytes){(const uint8_t *)tidied.to_free, size};
    return tidied;
}

static void blank_empty_solids(char *text) {
    for (char *line = text + strspn(text, BLANKS), *next; *line; line = next) {
        next = line + strcspn(line, "\r\n");
        next += strspn(next, BLANKS);
        if (strncmp(line, "solid", strlen("solid")) != 0 ||
            strncmp(next, "endsolid", strlen("endsolid")) != 0)
            continue;
        next += strcspn(next, "\r\n");
        next += strspn(next, BLANKS);
        memset(line, ' ', (size_t)(next - line));
    }
}

// Assimp takes no padded binary STL, and no ASCII one in capitals or with an empty solid.
static struct tidied tidy_stl(struct bytes file) {
    enum { COUNT_AT = 80, HEADER = 84, FACET = 50 };
    uint32_t count = 0;
    if (file.size >= HEADER)
        memcpy(&count, file.data + COUNT_AT, sizeof count);
    size_t size = HEADER + (size_t)FACET * count;
    if (file.size >= size && file.size < size + FACET) {
        // Assimp would cut a byte order mark even from this header.
        memset((void *)file.data, ' ', file.size - without_bom(file).size);
        return (struct tidied){.file = {file.data, size}};
    }
    file = without_bom(file);
    char *text = (char *)file.data;
    if (bytes_begin_with(file, BYTES_OF("SOLID")))
        for (size_t i = 0; i < file.size; i++)
            text[i] = (char)tolower(file.data[i]);
    if (!memmem(text, file.size, "solid", strlen("solid")))
        return (struct tidied){
            .problem =
                "it is not ASCII STL, and its size does not fit a binary STL's count of triangles"};
    blank_empty_solids(text);
    return text[strspn(text, BLANKS)] ? move_to_origin(file, "vertex")
                                      : (struct tidied){.problem = "it holds no geometry"};
}

struct tidied tidy(struct bytes file, const char *extension) {
    if (text_equals(extension, "stl"))
        return tidy_stl(file);
    file = without_bom(file);
    return text_equals(extension, "obj")   ? move_to_origin(file, "v")
           : text_equals(extension, "ply") ? tidy_ply(file)
                                           : (struct tidied){.file = file};
}

// Buffers as files.
#pragma once

#include "api/base/work.h"

enum format { FORMAT_PNG, FORMAT_TIFF, FORMAT_NPY, FORMAT_JPEG, FORMAT_WEBP, FORMAT_COUNT };

struct format_names {
    const char *extension, *media_type;
};

extern const struct format_names formats[FORMAT_COUNT];

// What `outputs` may list: the buffers alone, then the buffers with each exact format in turn, and
// last the lossy formats, which only colour may take. It ends with NULL.
extern const char *const output_names[];

struct output {
    enum buffer buffer;
    enum format format;
};

// False when the name at this index leaves the format open.
bool output_of_index(int index, struct output *output);

// One buffer of a picture.
struct image {
    const struct picture *picture;
    struct output output;
    bool as_rgba; // for colour, and for labels that hold a colour; alpha is 255
};

enum sample { SAMPLE_BYTE = 1, SAMPLE_SHORT = 2, SAMPLE_FLOAT = 4 }; // their sizes

struct layout {
    int channels;
    enum sample sample;
    size_t row_bytes;
};

struct layout image_layout(const struct image *image);
// Writes one row, with channels interleaved, in the byte order of the format. It may also write
// ROW_SLACK bytes past the row's end.
enum { ROW_SLACK = 2 };
void image_row(const struct image *image, int y, uint8_t *row);

// The file's data is the caller's to free.
struct encoded {
    uint8_t *data;
    size_t size;
};

enum render_status image_encode(const struct image *image, const struct work *work,
                                struct encoded *file);
enum render_status png_encode(const struct image *image, const struct work *work,
                              struct encoded *file);
enum render_status jpeg_encode(const struct image *image, struct encoded *file);
enum render_status webp_encode(const struct image *image, struct encoded *file);

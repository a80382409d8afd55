// PNG by the Up filter and ISA-L's deflate, in strips that are compressed in parallel. libpng's
// fastest setting takes five times as long on one core, for a larger file.

#include "api/images/image.h"

#include "renderer/base/common.h"

#include <endian.h>
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <stdlib.h>
#include <zlib.h>

enum { STRIP_BYTES = 96 << 10, CHUNK_FRAMING = 12, FILTER_UP = 2 };

struct strip {
    uint8_t *chunk; // a whole IDAT
    size_t chunk_size, filtered_size;
    uint32_t adler;
};

struct png_job {
    const struct image *image;
    size_t row_bytes;
    int rows_a_strip;
    struct strip *strips;
};

static uint8_t *put_long(uint8_t *at, size_t value) {
    return mempcpy(at, &(uint32_t){htobe32((uint32_t)value)}, 4);
}

// Frames the data that already lies eight bytes into the chunk. Returns the chunk's end.
static uint8_t *close_chunk(uint8_t *chunk, const char type[4], size_t size) {
    memcpy(put_long(chunk, size), type, 4);
    return put_long(chunk + 8 + size, crc32_gzip_refl(0, chunk + 4, size + 4));
}

static uint8_t *put_chunk(uint8_t *chunk, const char type[4], const void *data, size_t size) {
    memcpy(chunk + 8, data, size);
    return close_chunk(chunk, type, size);
}

static void filter_rows(const struct png_job *job, int first, int end, uint8_t *scratch,
                        uint8_t *out) {
    size_t size = job->row_bytes;
    uint8_t *rows[] = {scratch, scratch + size + ROW_SLACK};
    if (first > 0)
        image_row(job->image, first - 1, rows[(first - 1) & 1]);
    else
        memset(rows[1], 0, size);
    for (int y = first; y < end; y++, out += size) {
        image_row(job->image, y, rows[y & 1]);
        const uint8_t *restrict row = rows[y & 1], *restrict above = rows[~y & 1];
        *out++ = FILTER_UP;
        for (size_t i = 0; i < size; i++)
            out[i] = (uint8_t)(row[i] - above[i]);
    }
}

struct deflater {
    struct isal_zstream stream;
    uint8_t tables[ISAL_DEF_LVL1_DEFAULT];
};

// Returns the size, or 0. When ISA-L starts with no history, its output depends on the address of
// its stream. So the first byte goes in a stored block, and is the dictionary for the rest.
static size_t deflate_rows(struct deflater *deflater, uint8_t *rows, size_t size, bool are_last,
                           uint8_t *out, size_t room) {
    static const uint8_t first_block[] = {0, 1, 0, 0xfe, 0xff, FILTER_UP};
    struct isal_zstream *stream = memset(&deflater->stream, 0, sizeof *stream);
    isal_deflate_init(stream);
    stream->level = 1;
    stream->level_buf = deflater->tables;
    stream->level_buf_size = sizeof deflater->tables;
    stream->flush = SYNC_FLUSH; // ends on a byte, so that strips can be joined
    stream->end_of_stream = are_last;
    stream->next_in = rows + 1;
    stream->avail_in = (uint32_t)size - 1;
    stream->next_out = mempcpy(out, first_block, sizeof first_block);
    stream->avail_out = (uint32_t)(room - sizeof first_block);
    bool is_whole = isal_deflate_set_dict(stream, rows, 1) == COMP_OK &&
                    isal_deflate(stream) == COMP_OK && stream->avail_out > 0;
    return is_whole ? room - stream->avail_out : 0;
}

static void encode_strip(void *argument, int index) {
    const struct png_job *job = argument;
    int height = job->image->picture->height;
    int first = index * job->rows_a_strip, end = MIN(first + job->rows_a_strip, height);
    size_t size = (size_t)(end - first) * (job->row_bytes + 1), room = size + size / 8 + 1024;
    struct {
        struct deflater deflater;
        uint8_t filtered[];
    } *scratch = malloc(sizeof *scratch + size + 2 * (job->row_bytes + ROW_SLACK));
    uint8_t *chunk = malloc(room + CHUNK_FRAMING);
    size_t deflated = 0;
    if (scratch && chunk) {
        filter_rows(job, first, end, scratch->filtered + size, scratch->filtered);
        deflated = deflate_rows(&scratch->deflater, scratch->filtered, size, end == height,
                                chunk + 8, room);
    }
    if (deflated > 0)
        job->strips[index] =
            (struct strip){chunk, (size_t)(close_chunk(chunk, "IDAT", deflated) - chunk), size,
                           isal_adler32(1, scratch->filtered, size)};
    else
        free(chunk);
    free(scratch);
}

static bool join_strips(const struct png_job *job, int count, struct encoded *file) {
    static const uint8_t signature[] = {0x89, 'P', 'N', 'G', '\r', '\n', 0x1a, '\n'};
    static const uint8_t zlib_header[] = {0x78, 0x01}, color_types[] = {[1] = 0, [3] = 2, [4] = 6};
    struct layout layout = image_layout(job->image);
    uint8_t header[13] = {[8] = (uint8_t)(8 * layout.sample), color_types[layout.channels]},
            checksum[4];
    put_long(put_long(header, (size_t)job->image->picture->width),
             (size_t)job->image->picture->height);

    size_t size = sizeof signature + sizeof header + sizeof zlib_header + sizeof checksum +
                  (size_t)4 * CHUNK_FRAMING;
    uLong adler = 1;
    for (const struct strip *strip = job->strips; strip < job->strips + count; strip++) {
        if (!strip->chunk)
            return false;
        size += strip->chunk_size;
        adler = adler32_combine(adler, strip->adler, (z_off_t)strip->filtered_size);
    }
    put_long(checksum, adler);
    *file = (struct encoded){malloc(size), size};
    if (!file->data)
        return false;
    uint8_t *next = mempcpy(file->data, signature, sizeof signature);
    next = put_chunk(next, "IHDR", header, sizeof header);
    next = put_chunk(next, "IDAT", zlib_header, sizeof zlib_header);
    for (int i = 0; i < count; i++)
        next = mempcpy(next, job->strips[i].chunk, job->strips[i].chunk_size);
    close_chunk(put_chunk(next, "IDAT", checksum, sizeof checksum), "IEND", 0);
    return true;
}

enum render_status png_encode(const struct image *image, const struct work *work,
                              struct encoded *file) {
    struct png_job job = {.image = image, .row_bytes = image_layout(image).row_bytes};
    job.rows_a_strip = (int)howmany(STRIP_BYTES, job.row_bytes);
    int count = howmany(image->picture->height, job.rows_a_strip);
    job.strips = calloc((size_t)count, sizeof *job.strips);
    if (!job.strips)
        return RENDER_OUT_OF_MEMORY;
    enum render_status status = RENDER_TIMED_OUT;
    if (pool_for(work->renderer->pool, count, encode_strip, &job, &work->deadline))
        status = join_strips(&job, count, file) ? RENDER_OK : RENDER_OUT_OF_MEMORY;
    for (int i = 0; i < count; i++)
        free(job.strips[i].chunk);
    free(job.strips);
    return status;
}

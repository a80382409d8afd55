// Gives a batch to GL, in as few calls as may be, and at a pace that lets a deadline stop it.

#include "renderer/gl/upload.h"
#include "renderer/passes/draw.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { INDICES_A_FLUSH = 3 * 8192, PIXELS_A_WAIT = 1 << 24, DRIVER_BYTES = 64 << 20 };

struct submission {
    struct frame *frame;
    const struct batch *batch;
    const struct draw *bound;
    size_t unflushed_indices;
    float unfinished_pixels;
};

static void keep_pace(struct submission *s, size_t indices, float pixels) {
    s->unflushed_indices += indices;
    s->unfinished_pixels += pixels;
    // After a look at the depth buffer, llvmpipe's threads have nothing to do.
    size_t indices_a_flush = INDICES_A_FLUSH / (s->batch->window_depth ? 5 : 1);
    if (s->unfinished_pixels >= PIXELS_A_WAIT) {
        device_finish(s->frame->context->device); // also lets others at llvmpipe's one rasteriser
        frame_require(s->frame, !deadline_has_passed(s->frame->deadline), RENDER_TIMED_OUT);
        s->unfinished_pixels = 0;
        s->unflushed_indices = 0;
    } else if (s->unflushed_indices >= indices_a_flush) {
        glFlush(); // llvmpipe's threads rasterise these while this one sets up more
        s->unflushed_indices = 0;
    }
}

// The most pixels of one point, line or triangle. A GPU needs no pacing.
static float most_pixels(const struct submission *s, const struct draw *draw) {
    double width = draw->width, height = MIN(draw->height, s->batch->area.height);
    enum topology topology = draw->item->mesh->topology;
    return s->frame->uses_shaders  ? 0
           : topology == TRIANGLES ? (float)(width * height)
           : topology == LINES     ? (float)(4 * (width + height))
                                   : 16;
}

static void issue(struct submission *s, struct span span, size_t copies) {
    static const GLenum modes[] = {
        [POINTS] = GL_POINTS, [LINES] = GL_LINES, [TRIANGLES] = GL_TRIANGLES};
    struct context *context = s->frame->context;
    const struct draw *draw = s->batch->draws[span.draw];
    struct mesh *mesh = draw->item->mesh;
    device_begin_long_turn(context->device);
    if (draw != s->bound && !bind_draw(s->frame, draw, s->bound))
        return;
    s->bound = draw;
    glVertexArrayElementBuffer(context->mesh_arrays, is_culled(s->frame, draw)
                                                         ? context->index_buffer
                                                         : upload_mesh(context, mesh));
    size_t step = span.index_count;
    if (span.pixels > PIXELS_A_WAIT)
        step = mesh->topology * (size_t)MAX(PIXELS_A_WAIT / most_pixels(s, draw), 1);
    for (size_t done = 0; done < span.index_count && frame_is_well(s->frame); done += step) {
        size_t count = MIN(step, span.index_count - done),
               offset = (span.first_index + done) * sizeof(uint32_t);
        glDrawElementsInstancedBaseInstance(
            modes[mesh->topology], (GLsizei)count, GL_UNSIGNED_INT,
            (const void *)offset, // NOLINT(performance-no-int-to-ptr): GL's way
            (GLsizei)copies, (GLuint)span.draw);
        keep_pace(s, count * copies, MIN(span.pixels, PIXELS_A_WAIT));
    }
}

// Draws the whole mesh of the draw at `first`, and of those after it that are alike. Returns how
// many.
static size_t issue_whole(struct submission *s, size_t first) {
    const struct draw **draws = s->batch->draws;
    const struct mesh *mesh = draws[first]->item->mesh;
    float elements = (float)mesh_element_count(mesh);
    struct span span = {first, (size_t)(mesh->indices - (const uint32_t *)mesh->data),
                        mesh->index_count, elements * most_pixels(s, draws[first])};
    size_t end = first + 1;
    for (; end < s->batch->count && are_instances(draws[first], draws[end]); end++) {
        float pixels = span.pixels + elements * most_pixels(s, draws[end]);
        if (pixels > PIXELS_A_WAIT)
            break;
        span.pixels = pixels;
    }
    issue(s, span, end - first);
    return end - first;
}

static void upload_instances(struct frame *frame, const struct batch *batch) {
    struct instance *instances = malloc(batch->count * sizeof *instances);
    if (frame_require(frame, instances, RENDER_OUT_OF_MEMORY)) {
        for (size_t i = 0; i < batch->count; i++)
            instances[i] = batch->draws[i]->instance;
        glNamedBufferData(frame->context->instance_buffer,
                          (GLsizeiptr)(batch->count * sizeof *instances), instances,
                          GL_STREAM_DRAW);
    }
    free(instances);
}

// Short of memory, llvmpipe leaves triangles out without a word, and its compiler aborts.
static bool has_room_for_driver(void) {
    void *room =
        mmap(NULL, DRIVER_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return room != MAP_FAILED && munmap(room, DRIVER_BYTES) == 0;
}

double submit_batch(struct frame *frame, const struct batch *batch) {
    struct survivors survivors = cull_triangles(frame, batch);
    device_begin_long_turn(frame->context->device);
    if (survivors.index_count > 0)
        glNamedBufferData(frame->context->index_buffer,
                          (GLsizeiptr)(survivors.index_count * sizeof *survivors.indices),
                          survivors.indices, GL_STREAM_DRAW);
    free(survivors.indices);
    upload_instances(frame, batch);
    frame_require(frame, has_room_for_driver() || (malloc_trim(0) && has_room_for_driver()),
                  RENDER_OUT_OF_MEMORY);
    struct submission s = {frame, batch, .unfinished_pixels = frame->unfinished_pixels};
    for (size_t draw = 0, span = 0; draw < batch->count && frame_is_well(frame);) {
        if (!is_culled(frame, batch->draws[draw]))
            draw += issue_whole(&s, draw);
        else if (span < survivors.span_count && survivors.spans[span].draw == draw)
            issue(&s, survivors.spans[span++], 1);
        else
            draw++;
    }
    free(survivors.spans);
    glFlush();
    frame->unfinished_pixels = s.unfinished_pixels;
    frame_require(frame, !deadline_has_passed(frame->deadline), RENDER_TIMED_OUT);
    double hidden = 3 * (double)survivors.hidden_triangles;
    return hidden / (hidden + (double)survivors.index_count + 1);
}

#include "renderer/base/common.h"
#include "renderer/gl/program.h"
#include "renderer/gl/upload.h"
#include "renderer/passes/passes.h"
#include "renderer/vector/vector.h"

#include <stdio.h>

enum { PIXELS_A_PIECE = 8192, LEAST_PIECES = 4, PIXELS_A_BAND = 1 << 18 };

#define NAMING(kernel) "#define PASS " #kernel "\n"
#define DENSE(kernel) NAMING(kernel), 1
#define PAIR(kernel) NAMING(kernel), 2
#define TRIPLE(kernel) NAMING(kernel), 3
#define SPARSE(kernel)                                                                             \
    NAMING(kernel)                                                                                 \
    "#define IS_SPECIAL " #kernel "_is_special\n#define SPECIAL " #kernel "_special\n", 1
#define PASS_ROW(kernel, plane, kind) {kind(kernel), PLANE_##plane},

static const struct {
    const char *defines;
    int output_count;
    enum plane output;
} passes[] = {SCREEN_PASSES(PASS_ROW)};

static GLuint program_of(struct context *context, enum screen_pass pass) {
    if (!context->screen_programs[pass]) {
        char defines[256];
        snprintf(defines, sizeof defines, "%s#define OUTPUTS %d\n#define RESULT %s\n",
                 passes[pass].defines, passes[pass].output_count,
                 plane_is_float(passes[pass].output) ? "float" : "int");
        context->screen_programs[pass] = program_build(PROGRAM_SCREEN, defines);
    }
    return context->screen_programs[pass];
}

static void run_as_shader(struct frame *frame, enum screen_pass pass, struct table table) {
    struct context *context = frame->context;
    device_begin_turn(context->device);
    GLuint program = program_of(context, pass);
    if (!frame_require(frame, program, RENDER_DEVICE_FAILED))
        return;
    glUseProgram(program);
    context_set_inputs(context, &frame->uniforms, table);
    const enum plane outputs[] = {passes[pass].output, passes[pass].output + 1,
                                  passes[pass].output + 2};
    context_draw_into(context, outputs, passes[pass].output_count, false);
    for (int i = 0; i < SHEET_COUNT; i++) {
        GLuint texture = frame->sheets[i] ? upload_sheet(frame->context, frame->sheets[i]) : 0;
        if (!frame_require(frame, texture || !frame->sheets[i], RENDER_OUT_OF_MEMORY))
            return;
        glBindTextureUnit(FIRST_SHEET_UNIT + i, texture);
    }
    glBindTextures(0, PLANE_COUNT, context->targets[0].textures);
    glBindTextures(passes[pass].output, passes[pass].output_count, NULL);
    glBindVertexArray(context->empty_arrays);
    glDisable(GL_CULL_FACE);
    // Many small draws, because drivers reset a GPU that one draw keeps busy for too long.
    int rows = MAX(PIXELS_A_BAND / frame->view.width, 1);
    glEnable(GL_SCISSOR_TEST);
    for (int y = 0; y < frame->view.height; y += rows) {
        glScissor(0, y, frame->view.width, rows);
        glDrawArrays(GL_TRIANGLES, 0, 3);
        glFlush();
    }
    glDisable(GL_SCISSOR_TEST);
    glBindTextures(0, FIRST_SHEET_UNIT + SHEET_COUNT, NULL);
    frame_require(frame, !deadline_has_passed(frame->deadline), RENDER_TIMED_OUT);
}

struct vector_job {
    const struct frame *frame;
    enum screen_pass pass;
    const float *table;
    int rows_a_piece;
};

static void run_piece(void *argument, int piece) {
    const struct vector_job *job = argument;
    const struct frame *frame = job->frame;
    struct screen_rows rows = {
        .uniforms = &frame->uniforms,
        .table = job->table,
        .planes = frame->planes,
        .stride = frame->stride,
        .first_row = piece * job->rows_a_piece,
        .end_row = MIN((piece + 1) * job->rows_a_piece, frame->view.height),
    };
    for (int i = 0; i < SHEET_COUNT; i++)
        if (frame->sheets[i])
            rows.sheets[i] = (struct sheet_words){frame->sheets[i]->words, frame->sheets[i]->width};
    frame->renderer->vector->run_screen_pass(job->pass, &rows);
}

void screen_pass(struct frame *frame, enum screen_pass pass, struct table table) {
    for (int i = 0; !frame->uses_shaders && i < passes[pass].output_count; i++)
        frame_plane(frame, passes[pass].output + i);
    if (!frame_is_well(frame))
        return;
    if (frame->uses_shaders) {
        run_as_shader(frame, pass, table);
    } else {
        struct vector_job job = {
            frame, pass, table.values,
            howmany(MIN(PIXELS_A_PIECE, frame->stride * howmany(frame->view.height, LEAST_PIECES)),
                    frame->stride)};
        frame_parallel(frame, howmany(frame->view.height, job.rows_a_piece), run_piece, &job);
    }
}

void take_channels(struct frame *frame, enum screen_pass pass, struct table table,
                   struct picture *picture, enum buffer buffer) {
    screen_pass(frame, pass, table);
    for (int c = 0; c < 3; c++)
        picture->planes[buffer][c] = frame_take(frame, PLANE_channel_x + c);
}

// llvmpipe never reports a reset, so these tests put faults into libepoxy's table of GL functions.

#include "api/service.h"
#include "tests/support/scenes.h"

#include <epoxy/gl.h>

PLAIN_SUITE(recovery);

static struct service service;
static struct work lasting;

static enum error_code render_textured_square(void) {
    struct work work;
    struct job job;
    const struct word words[] = {{"width", "64"},
                                 {"height", "64"},
                                 {"antialias", "off"},
                                 {"up_axis", "z"},
                                 {"camera.position", "0,0,5"},
                                 {"camera.look_at", "0,0,0"},
                                 {"camera.ortho_height", "4"}};
    const char *model = square_gltf(TEXTURED, texture_members(data_uri(quadrants_png())));
    struct upload upload = {.main = {"scene", .content = {(const uint8_t *)model, strlen(model)}}};
    service_begin_work(&service, &work);
    if (service_prepare(&service, &work, &upload, (struct words){words, LENGTH(words)}, UNSET,
                        &job) &&
        service_run(&service, &work, &job)) {
        struct encoded file = job.shots->files[BUFFER_COLOR];
        expect_quadrants(decode((struct data){file.data, file.size}));
    }
    work_end(&work);
    return work.error.code;
}

static void open_service(void) {
    schema_set_defaults(&config_schema, &service.config);
    service_begin_work(&service, &lasting);
    cr_assert(service_open(&service, &lasting));
    cr_assert_eq(render_textured_square(), ERROR_NONE);
}

static void close_service(void) {
    work_end(&lasting);
    service_close(&service);
}

static GLenum report_reset(void) {
    return GL_UNKNOWN_CONTEXT_RESET;
}

Test(recovery, a_lost_context_costs_one_request_and_cached_things_are_uploaded_again) {
    open_service();
    PFNGLGETGRAPHICSRESETSTATUSPROC real = glGetGraphicsResetStatus;
    for (unsigned losses = 1; losses <= 2; losses++) {
        glGetGraphicsResetStatus = report_reset;
        cr_expect_eq(render_textured_square(), ERROR_DEVICE_FAILED);
        glGetGraphicsResetStatus = real;
        cr_expect_eq(render_textured_square(), ERROR_NONE);
        cr_expect_eq(service.renderer.device->generation, losses);
    }
    close_service();
}

static void draw_wrongly(GLenum mode, GLsizei count, GLenum type, const void *indices,
                         GLsizei copies, GLuint first) {
    (void)copies, (void)first, (void)mode, (void)count, (void)type, (void)indices;
    glEnable(GL_TRIANGLES);
}

Test(recovery, a_draw_that_fails_is_an_error_and_not_an_empty_picture) {
    open_service();
    PFNGLDRAWELEMENTSINSTANCEDBASEINSTANCEPROC real = glDrawElementsInstancedBaseInstance;
    glDrawElementsInstancedBaseInstance = draw_wrongly;
    cr_expect_eq(render_textured_square(), ERROR_DEVICE_FAILED);
    glDrawElementsInstancedBaseInstance = real;
    cr_expect_eq(render_textured_square(), ERROR_NONE);
    cr_expect_eq(service.renderer.device->generation, 0);
    close_service();
}

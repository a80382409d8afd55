#include "server/commands.h"

#include "api/bake/bake.h"
#include "api/base/files.h"

#include <stdlib.h>
#include <unistd.h>

static void show_progress(double share_done) {
    static atomic_int shown = -1;
    int percent = (int)(100 * share_done), last = shown;
    if (percent > last && atomic_compare_exchange_strong(&shown, &last, percent))
        fprintf(stderr, "\rbaking: %3d%%", percent);
}

static bool bake(struct invocation *invocation) {
    struct work *work = &invocation->work;
    struct service *service = &invocation->service;
    const char *output = invocation->output, *extension = output ? strrchr(output, '.') : NULL;
    bool is_png = extension && strcasecmp(extension, ".png") == 0;
    if (!extension || (!is_png && strcasecmp(extension, ".glb") != 0))
        return fail_usage(&work->error, &bake_command);
    struct upload upload;
    if (!upload_from_path(work, *invocation->operands, &upload) || !open_for_command(invocation))
        return false;
    struct bake_job *job = bake_prepare(service, work, &upload, invocation->options, UNSET);
    // Before the rays, so that a wrong path wastes none.
    if (!job || !folder_create_for(output, &work->error))
        return false;
    job->format = is_png ? BAKE_PNG : BAKE_GLB;
    job->bake.report = isatty(STDERR_FILENO) ? show_progress : NULL;
    bool is_baked = bake_run(work, job);
    if (job->bake.report)
        fputs("\r             \r", stderr);
    return is_baked && file_write(output, job->file, true, &work->error) &&
           print_reply(work, describe_bake(job));
}

const struct command bake_command = {
    "bake",
    "FILE -o OUT.glb|OUT.png [FLAG...] [OPTION=VALUE...]",
    "Bakes ray-traced ambient occlusion into a model, or into a texture",
    .operand_count = 1,
    .takes_output = true,
    .run = bake};

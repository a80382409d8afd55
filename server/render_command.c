#include "server/commands.h"

#include "api/base/files.h"
#include "api/output/metadata.h"

static void path_of(const char *folder, const struct shot *shot, enum buffer buffer,
                    char path[PATH_MAX]) {
    snprintf(path, PATH_MAX, "%s/%s", folder, file_name_of(shot, buffer).text);
}

static cJSON *as_path(const void *folder, const struct shot *shot, enum buffer buffer) {
    char path[PATH_MAX];
    path_of(folder, shot, buffer, path);
    return cJSON_CreateString(path);
}

static bool write_shot(struct work *work, const char *folder, const struct shot *shot) {
    for (enum buffer buffer = 0; buffer < BUFFER_COUNT; buffer++) {
        char path[PATH_MAX];
        path_of(folder, shot, buffer, path);
        struct bytes content = {shot->files[buffer].data, shot->files[buffer].size};
        if (view_wants(&shot->view, buffer) && (!folder_create_for(path, &work->error) ||
                                                !file_write(path, content, false, &work->error)))
            return false;
    }
    return true;
}

static bool render(struct invocation *invocation) {
    struct work *work = &invocation->work;
    struct service *service = &invocation->service;
    const char *folder = invocation->output ? invocation->output : "out";
    struct upload upload;
    struct job job;
    if (!upload_from_path(work, *invocation->operands, &upload) || !open_for_command(invocation))
        return false;
    if (!service_prepare(service, work, &upload, invocation->options, UNSET, &job) ||
        !service_run(service, work, &job))
        return false;
    for (size_t i = 0; i < job.shot_count; i++)
        if (!write_shot(work, folder, &job.shots[i]))
            return false;
    return print_reply(work, describe_job(&job, as_path, folder));
}

const struct command render_command = {
    "render",
    "FILE [-o DIR] [FLAG...] [OPTION=VALUE...]",
    "Renders scene JSON or a model into DIR (default: out), and prints the reply",
    .operand_count = 1,
    .takes_output = true,
    .run = render};

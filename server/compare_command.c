#include "server/commands.h"

#include "api/base/files.h"
#include "api/compare/show.h"

static bool write_heatmap(struct work *work, const struct comparison *comparison,
                          const char *path) {
    struct bytes png;
    return show_heatmap(work, comparison, &png) && folder_create_for(path, &work->error) &&
           file_write(path, png, false, &work->error);
}

static bool compare(struct invocation *invocation) {
    struct work *work = &invocation->work;
    struct comparing options;
    schema_set_defaults(&comparing_schema, &options);
    struct named_file files[SIDES] = {{.name = invocation->operands[EXPECTED]},
                                      {.name = invocation->operands[ACTUAL]}};
    struct comparison comparison;
    if (!schema_read_words(work, &comparing_schema, invocation->own_flags, &options) ||
        !schema_read_words(work, &comparing_schema, invocation->options, &options) ||
        !file_read(work, files[EXPECTED].name, &files[EXPECTED].content) ||
        !file_read(work, files[ACTUAL].name, &files[ACTUAL].content) || !compare_open_pool(work) ||
        !compare_files(work, files, &options, &comparison))
        return false;
    invocation->found_difference = !comparison.matches;
    const char *heatmap = comparison.is_measured ? invocation->output : NULL;
    if (heatmap && !write_heatmap(work, &comparison, heatmap))
        return false;
    cJSON *reply = describe_comparison(&comparison);
    json_put(&reply, "heatmap", heatmap ? cJSON_CreateString(heatmap) : cJSON_CreateNull());
    return print_reply(work, reply);
}

const struct command compare_command = {
    "compare",
    "EXPECTED ACTUAL [-o HEATMAP.png] [FLAG...]",
    "Compares two images. Exits with 0 if they match, 1 if they differ and 2 on an error",
    .operand_count = SIDES,
    .takes_output = true,
    .flags = &comparing_schema,
    .run = compare};

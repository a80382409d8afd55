#include "server/routes.h"

#include "api/compare/show.h"
#include "api/input/multipart.h"

static const char *const part_names[SIDES] = {"expected", "actual"};

static bool read_files(struct exchange *exchange, struct named_file files[SIDES]) {
    struct work *work = &exchange->work;
    struct parts parts;
    if (!is_multipart(exchange->content_type))
        return fail(&work->error, BAD_REQUEST,
                    "send multipart/form-data with the parts \"expected\" and \"actual\"");
    if (!multipart_parse(work, exchange->content_type, exchange->body, &parts))
        return false;
    for (const struct part *part = parts.items; part < parts.items + parts.count; part++) {
        int side = text_equals(part->name, part_names[ACTUAL]) ? ACTUAL : EXPECTED;
        if (!text_equals(part->name, part_names[side]) || files[side].name)
            return fail_in(
                &work->error, BAD_REQUEST, part->name,
                "send one part \"expected\" and one \"actual\"; thresholds go in the query");
        const char *filename = part->filename ? basename(part->filename) : "";
        files[side] = (struct named_file){
            arena_format(&work->arena, "%s%s%s", part->name, *filename ? ", " : "", filename),
            part->content};
    }
    for (int side = 0; side < SIDES; side++)
        if (!files[side].name)
            return fail(&work->error, BAD_REQUEST, "the part \"%s\" is missing", part_names[side]);
    return true;
}

bool answer_compare(struct exchange *exchange) {
    struct work *work = &exchange->work;
    struct comparing options;
    schema_set_defaults(&comparing_schema, &options);
    struct named_file files[SIDES] = {0};
    struct comparison comparison;
    struct bytes png;
    if (!schema_read_words(work, &comparing_schema, exchange->query, &options) ||
        !read_files(exchange, files) || !compare_files(work, files, &options, &comparison) ||
        (comparison.is_measured && !show_heatmap(work, &comparison, &png)))
        return false;
    const char *heatmap = comparison.is_measured ? arena_base64(&work->arena, png) : NULL;
    if (failed(&work->error))
        return false;
    cJSON *reply = describe_comparison(&comparison);
    json_put(&reply, "heatmap",
             heatmap ? cJSON_CreateStringReference(heatmap) : cJSON_CreateNull());
    return reply_with_json(reply, &exchange->reply) || fail_memory(&work->error);
}

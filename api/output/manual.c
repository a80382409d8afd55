// The tables, for people.

#include "api/output/reference.h"

#include "api/options/objects.h"
#include "api/options/settings.h"

struct listing {
    FILE *out;
    bool as_flags, as_markdown;
};

static void list_field(void *argument, const char *dotted_name, const struct field *field) {
    const struct listing *listing = argument;
    char name[128], values[512], fallback[128];
    snprintf(name, sizeof name, "%s%s", listing->as_flags ? "--" : "", dotted_name);
    for (char *c = name; listing->as_flags && (c = strchr(c, '_'));)
        *c = '-';
    field_describe_values(field, values, sizeof values);
    field_describe_default(field, fallback, sizeof fallback);
    if (listing->as_markdown)
        fprintf(listing->out, "| `%s` | %s | %s | %s |\n", name, field->help, fallback, values);
    else
        fprintf(listing->out, "  %s: %s\n      %s. Default: %s.\n", name, values, field->help,
                fallback);
}

void reference_help(FILE *out, const struct schema *schema, bool as_flags) {
    schema_visit(schema, list_field, &(struct listing){out, as_flags, false});
}

static void write_section(FILE *out, const char *title, const char *introduction,
                          const struct schema *schema) {
    fprintf(out, "\n## %s\n\n%s\n\n| Key | Meaning | Default | Values |\n|---|---|---|---|\n",
            title, introduction);
    schema_visit(schema, list_field, &(struct listing){out, schema == &settings_schema, true});
}

void reference_markdown(FILE *out) {
    fputs("# Reference\n\n`make docs` writes this page from the tables in `api/options/`.\n", out);
    write_section(
        out, "Options",
        "Each is a key in scene JSON and in the config file, a query parameter, and a word on the\n"
        "command line. In JSON, each dot is a nested object.",
        &options_schema);
    write_section(out, "Lights", "The keys of each entry of `lights`.",
                  schema_find(&options_schema, "lights")->schema);
    write_section(out, "Named cameras", "The keys of each entry of `cameras`.",
                  schema_find(&options_schema, "cameras")->schema);
    write_section(out, "Objects", "The keys of each entry of `objects` and `children`.",
                  &object_schema);
    write_section(out, "Nodes", "The keys of each entry of an object's `nodes`.",
                  schema_find(&object_schema, "nodes")->schema);
    write_section(out, "Thresholds",
                  "The keys of a scene's `compare`, the query of `/v1/compare`, and flags of "
                  "`overcast compare`\n"
                  "and `overcast check`, where `max_spot` is `--max-spot`. Any of `max_outliers`, "
                  "`max_spot`,\n"
                  "`max_rmse` and `max_flip_mean` replaces the default limits on pictures.",
                  &thresholds_schema);
    write_section(out, "Settings",
                  "Flags of the program. In the config file, `--cache-mb` is `cache_mb`.",
                  &settings_schema);
    fputs("\n## Errors\n\n| Code | Status | Meaning |\n|---|---|---|\n", out);
    for (const struct error_kind *kind = error_kinds + ERROR_NONE + 1;
         kind < error_kinds + ERROR_COUNT; kind++)
        fprintf(out, "| `%s` | %u | %s |\n", kind->code, kind->status, kind->meaning);
}

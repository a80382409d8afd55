// Puts the tables into words, for errors, --help and the reference.

#include "api/options/schema.h"

static void visit_under(const struct schema *schema, const char *prefix, field_visitor *visit,
                        void *argument) {
    EACH_FIELD (field, schema) {
        char name[128];
        if (field->kind == KIND_MEMBERS) {
            visit_under(field->schema, prefix, visit, argument);
            continue;
        }
        snprintf(name, sizeof name, "%s%s", prefix, field->name);
        if (field->kind != KIND_OBJECT || field->words)
            visit(argument, name, field);
        if (field->kind == KIND_OBJECT) {
            snprintf(name, sizeof name, "%s%s.", prefix, field->name);
            visit_under(field->schema, name, visit, argument);
        }
    }
}

void schema_visit(const struct schema *schema, field_visitor *visit, void *argument) {
    visit_under(schema, "", visit, argument);
}

static void write_range(FILE *out, const struct field *field) {
    if (field->kind == KIND_INTEGER)
        fprintf(out, " from %.0f to %.0f", field->min, field->max);
    else
        fprintf(out, field->above_min ? " above %g, up to %g" : " from %g to %g", field->min,
                field->max);
}

static void write_choices(FILE *out, const struct field *field, uint64_t bits,
                          const char *between) {
    const char *before = "";
    for (int i = 0; field->choices[i]; i++) {
        if (bits >> i & 1) {
            fprintf(out, "%s%s", before, field->choices[i]);
            before = between;
        }
    }
}

static void write_values(FILE *out, const struct field *field) {
    static const char *const phrases[] = {
        [KIND_BOOLEAN] = "true or false",
        [KIND_INTEGER] = "a whole number",
        [KIND_NUMBER] = "a number",
        [KIND_NUMBERS] = "numbers",
        [KIND_MATRIX] = "four rows of four numbers, the last being 0, 0, 0, 1",
        [KIND_COLOR] = "a colour (#rrggbb, rrggbb, or 3 or 4 numbers from 0 to 1)",
        [KIND_CHOICE] = "one of ",
        [KIND_CHOICES] = "a list of ",
        [KIND_TEXT] = "a string",
        [KIND_TEXTS] = "strings",
        [KIND_NAME] = "a name or an index",
        [KIND_ARRAY] = "a flat list of numbers",
        [KIND_OBJECT] = "an object",
        [KIND_MEMBERS] = "an object",
        [KIND_LIST] = "a list",
        [KIND_MAP] = "an object",
    };
    if (field->kind == KIND_NUMBERS && field->least_count < field->count)
        fprintf(out, "%d to ", field->least_count);
    if (field->count > 0)
        fprintf(out, "%d ", field->count);
    fputs(phrases[field->kind], out);
    if (field->choices)
        write_choices(out, field, UINT64_MAX, ", ");
    else if (field->kind == KIND_LIST && field->max > 0)
        fprintf(out, " of %g to %g objects", field->min, field->max);
    else if (field->max > field->min)
        write_range(out, field);
    for (const char *const *word = field->words; word && *word; word++)
        fprintf(out, ", or %s", *word);
}

static void write_default(FILE *out, const struct field *field) {
    if (!field->has_default)
        fputs(field->otherwise ? field->otherwise : "none", out);
    else if (field->kind == KIND_BOOLEAN)
        fputs(field->default_value != 0 ? "true" : "false", out);
    else if (field->kind == KIND_CHOICE)
        fputs(field->choices[(int)field->default_value], out);
    else if (field->kind == KIND_CHOICES)
        write_choices(out, field, (uint64_t)field->default_value, ",");
    else
        fprintf(out, "%.10g", field->default_value);
}

static void write_to_text(void (*write)(FILE *, const struct field *), const struct field *field,
                          char *text, size_t size) {
    *text = '\0';
    FILE *out = fmemopen(text, size, "w");
    if (out) {
        write(out, field);
        fclose(out);
    }
}

void field_describe_values(const struct field *field, char *text, size_t size) {
    write_to_text(write_values, field, text, size);
}

void field_describe_default(const struct field *field, char *text, size_t size) {
    write_to_text(write_default, field, text, size);
}

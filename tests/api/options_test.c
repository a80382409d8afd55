#include "api/options/objects.h"
#include "api/options/settings.h"
#include "tests/support/support.h"

#include <stdlib.h>

PLAIN_SUITE(options);

static const struct limits limits = {.json_depth = 16, .json_values = 1000};

// What the struct holds after one word, as JSON. NULL if the word is refused.
static const cJSON *after_word(const struct schema *schema, const char *key, const char *value) {
    struct work work;
    work_begin(&work, NULL, &limits);
    void *target = keep(calloc(1, schema->size));
    schema_set_defaults(schema, target);
    bool accepted =
        schema_read_words(&work, schema, (struct words){&(struct word){key, value}, 1}, target);
    cr_expect(accepted || strncmp(work.error.path, key, strlen(key)) == 0, "%s is blamed on %s",
              key, work.error.path);
    const cJSON *json = accepted ? keep(schema_write(schema, target)) : NULL;
    work_end(&work);
    return json;
}

static void check_field(void *schema, const char *name, const struct field *field) {
    cr_expect(field->help && *field->help, "%s has no help", name);
    for (const char *const *choice = field->choices; choice && *choice; choice++)
        cr_expect_str_eq(text_at(after_word(schema, name, *choice),
                                 field->kind == KIND_CHOICE ? name : text("%s.0", name)),
                         *choice);
    if (field->kind != KIND_NUMBER && field->kind != KIND_INTEGER)
        return;
    cr_expect_lt(field->min, field->max, "%s has no range", name);
    cr_expect_eq(number_at(after_word(schema, name, text("%.17g", field->max)), name), field->max,
                 "%s", name);
    cr_expect_eq(after_word(schema, name, text("%.17g", field->min)) == NULL, field->above_min,
                 "%s", name);
    cr_expect_null(after_word(schema, name, text("%.17g", field->max + 1)), "%s", name);
    cr_expect_null(after_word(schema, name, text("%.17g", field->min - 1)), "%s", name);
    cr_expect_null(after_word(schema, name, "nan"), "%s", name);
}

Test(options, every_key_has_help_keeps_its_value_and_holds_its_range) {
    const struct schema *schemas[] = {&config_schema, &object_schema,
                                      schema_find(&options_schema, "lights")->schema,
                                      schema_find(&options_schema, "cameras")->schema};
    for (int i = 0; i < LENGTH(schemas); i++)
        schema_visit(schemas[i], check_field, (void *)schemas[i]);
}

#include "api/output/reference.h"

#include "api/options/objects.h"
#include "api/service.h"
#include "renderer/base/common.h"

EMBED(routes_json, "api/routes.json");

static cJSON *of_type(const char *type) {
    cJSON *json = cJSON_CreateObject();
    json_put_text(&json, "type", type);
    return json;
}

static cJSON *with(cJSON *json, const char *key, cJSON *value) {
    json_put(&json, key, value);
    return json;
}

static cJSON *link_to(const char *section, const char *name) {
    char target[192];
    snprintf(target, sizeof target, "#/components/%s/%s", section, name);
    return with(cJSON_CreateObject(), "$ref", cJSON_CreateString(target));
}

static cJSON *any_of(cJSON *first, cJSON *second) {
    return with(cJSON_CreateObject(), "anyOf",
                with(with(cJSON_CreateArray(), NULL, first), NULL, second));
}

static cJSON *number_schema(const struct field *field) {
    cJSON *json = of_type(field->kind == KIND_INTEGER ? "integer" : "number");
    json_put_number(&json, field->above_min ? "exclusiveMinimum" : "minimum", field->min);
    json_put_number(&json, "maximum", field->max);
    return json;
}

static cJSON *array_schema(cJSON *items, double least, double most) {
    cJSON *json = with(of_type("array"), "items", items);
    if (least > 0)
        json_put_number(&json, "minItems", least);
    if (most > 0)
        json_put_number(&json, "maxItems", most);
    return json;
}

static cJSON *choice_schema(const struct field *field) {
    cJSON *choices = cJSON_CreateArray();
    for (const char *const *choice = field->choices; *choice; choice++)
        json_put_text(&choices, NULL, *choice);
    return with(of_type("string"), "enum", choices);
}

static cJSON *value_schema(const struct field *field) {
    switch (field->kind) {
    case KIND_BOOLEAN:
        return of_type("boolean");
    case KIND_INTEGER:
    case KIND_NUMBER:
        return number_schema(field);
    case KIND_NUMBERS:
    case KIND_ARRAY: {
        cJSON *list = array_schema(number_schema(field), field->least_count, field->count);
        return field->least_count == 1 ? any_of(number_schema(field), list) : list;
    }
    case KIND_MATRIX:
        return link_to("schemas", "Matrix");
    case KIND_COLOR:
        return link_to("schemas", "Color");
    case KIND_CHOICE:
        return choice_schema(field);
    case KIND_CHOICES:
        return array_schema(choice_schema(field), 1, 0);
    case KIND_TEXT:
        return of_type("string");
    case KIND_TEXTS:
        return array_schema(of_type("string"), field->count, field->count);
    case KIND_NAME:
        return any_of(of_type("string"),
                      number_schema(&(struct field){.kind = KIND_INTEGER, .max = INT_MAX}));
    case KIND_LIST:
        return array_schema(link_to("schemas", field->schema->name), field->min, field->max);
    case KIND_MAP:
        return with(of_type("object"), "additionalProperties",
                    link_to("schemas", field->schema->name));
    default:
        return link_to("schemas", field->schema->name);
    }
}

static cJSON *field_schema(const struct field *field) {
    cJSON *json = value_schema(field);
    if (field->words)
        json = any_of(json, choice_schema(&(struct field){.choices = field->words}));
    if (field->has_default)
        json_put(&json, "default",
                 field->kind == KIND_NUMBER
                     ? cJSON_CreateNumber(field->default_value)
                     : field_write_integer(field, (int)field->default_value));
    return json;
}

static cJSON *description_of(const struct field *field) {
    char text[512];
    snprintf(text, sizeof text, "%s.%s%s%s", field->help, field->otherwise ? " Default: " : "",
             field->otherwise ? field->otherwise : "", field->otherwise ? "." : "");
    return cJSON_CreateString(text);
}

static void add_schema(cJSON *schemas, const struct schema *schema);

static void add_properties(cJSON *schemas, cJSON *properties, const struct schema *schema) {
    EACH_FIELD (field, schema) {
        if (field->kind == KIND_MEMBERS) {
            add_properties(schemas, properties, field->schema);
            continue;
        }
        json_add(properties, field->name,
                 with(field_schema(field), "description", description_of(field)));
        if (field->schema)
            add_schema(schemas, field->schema);
    }
}

static void add_schema(cJSON *schemas, const struct schema *schema) {
    if (json_member(schemas, schema->name) ||
        !json_add(schemas, schema->name,
                  with(of_type("object"), "additionalProperties", cJSON_CreateFalse())))
        return;
    add_properties(
        schemas, cJSON_AddObjectToObject(json_member(schemas, schema->name), "properties"), schema);
}

// The operations that carry the mark take the parameters.
struct parameters {
    cJSON *root;
    const char *mark;
};

static void add_parameter(void *argument, const char *name, const struct field *field) {
    const struct parameters *parameters = argument;
    cJSON *root = parameters->root, *json = cJSON_CreateObject();
    json_put_text(&json, "name", name);
    json_put_text(&json, "in", "query");
    json_put(&json, "description", description_of(field));
    cJSON *schema = field_schema(field);
    if (field->schema || field->kind == KIND_MATRIX) {
        cJSON *media = with(cJSON_CreateObject(), "schema", schema);
        json_put(&json, "content", with(cJSON_CreateObject(), "application/json", media));
    } else {
        json_put(&json, "explode", cJSON_CreateFalse());
        json_put(&json, "schema", schema);
    }
    json_add(json_member(json_member(root, "components"), "parameters"), name, json);
    for (const cJSON *path = json_member(root, "paths")->child; path; path = path->next) {
        const cJSON *operation = json_member(path, "post");
        if (json_member(operation, parameters->mark))
            json_add(json_member(operation, "parameters"), NULL, link_to("parameters", name));
    }
}

cJSON *reference_openapi(void) {
    cJSON *root = cJSON_Parse(routes_json);
    if (!root)
        return NULL;
    cJSON *schemas = json_member(json_member(root, "components"), "schemas"),
          *codes = cJSON_CreateArray();
    for (int code = ERROR_NONE + 1; code < ERROR_COUNT; code++)
        json_put_text(&codes, NULL, error_kinds[code].code);
    json_add(schemas, "ErrorCode", with(of_type("string"), "enum", codes));
    json_add(schemas, "ImageName",
             choice_schema(&(struct field){.choices = output_names + BUFFER_COUNT}));
    json_add(json_member(root, "info"), "version", cJSON_CreateString(OVERCAST_VERSION));
    add_schema(schemas, &scene_schema);
    schema_visit(&options_schema, add_parameter, &(struct parameters){root, "x-takes-options"});
    schema_visit(&comparing_schema, add_parameter,
                 &(struct parameters){root, "x-takes-thresholds"});
    return root;
}

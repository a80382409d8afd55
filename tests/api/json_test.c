// Long lists are parsed in runs. The truth is cJSON on the whole text.

#include "api/base/json.h"
#include "renderer/base/common.h"
#include "tests/support/support.h"

#include <malloc.h>

PLAIN_SUITE(json);

// Whether the text parses, which it must do as cJSON does, or else fail with `mention`.
static bool parses(const char *whole, const char *mention) {
    struct renderer renderer = {.pool = pool_create(2, NULL)};
    struct work work;
    work_begin(&work, &renderer, &(struct limits){.json_values = INT_MAX, .json_depth = 100});
    struct json json;
    bool parsed = json_parse(&work, (struct bytes){(const uint8_t *)whole, strlen(whole)}, &json);
    cJSON *truth = cJSON_ParseWithOpts(whole, NULL, true);
    cr_expect_eq(parsed, truth != NULL);
    if (parsed)
        cr_expect_str_eq(keep(cJSON_PrintUnformatted(json.root)),
                         keep(cJSON_PrintUnformatted(truth)));
    else
        cr_expect(strstr(work.error.message, mention), "%s", work.error.message);
    cJSON_Delete(truth);
    work_end(&work);
    pool_destroy(renderer.pool);
    return parsed;
}

static const char *numbered(const char *before, const char *after, int count) {
    char *list = NULL;
    FILE *out = open_memstream(&list, &(size_t){0});
    for (int i = 0; i < count; i++)
        fprintf(out, "%s%s%d%s", i ? "," : "", before, i, after);
    fclose(out);
    return keep(list);
}

Test(json, long_lists_keep_every_item_in_its_place) {
    const char *numbers = numbered("", "", 30000),
               *objects = numbered("{\"a],\\\"\": [", ", \"[,\"], \"b\": {}}\n", 5000);
    cr_expect(parses(text("[%s]", numbers), NULL));
    cr_expect(parses(text("{'a': [%s], 'b': [[%s], %s, {'c': [%s]}, %s]}", objects, numbers,
                          objects, numbers, numbers),
                     NULL));
    cr_expect(parses(text("[%s]", repeated(text("'%40000s'", "x"), 3)), NULL));
}

Test(json, a_string_that_mimics_a_mark_stays_a_string) {
    const char *numbers = numbered("", "", 30000), *mark = "\"\1770000000000\"";
    cr_expect(parses(text("{'a': [%s, 1], 'b': [%s]}", mark, numbers), NULL));
    cr_expect(parses(text("{'b': [%s], 'a': %s, 'c': [%s]}", numbers, mark, mark), NULL));
}

Test(json, a_fault_in_a_long_list_is_found_at_its_line) {
    const char *lines = numbered("\n", "", 30000);
    static const char *const faults[] = {"x", "", "1 2", "{]", "1],[2", "\"a\": 1"};
    for (int i = 0; i < LENGTH(faults); i++)
        cr_expect_not(parses(text("{'a': [%s,\n%s,%s,]}", lines, faults[i], lines), "line 30002,"));
    cr_expect_not(parses(text("[1,%40000s,2]", ""), "column 40004"));
    cr_expect_not(parses(text("[%40000s,2]", ""), "column 40002"));
    cr_expect_not(parses(text("[%s,", lines), "stops short"));
}

// There is no pool here, as when the config is read.
static bool parse_alone(struct work *work, const char *whole, struct json *json) {
    static struct renderer renderer;
    static const struct limits limits = {.json_values = INT_MAX, .json_depth = 100};
    work_begin(work, &renderer, &limits);
    return json_parse(work, (struct bytes){(const uint8_t *)whole, strlen(whole)}, json);
}

Test(json, a_long_uri_keeps_its_place_among_runs) {
    const char *numbers = numbered("", "", 30000);
    struct work work;
    struct json json;
    cr_assert(
        parse_alone(&work, text("[%s, 'data:;base64,%0400d', %s]", numbers, 0, numbers), &json));
    cr_expect_eq(cJSON_GetArraySize(json.root), 60001);
    struct blob content;
    cr_assert(json_data_uri(&json, cJSON_GetArrayItem(json.root, 30000), &content));
    cr_expect_eq(content.size, 300);
    work_end(&work);
}

static size_t heap_bytes_for(const char *whole, bool is_sound) {
    size_t before = mallinfo2().uordblks + mallinfo2().hblkhd;
    struct work work;
    cr_expect_eq(parse_alone(&work, whole, &(struct json){0}), is_sound);
    size_t held = mallinfo2().uordblks + mallinfo2().hblkhd - before;
    work_end(&work);
    return held;
}

Test(json, a_broken_list_takes_little_more_memory_than_a_sound_one) {
    const char *numbers = numbered("", "", 100000);
    size_t sound = heap_bytes_for(text("[%s]", numbers), true);
    cr_expect_leq(heap_bytes_for(text("[%s,]", numbers), false), sound + sound / 3);
}

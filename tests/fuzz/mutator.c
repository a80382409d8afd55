// Most changes to the bytes of JSON only break its syntax. So two in three change the tree of the
// first JSON object in the input, be it a body, a part or a GLB's chunk.

#include "api/base/json.h"
#include "renderer/base/common.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>

enum { GLB_PREFIX = 20 };

static unsigned state;
static cJSON *remembered[4096]; // members of earlier inputs, with their keys

static size_t below(size_t count) {
    return (size_t)rand_r(&state) % count;
}

struct place {
    cJSON *parent, *value;
    size_t seen;
};

static void choose_place(cJSON *parent, struct place *place) {
    for (cJSON *value = parent->child; value; value = value->next) {
        if (below(++place->seen) == 0)
            *place = (struct place){parent, value, place->seen};
        choose_place(value, place);
    }
}

static cJSON *changed_value(const cJSON *value) {
    static const double edges[] = {
        0,          -1,         0.5,        1e-9, 1e-30, 1e-320, 90,    180,   255,   256,
        5120,       5121,       5122,       5123, 5125,  5126,   65535, 65536, 1e9,   -1e9,
        2147483647, 4294967295, 4294967296, 9e15, 1e19,  3e38,   1e39,  1e308, -1e308};
    static const char *const others[] = {"null", "true", "false", "[]", "{}", "\"\"", "[0]", "0"};
    if (below(6) == 0 || !(cJSON_IsNumber(value) || cJSON_IsString(value)))
        return cJSON_Parse(others[below(COUNT_OF(others))]);
    if (cJSON_IsNumber(value))
        return cJSON_CreateNumber(below(2)   ? edges[below(COUNT_OF(edges))]
                                  : below(2) ? (double)below(8)
                                             : value->valuedouble + (double)below(9) - 4);
    size_t length = strlen(value->valuestring), most = length + 32;
    char *text = calloc(most + 1, 1);
    memcpy(text, value->valuestring, length);
    text[LLVMFuzzerMutate((uint8_t *)text, length, most)] = '\0';
    cJSON *changed = cJSON_CreateString(text);
    free(text);
    return changed;
}

// One that was remembered beside the same key is likely to fit.
static cJSON *recall_for(const cJSON *parent) {
    for (int tries = 0; tries < 200; tries++) {
        const cJSON *object = remembered[below(COUNT_OF(remembered))];
        if (object && (tries > 190 || json_member(parent, object->child->string)))
            return cJSON_GetArrayItem(object, (int)below((size_t)cJSON_GetArraySize(object)));
    }
    return NULL;
}

static void change_tree(cJSON *root) {
    struct place place = {0};
    choose_place(root, &place);
    if (!place.value)
        return;
    const char *key = place.value->string;
    if (key && place.parent != root) {
        cJSON **slot = &remembered[below(COUNT_OF(remembered))];
        cJSON_Delete(*slot);
        *slot = cJSON_Duplicate(place.parent, true);
    }
    size_t way = below(8);
    const cJSON *added = way > 2 ? NULL : key ? recall_for(place.parent) : place.value;
    if (added && key) {
        json_set(place.parent, added->string, cJSON_Duplicate(added, true));
    } else if (added) {
        json_add(place.parent, NULL, cJSON_Duplicate(added, true));
    } else if (way == 3) {
        cJSON_Delete(cJSON_DetachItemViaPointer(place.parent, place.value));
    } else {
        cJSON *changed = changed_value(place.value);
        changed->string = key ? strdup(key) : NULL;
        cJSON_ReplaceItemViaPointer(place.parent, place.value, changed);
    }
}

static void add_to_length(uint8_t *at, size_t added) {
    uint32_t length;
    memcpy(&length, at, sizeof length);
    memcpy(at, &(uint32_t){length + (uint32_t)added}, sizeof length);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
    state = seed;
    uint8_t *start = below(3) > 0 ? memmem(data, size, "{\"", 2) : NULL;
    size_t before = start ? (size_t)(start - data) : 0;
    const char *end = NULL;
    cJSON *root = start ? cJSON_ParseWithLengthOpts((char *)start, size - before, &end, 0) : NULL;
    if (root)
        change_tree(root);
    char *text = root ? cJSON_PrintUnformatted(root) : NULL;
    cJSON_Delete(root);
    size_t old = text ? (size_t)(end - (char *)start) : 0, length = text ? strlen(text) : 0;
    if (!text || size - old + length > most) {
        free(text);
        return LLVMFuzzerMutate(data, size, most);
    }
    memmove(start + length, end, size - before - old);
    memcpy(start, text, length); // NOLINT(*-not-null-terminated-result)
    free(text);
    if (before >= GLB_PREFIX && memcmp(start - GLB_PREFIX, "glTF", 4) == 0) {
        add_to_length(start - 12, length - old);
        add_to_length(start - 8, length - old);
    }
    return size - old + length;
}

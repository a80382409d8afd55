#include "api/base/text.h"

#include "renderer/base/common.h"

#include <ctype.h>
#include <stdio.h>
#include <unistr.h>

enum { LONGEST_WORD = 64 };

void text_make_valid(char *text) {
    uint8_t *end = (uint8_t *)text + strlen(text);
    for (uint8_t *bad = (uint8_t *)text; (bad = (uint8_t *)u8_check(bad, (size_t)(end - bad)));)
        *bad = '?';
}

void text_make_printable(char *text) {
    text_make_valid(text);
    for (; *text; text++)
        if (iscntrl((unsigned char)*text))
            *text = '?';
}

static int edit_distance(const char *a, const char *b) {
    int row[LONGEST_WORD + 1], length = (int)strnlen(b, LONGEST_WORD);
    for (int j = 0; j <= length; j++)
        row[j] = j;
    for (int i = 0; a[i] && i < LONGEST_WORD; i++) {
        int diagonal = row[0]++;
        for (int j = 1; j <= length; j++) {
            bool differs = tolower((unsigned char)a[i]) != tolower((unsigned char)b[j - 1]);
            int best = MIN(diagonal + differs, MIN(row[j], row[j - 1]) + 1);
            diagonal = row[j];
            row[j] = best;
        }
    }
    return row[length];
}

void suggestion_consider(struct suggestion *suggestion, const char *candidate) {
    const char *typed = suggestion->typed;
    int distance = edit_distance(typed, candidate);
    // "fov" for "fov_y_deg" and "samples" for "sample_count" are near misses too.
    size_t prefix = strnlen(typed, 5);
    if (prefix >= 3 && strncmp(typed, candidate, prefix) == 0)
        distance = MIN(distance, 2);
    bool is_close = distance <= MAX(2, (int)strlen(candidate) / 3);
    if (is_close && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}

const char *suggestion_text(struct suggestion *suggestion) {
    if (!suggestion->best)
        return "";
    snprintf(suggestion->text, sizeof suggestion->text, "; did you mean \"%.120s\"?",
             suggestion->best);
    return suggestion->text;
}

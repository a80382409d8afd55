// Decodes Draco streams, in the importer's child. Both directions are runs of 32-bit words.
//
// For each stream, the request has: its size, its number of attributes, then the id, the number of
// components and a normalised flag of each, and then the stream, padded to a word.
// The answer has: the number of vertices, the number of indices, the indices, and then the floats
// of each attribute.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

// Returns what is wrong with a stream, or NULL.
const char *draco_decode_all(const uint32_t *request, size_t words, FILE *answer);

#ifdef __cplusplus
}
#endif

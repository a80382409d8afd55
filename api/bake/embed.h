// Moves every buffer and image of a glTF into one GLB.
#pragma once

#include "api/gltf/gltf.h"
#include "api/import/glb_writer.h"

// Begins a GLB as a copy of the document, with its buffers and images inside. Finish it even after
// a failure.
bool glb_begin_from(struct work *work, const struct document *document, struct glb_writer *glb);
// Puts back the long data: URIs that parsing set aside, such as a thumbnail among the extras.
bool glb_restore_texts(struct work *work, const struct document *document, struct glb_writer *glb,
                       cJSON *json);
// A small file may name one large thing many times. False, with an error, past the limit.
bool glb_count_copy(struct work *work, struct glb_writer *glb, size_t bytes);

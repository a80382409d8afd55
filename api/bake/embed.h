#pragma once

#include "api/gltf/gltf.h"
#include "api/import/glb_writer.h"

// Begins a GLB as a copy of the document, with its buffers and images inside. Finish it even after
// a failure.
bool glb_begin_from(struct work *work, const struct document *document, struct glb_writer *glb);

// Animations, morph targets and skins.
#pragma once

#include "api/scene/model.h"

// Sets what one channel drives, at a time in seconds. Before and after its keys, it holds still.
void channel_apply(const struct channel *channel, double time, struct node_state *state);
struct affine node_state_transform(const struct node_state *state);

// The part's mesh, morphed by `weights` and then moved by `joints`, which may be NULL. A mirroring
// skin needs `reversed`. The caller releases it. NULL when out of memory.
struct mesh *part_deform(const struct model_part *part, const double *weights,
                         const struct affine *joints, bool reversed);

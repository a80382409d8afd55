// Compiled once for each instruction set.

#include "renderer/vector/cull_loops.h"
#include "renderer/vector/screen_loops.h"

const struct vector_code FOR_THIS_SET(vector_code) = {
    .name = LANES == 16  ? "avx512"
            : LANES == 8 ? "avx2"
                         : "portable",
    .run_screen_pass = run_screen_pass,
    .keep_visible = keep_visible,
};

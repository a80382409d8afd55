#include "renderer/base/srgb.h"

#include <pthread.h>

static struct srgb_tables tables;

double srgb_to_linear(double encoded) {
    return encoded <= 0.04045 ? encoded / 12.92 : pow((encoded + 0.055) / 1.055, 2.4);
}

static void tabulate(void) {
    for (int level = 0, step = 0; level < 256; level++) {
        tables.linear_of_level[level] = (float)srgb_to_linear(level / 255.0);
        double end = fmin(sqrt(srgb_to_linear((level + 0.5) / 255)), 1) * SRGB_ROOT_STEPS;
        for (; step <= end; step++)
            tables.level_of_root[step] = (uint8_t)level;
    }
}

const struct srgb_tables *srgb_tables(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, tabulate);
    return &tables;
}

#include "api/compare/flip.h"

#include "api/compare/flip_tile.h"
#include "renderer/base/srgb.h"

// The paper's observer: 0.7 m from a screen 0.7 m and 3840 pixels wide.
#define PIXELS_A_DEGREE (3840 * M_PI / 180)

static struct flip_model model;
static bool (*run_tile)(const struct flip_tile *tile) = flip_tile_portable;

static double sum_of(const struct flip_filter *even) {
    double sum = even->weights[0];
    for (int i = 1; i <= FLIP_REACH; i++)
        sum += 2.0 * even->weights[i];
    return sum;
}

static struct flip_filter scaled(struct flip_filter filter, double factor) {
    for (int i = 0; i <= FLIP_REACH; i++)
        filter.weights[i] = (float)(filter.weights[i] * factor);
    return filter;
}

static struct flip_filter gaussian(double deviation, int reach) {
    struct flip_filter filter = {0};
    for (int i = 0; i <= reach; i++)
        filter.weights[i] = (float)exp(-i * i / (2 * deviation * deviation));
    return filter;
}

static struct flip_filter normalised(struct flip_filter filter) {
    return scaled(filter, 1 / sum_of(&filter));
}

// One axis of the term a sqrt(pi / b) exp(-pi^2 r^2 / b) of a contrast sensitivity function.
static struct flip_filter sensitivity(double a, double b, int reach) {
    return scaled(gaussian(sqrt(b / 2) / M_PI * PIXELS_A_DEGREE, reach), sqrt(a * sqrt(M_PI / b)));
}

static void make_color_filters(void) {
    model.achromatic = normalised(sensitivity(1, 0.0047, FLIP_SHARP_REACH));
    model.red_green = normalised(sensitivity(1, 0.0053, FLIP_SHARP_REACH));
    struct flip_filter wide = sensitivity(34.1, 0.04, FLIP_REACH),
                       narrow = sensitivity(13.5, 0.025, FLIP_REACH);
    double factor = 1 / hypot(sum_of(&wide), sum_of(&narrow));
    model.blue_yellow[0] = scaled(wide, factor);
    model.blue_yellow[1] = scaled(narrow, factor);
}

// In each derivative, the positive weights add up to 1 and the negative ones to -1.
static void make_feature_filters(void) {
    const double deviation = 0.5 * 0.082 * PIXELS_A_DEGREE;
    struct flip_filter bell = gaussian(deviation, FLIP_FEATURE_REACH);
    double edge_sum = 0, point_sums[2] = {0};
    for (int i = 0; i <= FLIP_FEATURE_REACH; i++) {
        model.edge.weights[i] = (float)i * bell.weights[i];
        edge_sum += model.edge.weights[i];
        double point = (i * i / (deviation * deviation) - 1) * bell.weights[i];
        model.point.weights[i] = (float)point;
        point_sums[point > 0] += (i > 0 ? 2 : 1) * fabs(point);
    }
    for (int i = 0; i <= FLIP_FEATURE_REACH; i++)
        model.point.weights[i] /= (float)point_sums[model.point.weights[i] > 0];
    model.edge = scaled(model.edge, 1 / edge_sum);
    model.smooth = normalised(bell);
}

static void make_color_spaces(void) {
    static const double srgb_to_xyz[3][3] = {{0.4124564, 0.3575761, 0.1804375},
                                             {0.2126729, 0.7151522, 0.0721750},
                                             {0.0193339, 0.1191920, 0.9503041}};
    struct affine to_xyz = {0};
    for (int i = 0; i < 9; i++) {
        const double *row = srgb_to_xyz[i / 3];
        to_xyz.m[i / 3][i % 3] = row[i % 3] / (row[0] + row[1] + row[2]);
    }
    for (int i = 0; i < 9; i++) {
        int row = i / 3, column = i % 3;
        struct vec3 inverse_row = vec3_cross(affine_column(&to_xyz, (row + 1) % 3),
                                             affine_column(&to_xyz, (row + 2) % 3));
        model.to_xyz[i] = (float)to_xyz.m[row][column];
        model.to_rgb[i] = (float)((double[]){inverse_row.x, inverse_row.y, inverse_row.z}[column] /
                                  affine_determinant(&to_xyz));
    }
    memcpy(model.linear_of_level, srgb_tables()->linear_of_level, sizeof model.linear_of_level);
}

static void prepare(void) {
    make_color_filters();
    make_feature_filters();
    make_color_spaces();
    model.largest_distance = flip_largest_distance(&model);
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        run_tile = flip_tile_avx2;
#endif
}

static bool differs_near(const struct flip_tile *tile) {
    const struct texture *a = tile->pictures[0], *b = tile->pictures[1];
    struct rect area = tile->area;
    int left = MAX(area.x - FLIP_REACH, 0), right = MIN(area.x + area.width + FLIP_REACH, a->width);
    for (int y = MAX(area.y - FLIP_REACH, 0); y < MIN(area.y + area.height + FLIP_REACH, a->height);
         y++) {
        size_t start = 4 * ((size_t)y * (size_t)a->width + (size_t)left);
        if (memcmp(a->rgba + start, b->rgba + start, 4 * (size_t)(right - left)) != 0)
            return true;
    }
    return false;
}

// FLIP knows no alpha, so translucent pictures get the worse of a black and a white backdrop.
static bool flip_one_tile(void *argument, size_t index, struct error *error) {
    struct flip_tile tile = *(const struct flip_tile *)argument;
    int width = tile.pictures[0]->width, height = tile.pictures[0]->height;
    int columns = howmany(width, FLIP_TILE);
    int x = (int)index % columns * FLIP_TILE, y = (int)index / columns * FLIP_TILE;
    tile.area = (struct rect){x, y, MIN(FLIP_TILE, width - x), MIN(FLIP_TILE, height - y)};
    if (!differs_near(&tile))
        return true;
    int last_backdrop = tile.pictures[0]->has_alpha || tile.pictures[1]->has_alpha ? 255 : 0;
    for (tile.backdrop = 0; tile.backdrop <= last_backdrop; tile.backdrop += 255)
        if (!run_tile(&tile))
            return fail_memory(error);
    return true;
}

// NOLINTNEXTLINE(*-non-const-parameter): the tiles write through it
bool flip_errors(struct work *work, const struct texture *expected, const struct texture *actual,
                 float *errors) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare);
    struct flip_tile whole = {.model = &model, .pictures = {expected, actual}, .errors = errors};
    int tiles = howmany(expected->width, FLIP_TILE) * howmany(expected->height, FLIP_TILE);
    return work_parallel(work, work->renderer->pool, (size_t)tiles, flip_one_tile, &whole);
}

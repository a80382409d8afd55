#include "renderer/passes/lens.h"

#include "renderer/base/common.h"

#include <stdlib.h>
#include <string.h>

// Strong lenses see far more than their pixels suggest, so the source view has bounds of its own.
enum { MOST_OVERSCAN = 4, MOST_SOURCE_SIDE = 16000, MOST_SOURCE_PIXELS = 1 << 26, BORDER = 2 };
#define WIDEST_TANGENT 12.0

struct lens {
    struct resource resource;
    struct box bounds; // of the rays, at a depth of 1
    float rays[][2];   // NaN where the lens forms no image
};

struct point {
    double x, y;
};

static double radial_factor(const double *k, double r2) {
    return (1 + r2 * (k[0] + r2 * (k[1] + r2 * k[4]))) /
           (1 + r2 * (k[5] + r2 * (k[6] + r2 * k[7])));
}

static struct point distort(const double *k, struct point p) {
    double r2 = p.x * p.x + p.y * p.y, radial = radial_factor(k, r2);
    return (struct point){p.x * radial + 2 * k[2] * p.x * p.y + k[3] * (r2 + 2 * p.x * p.x),
                          p.y * radial + k[2] * (r2 + 2 * p.y * p.y) + 2 * k[3] * p.x * p.y};
}

// Past this radius the polynomial folds back, and describes no real lens.
static double fold_radius(const double *k) {
    enum { STEPS = 4096 };
    double reached = 0;
    for (int step = 1; step <= STEPS; step++) {
        double radius = WIDEST_TANGENT * step / STEPS,
               distorted = radius * radial_factor(k, radius * radius);
        if (!(distorted > reached))
            return WIDEST_TANGENT * (step - 1) / STEPS;
        reached = distorted;
    }
    return WIDEST_TANGENT;
}

// Newton's method, from `p`, kept within the fold.
static struct point undistort(const double *k, double fold, struct point target, struct point p) {
    const double h = 1e-7;
    for (int step = 0; step < 30; step++) {
        double radius = hypot(p.x, p.y);
        if (radius > fold)
            p = (struct point){p.x * 0.98 * fold / radius, p.y * 0.98 * fold / radius};
        struct point at = distort(k, p), miss = {at.x - target.x, at.y - target.y};
        if (fabs(miss.x) + fabs(miss.y) < 1e-9)
            return p;
        struct point dx = distort(k, (struct point){p.x + h, p.y}),
                     dy = distort(k, (struct point){p.x, p.y + h});
        double a = dx.x - at.x, b = dy.x - at.x, c = dx.y - at.y, d = dy.y - at.y,
               scale = h / (a * d - b * c);
        p = (struct point){p.x - scale * (d * miss.x - b * miss.y),
                           p.y - scale * (a * miss.y - c * miss.x)};
    }
    return (struct point){NAN, NAN};
}

struct tracing {
    const struct view *view;
    struct lens *lens;
    double fold;
};

static void trace_row(void *argument, int y) {
    const struct tracing *tracing = argument;
    const struct view *view = tracing->view;
    struct point ray = {NAN, NAN};
    for (int x = 0; x < view->width; x++) {
        struct point target = {(x - view->cx) / view->fx, (y - view->cy) / view->fy};
        ray = undistort(view->distortion, tracing->fold, target, isnan(ray.x) ? target : ray);
        float *stored = tracing->lens->rays[(size_t)y * (size_t)view->width + (size_t)x];
        stored[0] = (float)ray.x;
        stored[1] = (float)ray.y;
    }
}

static void destroy(struct resource *resource) {
    free(resource);
}

static struct lens *trace_lens(struct frame *frame) {
    const struct view *view = &frame->view;
    size_t pixels = (size_t)view->width * (size_t)view->height;
    size_t bytes = sizeof(struct lens) + pixels * sizeof(float[2]);
    struct lens *lens = malloc(bytes);
    if (!lens)
        return NULL;
    *lens = (struct lens){.resource = {.bytes = bytes, .destroy = destroy}, .bounds = BOX_EMPTY};
    if (!frame_parallel(frame, view->height, trace_row,
                        &(struct tracing){view, lens, fold_radius(view->distortion)})) {
        free(lens);
        return NULL;
    }
    for (size_t i = 0; i < pixels; i++) {
        struct vec3 ray = {lens->rays[i][0], lens->rays[i][1], 1};
        if (!isnan(ray.x))
            lens->bounds = box_union(lens->bounds, (struct box){ray, ray});
    }
    return lens;
}

struct lens *lens_of(struct frame *frame) {
    const struct view *view = &frame->view;
    const double intrinsics[] = {view->width, view->height, view->fx, view->fy, view->cx, view->cy};
    struct key key = key_extend(key_extend(key_of_text("lens"), intrinsics, sizeof intrinsics),
                                view->distortion, sizeof view->distortion);
    struct lens *lens = cache_find(frame->renderer->cache, key);
    lens = lens ? lens : cache_insert(frame->renderer->cache, key, trace_lens(frame));
    frame_require(frame, lens, RENDER_OUT_OF_MEMORY);
    return lens;
}

struct view lens_source_view(const struct lens *lens, const struct view *view, int density) {
    struct box rays = box_is_empty(lens->bounds) ? (struct box){0} : lens->bounds;
    double width = (rays.max.x - rays.min.x) * view->fx + 1,
           height = (rays.max.y - rays.min.y) * view->fy + 1;
    double scale =
        density *
        MIN(1, sqrt((double)MOST_OVERSCAN * view->width * view->height / (width * height)));
    scale = MIN(scale, MIN(MOST_SOURCE_SIDE / MAX(width, height),
                           sqrt(MOST_SOURCE_PIXELS / (width * height))));
    struct view source = *view;
    memset(source.distortion, 0, sizeof source.distortion);
    source.fx *= scale;
    source.fy *= scale;
    // Whole pixels apart from the lens's own grid, so that its centre is resampled without blur.
    source.cx = scale * view->cx + ceil(-rays.min.x * source.fx - scale * view->cx) + BORDER;
    source.cy = scale * view->cy + ceil(-rays.min.y * source.fy - scale * view->cy) + BORDER;
    source.width = (int)ceil(rays.max.x * source.fx + source.cx) + BORDER + 1;
    source.height = (int)ceil(rays.max.y * source.fy + source.cy) + BORDER + 1;
    return source;
}

union word {
    uint32_t bits;
    float number;
};

// Each takes the source pixel at or before the place, and the offset from it.

static union word blend_color(const union word *p, ptrdiff_t stride, float dx, float dy,
                              bool has_alpha) {
    const uint32_t corners[] = {p[0].bits, p[1].bits, p[stride].bits, p[stride + 1].bits};
    const float weights[] = {(1 - dx) * (1 - dy), dx * (1 - dy), (1 - dx) * dy, dx * dy};
    float sums[4] = {0};
    for (int i = 0; i < 4; i++) {
        float weight = weights[i] * (has_alpha ? (float)(corners[i] >> 24) : 255);
        const float channels[] = {(float)(corners[i] & 255), (float)(corners[i] >> 8 & 255),
                                  (float)(corners[i] >> 16 & 255), 1};
        for (int c = 0; c < 4; c++)
            sums[c] += weight * channels[c];
    }
    float scale = 1 / MAX(sums[3], 1e-6F);
    uint32_t blended = (uint32_t)(sums[3] + 0.5F) << 24;
    for (int c = 0; c < 3; c++)
        blended |= (uint32_t)(sums[c] * scale + 0.5F) << 8 * c;
    return (union word){blended};
}

static union word blend_number(const union word *p, ptrdiff_t stride, float dx, float dy) {
    float upper = p[0].number + dx * (p[1].number - p[0].number);
    float lower = p[stride].number + dx * (p[stride + 1].number - p[stride].number);
    return (union word){.number = upper + dy * (lower - upper)};
}

// The slope of 1 / depth, from the side that stays on the pixel's own surface.
static float slope_within_surface(const union word *p, ptrdiff_t step, float inverse) {
    float before = inverse - 1 / p[-step].number, after = 1 / p[step].number - inverse;
    float gentler = fabsf(before) < fabsf(after) ? before : after;
    bool is_one_surface =
        fabsf(before - after) < 0.01F * inverse || fabsf(gentler) < 0.02F * inverse;
    return is_one_surface && fabsf(gentler) < inverse / 2 ? gentler : 0;
}

// 1 / depth is linear over a plane, so this is the depth along the pixel's true ray.
static union word extend_depth(const union word *nearest, ptrdiff_t stride, float dx, float dy) {
    if (nearest->number >= NOTHING)
        return *nearest;
    float inverse = 1 / nearest->number;
    float change = dx * slope_within_surface(nearest, 1, inverse) +
                   dy * slope_within_surface(nearest, stride, inverse);
    return (union word){.number = 1 / (inverse + change)};
}

struct resampler {
    const struct frame *frame, *source;
    const struct lens *lens;
    const union word *from;
    union word *to;
    enum resampling resampling;
};

static void resample_row(void *argument, int row) {
    static const union word no_image[] = {
        [BLEND_AO] = {.number = 1}, [NEAREST_DEPTH] = {.number = NOTHING}};
    const struct resampler r = *(const struct resampler *)argument;
    const struct Uniforms *u = &r.source->uniforms;
    ptrdiff_t stride = r.source->stride, width = r.frame->view.width;
    union word *out = r.to + (ptrdiff_t)row * r.frame->stride;
    float rounding = r.resampling >= NEAREST_WORD ? 0.5F : 0;
    for (ptrdiff_t i = 0; i < width; i++) {
        const float *ray = r.lens->rays[row * width + i];
        float x = ray[0] * u->fx + u->cx, y = ray[1] * u->fy + u->cy;
        if (!(x >= 1 && y >= 1 && x < (float)u->width - 2 && y < (float)u->height - 2)) {
            out[i] = no_image[r.resampling];
            continue;
        }
        int column = (int)(x + rounding), line = (int)(y + rounding);
        const union word *p = r.from + line * stride + column;
        float dx = x - (float)column, dy = y - (float)line;
        out[i] = r.resampling == BLEND_COLOR
                     ? blend_color(p, stride, dx, dy, r.frame->look->behind == BEHIND_NOTHING)
                 : r.resampling < NEAREST_WORD   ? blend_number(p, stride, dx, dy)
                 : r.resampling == NEAREST_DEPTH ? extend_depth(p, stride, dx, dy)
                                                 : *p;
    }
}

void lens_resample(struct frame *frame, const struct lens *lens, const struct frame *source,
                   void *pixels, enum plane plane, enum resampling resampling) {
    frame_require(frame, frame_is_well(source), source->status);
    struct resampler resampler = {frame,     source, lens, pixels, frame_plane(frame, plane),
                                  resampling};
    frame_parallel(frame, frame->view.height, resample_row, &resampler);
    free(pixels);
}

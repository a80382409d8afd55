// `overcast check`: a folder of scenes, against their baselines.
#pragma once

#include "api/compare/compare.h"
#include "server/commands.h"

// From best to worst. A scene has the worst of its images.
enum verdict { PASSED, UPDATED, MISSING, FAILED, BROKEN, VERDICT_COUNT };

struct checked_image {
    const char *name; // [CAMERA/]BUFFER.png
    enum verdict verdict;
    const char *reason; // unless it passed
    bool is_measured;
    struct measures measures;

    // For the report, unless it passed: data: URIs, or NULL where there is nothing to show.
    const char *shown[SIDES], *heatmap;
    int width, height;
    struct rect changed; // holds the outliers
};

struct checked_scene {
    const char *file_name, *name;
    enum verdict verdict;
    struct error error; // when it is broken
    struct checked_image *images;
    size_t image_count;
    double seconds;
    bool is_done;
    struct arena kept; // what the images point to
};

// What rendered some pictures.
struct origin {
    const char *version, *device, *gl_version;
};

struct check {
    struct invocation *invocation;
    const char *folder, *baselines;
    bool updates;
    struct words thresholds; // from the command line
    struct remote *remote;   // NULL to render in this process
    struct origin origin;

    struct checked_scene *scenes; // by name
    size_t scene_count, counts[VERDICT_COUNT];
    const char **notes;
    size_t note_count, note_capacity;
    double seconds;
};

// ---- scene.c

// Safe on any thread, for different scenes.
void check_scene(const struct check *check, struct checked_scene *scene);

// ---- folder.c. These report failure through the invocation's work.

bool find_scenes(struct check *check);
// Notes each baseline that no scene rendered.
bool find_stale_baselines(struct check *check);
// Notes a recorded origin that is not ours or, after an update, records ours.
bool check_origin(struct check *check);
// From the reply of /v1/info, or from a record, which has the same keys. False if one is missing.
bool origin_read(const cJSON *json, struct origin *origin);

// ---- wording.c

extern const char *const verdict_names[VERDICT_COUNT];

// Users' text, without control characters or broken UTF-8. In markup it is escaped too.
enum medium { IN_TERMINAL, IN_MARKUP };
void put_text(FILE *out, enum medium medium, const char *text);
// Why a scene did not pass, on one line.
void put_reasons(FILE *out, enum medium medium, const struct checked_scene *scene);
// Such as "20 scenes: 19 passed, 1 failed".
void put_summary(FILE *out, const struct check *check);

// ---- junit.c, report.c

void put_junit(FILE *out, const struct check *check);
void put_report(FILE *out, const struct check *check);

// What lies in the folder: scenes, baselines, and the record of their origin.

#include "server/check/check.h"

#include "api/base/files.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define RECORD_NAME "origin.json"
enum { RECORD_FORMAT = 1, BASELINE_LEVELS = 3 };

static bool add_note(struct check *check, const char *note) {
    struct arena *arena = &check->invocation->work.arena;
    const char **notes = arena_grow(arena, (void *)check->notes, check->note_count,
                                    &check->note_capacity, sizeof *notes);
    if (!note || !notes)
        return false;
    check->notes = notes;
    notes[check->note_count++] = note;
    return true;
}

static int is_visible(const struct dirent *entry) {
    return *entry->d_name != '.';
}

// In order of name. The work's arena holds them. Negative, with errno set, on failure.
static int list_folder(struct work *work, const char *path, struct dirent ***entries) {
    int count = scandir(path, entries, is_visible, alphasort);
    for (int i = 0; i < count; i++)
        arena_hold(&work->arena, (*entries)[i], free);
    if (count > 0)
        arena_hold(&work->arena, (void *)*entries, free);
    return failed(&work->error) ? -1 : count;
}

static bool is_folder(const char *path) {
    struct stat status;
    return path && stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool has_extension(const char *name, const char *extension) {
    const char *dot = strrchr(name, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(((const struct checked_scene *)a)->name, ((const struct checked_scene *)b)->name);
}

static void free_scenes(void *argument) {
    for (struct checked_scene *scene = argument; scene->name; scene++)
        arena_free(&scene->kept);
}

static void break_twins(struct checked_scene twins[2]) {
    for (int i = 0; i < 2; i++)
        (void)fail(&twins[i].error, BAD_VALUE, "%s and %s would share baselines; rename one",
                   twins[0].file_name, twins[1].file_name);
}

bool find_scenes(struct check *check) {
    struct work *work = &check->invocation->work;
    struct dirent **entries;
    int count = list_folder(work, check->folder, &entries);
    if (count < 0)
        return fail(&work->error, MISSING_FILE, "cannot read the folder %s: %m", check->folder);
    struct checked_scene *scenes = check->scenes =
        arena_hold(&work->arena, ARENA_NEW(&work->arena, struct checked_scene, (size_t)count + 1),
                   free_scenes);
    for (int i = 0; scenes && i < count; i++) {
        const char *file_name = entries[i]->d_name;
        if (has_extension(file_name, ".json") &&
            !is_folder(arena_format(&work->arena, "%s/%s", check->folder, file_name)))
            scenes[check->scene_count++] = (struct checked_scene){
                .file_name = file_name,
                .name = arena_text(&work->arena, file_name, strlen(file_name) - strlen(".json"))};
    }
    if (!scenes || failed(&work->error))
        return false;
    qsort(scenes, check->scene_count, sizeof *scenes, compare_names);
    for (size_t i = 1; i < check->scene_count; i++)
        if (compare_names(&scenes[i - 1], &scenes[i]) == 0)
            break_twins(&scenes[i - 1]);
    return check->scene_count > 0 ||
           fail(&work->error, MISSING_FILE, "there is no scene (NAME.json) in %s", check->folder);
}

// `name` is SCENE/[CAMERA/]BUFFER.png. A broken scene may yet want any of its baselines.
static bool is_wanted(const struct check *check, const char *name) {
    const char *slash = strchr(name, '/');
    char scene_name[NAME_MAX + 1];
    snprintf(scene_name, sizeof scene_name, "%.*s", (int)strcspn(name, "/"), name);
    const struct checked_scene *scene =
        bsearch(&(struct checked_scene){.name = scene_name}, check->scenes, check->scene_count,
                sizeof *scene, compare_names);
    for (size_t i = 0; slash && scene && i < scene->image_count; i++)
        if (text_equals(scene->images[i].name, slash + 1))
            return true;
    return scene && scene->verdict == BROKEN;
}

static bool find_stale_in(struct check *check, const char *folder, int levels) {
    struct work *work = &check->invocation->work;
    struct dirent **entries;
    int count = list_folder(work, folder, &entries);
    for (int i = 0; i < count; i++) {
        const char *path = arena_format(&work->arena, "%s/%s", folder, entries[i]->d_name);
        if (levels > 1 && is_folder(path))
            find_stale_in(check, path, levels - 1);
        else if (path && has_extension(path, ".png") &&
                 !is_wanted(check, path + strlen(check->baselines) + 1))
            add_note(check,
                     arena_format(&work->arena,
                                  "%s is stale: no scene renders it. Delete it if that is intended",
                                  path));
    }
    return !failed(&work->error);
}

bool find_stale_baselines(struct check *check) {
    return find_stale_in(check, check->baselines, BASELINE_LEVELS);
}

bool origin_read(const cJSON *json, struct origin *origin) {
    const cJSON *device = json_member(json, "device");
    *origin = (struct origin){cJSON_GetStringValue(json_member(json, "version")),
                              cJSON_GetStringValue(json_member(device, "name")),
                              cJSON_GetStringValue(json_member(device, "gl_version"))};
    return origin->version && origin->device && origin->gl_version;
}

static bool write_record(struct work *work, const char *path, struct origin origin) {
    cJSON *json = cJSON_CreateObject(), *device = cJSON_CreateObject();
    json_put_number(&json, "format", RECORD_FORMAT);
    json_put_text(&json, "version", origin.version);
    json_put_text(&device, "name", origin.device);
    json_put_text(&device, "gl_version", origin.gl_version);
    json_put(&json, "device", device);
    char *text = arena_hold(&work->arena, cJSON_Print(arena_hold_json(&work->arena, json)), free);
    text = text ? arena_format(&work->arena, "%s\n", text) : NULL;
    return text && file_write(path, (struct bytes){(const uint8_t *)text, strlen(text)}, true,
                              &work->error);
}

static bool has_written(const struct check *check) {
    for (const struct checked_scene *scene = check->scenes; scene->name; scene++)
        for (size_t i = 0; i < scene->image_count; i++)
            if (scene->images[i].verdict == UPDATED)
                return true;
    return false;
}

bool check_origin(struct check *check) {
    struct work *work = &check->invocation->work;
    const char *path = arena_format(&work->arena, "%s/" RECORD_NAME, check->baselines);
    struct bytes text;
    struct json json = {0};
    if (!path || !is_folder(check->baselines))
        return path;
    bool exists = access(path, F_OK) == 0;
    // A record only informs, so a broken one fails nothing.
    if (exists && !(file_read(work, path, &text) && json_parse(work, text, &json)))
        work->error = (struct error){0};
    if (cJSON_GetNumberValue(json_member(json.root, "format")) > RECORD_FORMAT)
        return add_note(
            check,
            arena_format(&work->arena, "%s comes from a newer version, and is left alone", path));
    struct origin then, now = check->origin;
    bool is_read = origin_read(json.root, &then);
    if (is_read && text_equals(then.version, now.version) && text_equals(then.device, now.device) &&
        text_equals(then.gl_version, now.gl_version))
        return true;
    if (check->updates && (!is_read || has_written(check)))
        return write_record(work, path, now);
    if (!is_read)
        return !exists ||
               add_note(check, arena_format(&work->arena, "%s is broken; --update mends it", path));
    return add_note(check, arena_format(&work->arena,
                                        "the baselines came from another device or version: "
                                        "Overcast %s on %s, OpenGL %s. This is Overcast %s on %s, "
                                        "OpenGL %s",
                                        then.version, then.device, then.gl_version, now.version,
                                        now.device, now.gl_version));
}

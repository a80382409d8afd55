#include "api/scene/build.h"

#include "api/assets.h"
#include "api/images/decode.h"
#include "api/scene/shapes.h"

static struct key model_key(struct upload *upload, struct upload_file *file, bool without_color) {
    const char *kind = without_color ? "model without colour" : "model";
    return key_extend(upload_file_key(upload, file), kind, strlen(kind));
}

const struct model *find_cached_model(struct work *work, struct upload *upload,
                                      struct upload_file *file, bool without_color) {
    struct model *model = cache_find(work->renderer->cache, model_key(upload, file, without_color));
    return model ? arena_hold(&work->arena, model, resource_release) : NULL;
}

const struct model *load_model(struct work *work, const struct document *document,
                               struct upload_file *file, bool without_color) {
    struct model *model =
        gltf_load(work, document, (struct gltf_choices){.without_color = without_color});
    struct key key = model_key(document->upload, file, without_color);
    return arena_hold(&work->arena, cache_insert(work->renderer->cache, key, model),
                      resource_release);
}

bool stage_from_model(struct work *work, const struct model *model, int up_axis,
                      struct stage *stage) {
    stage_begin(stage, up_axis);
    stage->bare_model = model;
    stage->is_one_model = true;
    return stage_add_model(
        work, stage,
        &(struct placement){.model = model, .to_world = AFFINE_IDENTITY, .label = UNSET});
}

struct builder {
    struct work *work;
    const struct document *document;
    const char *asset_dir;
    bool without_color;
    struct stage *stage;
    cJSON *unknown_assets;
    uint8_t taken_labels[MOST_LABEL / 8 + 1];
    int last_label;
};

static void take_label(struct builder *builder, int label) {
    if (label != UNSET)
        builder->taken_labels[label / 8] |= 1U << label % 8;
}

static void take_given_labels(struct builder *builder, struct list objects) {
    for (size_t i = 0; i < objects.count; i++) {
        const struct object *object = (const struct object *)objects.items + i;
        take_label(builder, object->label);
        for (size_t n = 0; n < object->nodes.count; n++)
            take_label(builder, ((const struct node_options *)object->nodes.items)[n].label);
        take_given_labels(builder, object->children);
    }
}

static int next_free_label(struct builder *builder) {
    int label = builder->last_label + 1;
    while (label <= MOST_LABEL && builder->taken_labels[label / 8] >> label % 8 & 1)
        label++;
    return builder->last_label = label;
}

static bool find_texture(struct builder *builder, const cJSON *reference,
                         struct texture **texture) {
    struct work *work = builder->work;
    const struct document *document = builder->document;
    struct blob file;
    *texture = NULL;
    if (!reference)
        return true;
    if (json_data_uri(&document->json, reference, &file)) {
        *texture = texture_load(work, file, blob_key(file), reference, &work->error);
    } else {
        struct upload_file *sent = upload_find(work, document->upload, document->file, reference);
        if (sent)
            *texture = texture_load(work, blob_of_bytes(sent->content), upload_content_key(sent),
                                    reference, &work->error);
    }
    return arena_hold(&work->arena, *texture, resource_release);
}

static const struct model *model_of_file(struct builder *builder, const cJSON *reference) {
    struct work *work = builder->work;
    struct upload *upload = builder->document->upload;
    struct upload_file *file = upload_find(work, upload, builder->document->file, reference);
    if (!file)
        return NULL;
    const struct model *model = find_cached_model(work, upload, file, builder->without_color);
    struct document document;
    if (!model && document_open(work, upload, file, &document))
        model = load_model(work, &document, file, builder->without_color);
    if (!model)
        error_name_file(&work->error, file->name);
    return model;
}

// Unknown assets are gathered, so that one reply can name them all.
static bool add_model(struct builder *builder, const struct object *object,
                      struct placement placement) {
    struct work *work = builder->work;
    placement.model = object->file ? model_of_file(builder, object->file)
                                   : asset_find(work, builder->asset_dir,
                                                object->asset->valuestring, object->asset);
    if (failed(&work->error))
        return false;
    if (!placement.model)
        return json_add(builder->unknown_assets, NULL, cJSON_Duplicate(object->asset, false)) ||
               fail_memory(&work->error);
    int up_axis = integer_or(object->up_axis, AXIS_Y);
    if (up_axis != builder->stage->up_axis) {
        double sign = up_axis == AXIS_Y ? 1 : -1;
        struct affine upright = {{{1, 0, 0, 0}, {0, 0, -sign, 0}, {0, sign, 0, 0}}};
        placement.to_world = affine_multiply(&placement.to_world, &upright);
    }
    placement.material = json_member(object->source, "material") ? &object->material : NULL;
    placement.nodes = object->nodes;
    return stage_add_model(work, builder->stage, &placement);
}

static bool add_shape(struct builder *builder, const struct object *object,
                      struct placement placement) {
    static const struct material plain = {.color = {0.8F, 0.8F, 0.8F, 1},
                                          .color_is_srgb = true,
                                          .roughness = 0.5F,
                                          .double_sided = true};
    struct vec3 scale;
    struct mesh *mesh = object_mesh(builder->work, object, &scale);
    if (!mesh)
        return false;
    struct affine sized = {{{scale.x, 0, 0, 0}, {0, scale.y, 0, 0}, {0, 0, scale.z, 0}}};
    struct item item = {
        mesh, material_override(builder->work, &plain, &object->material, placement.texture),
        affine_multiply(&placement.to_world, &sized), placement.label,
        object->shape == OBJECT_PLANE};
    return stage_add_item(builder->work, builder->stage, item);
}

// `parent` is NULL at the top, where `index` counts the objects.
static bool add_object(struct builder *builder, const struct object *object,
                       const struct placement *parent, size_t index) {
    struct work *work = builder->work;
    struct placement placement = {.label = object->label};
    if (!check_objects(work, ++builder->stage->object_count) ||
        !object_check_keys(object, &work->error) ||
        !pose_resolve(&object->pose, &placement.to_world, "", object->source, &work->error) ||
        !find_texture(builder, object->material.texture, &placement.texture))
        return false;
    if (parent)
        placement.to_world = affine_multiply(&parent->to_world, &placement.to_world);
    if (object->label == UNSET)
        placement.label = parent ? parent->label : next_free_label(builder);
    struct label_name name = {placement.label, cJSON_GetStringValue(object->name), "objects",
                              index};
    if ((!parent || object->label != UNSET) && !stage_name_label(work, builder->stage, name))
        return false;

    if (object->shape != UNSET && !add_shape(builder, object, placement))
        return false;
    if ((object->asset || object->file) && !add_model(builder, object, placement))
        return false;
    for (size_t i = 0; i < object->children.count; i++)
        if (!add_object(builder, (const struct object *)object->children.items + i, &placement,
                        index))
            return false;
    return true;
}

bool stage_from_objects(struct work *work, const struct document *document,
                        const struct scene_document *scene, const char *asset_dir,
                        bool without_color, struct stage *stage) {
    stage_begin(stage, integer_or(scene->options.up_axis, AXIS_Z));
    struct builder builder = {
        work,      document,
        asset_dir, without_color,
        stage,     .unknown_assets = arena_hold_json(&work->arena, cJSON_CreateArray())};
    const struct object *objects = scene->objects.items;
    take_given_labels(&builder, scene->objects);
    for (size_t i = 0; i < scene->objects.count && !failed(&work->error); i++)
        add_object(&builder, &objects[i], NULL, i);
    error_locate(&work->error, document->json.root);
    stage->is_one_model = scene->objects.count == 1 && (objects->asset || objects->file) &&
                          objects->children.count == 0;
    if (failed(&work->error))
        return false;
    return !builder.unknown_assets->child || fail_unknown_assets(work, builder.unknown_assets);
}

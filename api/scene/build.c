#include "api/scene/build.h"

#include "api/images/decode.h"
#include "api/scene/shapes.h"

bool stage_from_model(struct work *work, const struct model *model, const struct options *options,
                      struct stage *stage) {
    stage_begin(stage, integer_or(options->up_axis, model->up_axis));
    stage->is_one_model = true;
    return stage_add_model(work, stage,
                           &(struct placement){.model = model,
                                               .to_world = AFFINE_IDENTITY,
                                               .label = UNSET,
                                               .moment = options->moment});
}

bool stage_finish(struct work *work, struct sources *sources, const struct options *options,
                  struct stage *stage) {
    sources->up_axis = stage->up_axis;
    stage->environment = sources->choices.without_color
                             ? NULL
                             : find_environment(work, sources, &options->environment);
    return check_assets_known(work, sources) && (!options->ground || stage_add_ground(work, stage));
}

struct builder {
    struct work *work;
    struct sources *sources;
    struct moment moment;
    struct stage *stage;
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
    struct blob file;
    struct key key;
    if (reference && find_image(work, builder->sources, reference, &file, &key)) {
        *texture = arena_hold(&work->arena, texture_load(work, file, key, reference, &work->error),
                              resource_release);
        json_blame_file(builder->sources->json, reference, &work->error);
    }
    return !failed(&work->error);
}

static const struct model *model_of_file(struct builder *builder, const cJSON *reference) {
    struct work *work = builder->work;
    struct upload *upload = builder->sources->upload;
    struct upload_file *file = upload_find(work, upload, &upload->main, reference);
    if (!file)
        return NULL;
    const struct model *model = find_cached_model(work, builder->sources, file);
    struct document document;
    if (!model && document_open(work, upload, file, &document))
        model = load_model(work, builder->sources, file, &document);
    if (!model)
        error_name_file(&work->error, file->name);
    return model;
}

static bool add_model(struct builder *builder, const struct object *object,
                      struct placement placement) {
    struct work *work = builder->work;
    placement.model = object->file ? model_of_file(builder, object->file)
                                   : find_asset(work, builder->sources, object->asset);
    if (!placement.model)
        return !failed(&work->error);
    if (placement.model->image.stored)
        return fail_at(&work->error, BAD_VALUE, object->asset,
                       "this asset is a picture, not a model");
    bool is_animated = placement.model->animation_count > 0;
    placement.moment =
        (struct moment){number_or(object->moment.time, builder->moment.time),
                        object->moment.animation || !is_animated ? object->moment.animation
                                                                 : builder->moment.animation};
    int up_axis = integer_or(object->up_axis, placement.model->up_axis);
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

bool stage_from_objects(struct work *work, struct sources *sources,
                        const struct scene_document *scene, struct stage *stage) {
    stage_begin(stage, integer_or(scene->options.up_axis, AXIS_Z));
    struct builder builder = {work, sources, scene->options.moment, .stage = stage};
    const struct object *objects = scene->objects.items;
    take_given_labels(&builder, scene->objects);
    for (size_t i = 0; i < scene->objects.count && !failed(&work->error); i++)
        add_object(&builder, &objects[i], NULL, i);
    error_locate(&work->error, sources->json->root);
    stage->is_one_model = scene->objects.count == 1 && (objects->asset || objects->file) &&
                          objects->children.count == 0;
    return !failed(&work->error);
}

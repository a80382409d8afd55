// Drake's glTF has two parts. VTK exports primitive shapes and OBJ meshes, and leaves out much of
// what RenderEngineVtk does with them. glTF assets are then merged in as they are.

#include "api/drake/drake.h"

#include "renderer/base/common.h"

enum { WHITE = 0xffffff };

struct array {
    cJSON **items;
    size_t count;
};

// cJSON's own indexing walks the list each time.
static struct array array_of(struct work *work, const cJSON *root, const char *name) {
    const cJSON *list = json_member(root, name);
    struct array array = {ARENA_NEW(&work->arena, cJSON *, (size_t)cJSON_GetArraySize(list)), 0};
    for (cJSON *item = list && array.items ? list->child : NULL; item; item = item->next)
        array.items[array.count++] = item;
    return array;
}

static cJSON *item_at(struct array array, const cJSON *index) {
    double place = cJSON_GetNumberValue(index);
    return place >= 0 && place < (double)array.count ? array.items[(size_t)place] : NULL;
}

static bool is_exported_root(const char *name) {
    return text_equals(name, "Renderer Node");
}

// The exported meshes come first.
static int count_exported_meshes(struct work *work, const cJSON *root) {
    const char *generator =
        cJSON_GetStringValue(json_member(json_member(root, "asset"), "generator"));
    if (!text_equals(generator, "Drake glTF merger"))
        return INT_MAX;
    struct array nodes = array_of(work, root, "nodes");
    int count = 0;
    for (size_t i = 0; i < nodes.count; i++) {
        if (!is_exported_root(cJSON_GetStringValue(json_member(nodes.items[i], "name"))))
            continue;
        const cJSON *children = json_member(nodes.items[i], "children");
        for (const cJSON *child = children ? children->child : NULL; child && check_deadline(work);
             child = child->next)
            count += json_member(item_at(nodes, child), "mesh") != NULL;
        break;
    }
    return count;
}

// Since Drake 1.52, a texture that reuses an image names the first *texture* with that image. A
// first use is known by its image's view, which comes straight after the view of its mesh's
// indices.
static void repair_shared_textures(struct work *work, const cJSON *root, int exported_meshes) {
    struct array textures = array_of(work, root, "textures");
    if (textures.count < 2)
        return;
    struct array meshes = array_of(work, root, "meshes"),
                 accessors = array_of(work, root, "accessors");
    struct array materials = array_of(work, root, "materials"),
                 images = array_of(work, root, "images");
    bool *is_first_use = ARENA_NEW(&work->arena, bool, textures.count);
    for (size_t i = 0;
         is_first_use && i < MIN(meshes.count, (size_t)exported_meshes) && check_deadline(work);
         i++) {
        const cJSON *primitive = cJSON_GetArrayItem(json_member(meshes.items[i], "primitives"), 0);
        const cJSON *pbr = json_member(item_at(materials, json_member(primitive, "material")),
                                       "pbrMetallicRoughness");
        const cJSON *index = json_member(json_member(pbr, "baseColorTexture"), "index");
        cJSON *source = json_member(item_at(textures, index), "source");
        if (!cJSON_IsNumber(source))
            continue;
        const cJSON *indices = item_at(accessors, json_member(primitive, "indices"));
        const cJSON *first = item_at(textures, source);
        if (cJSON_GetNumberValue(json_member(item_at(images, source), "bufferView")) ==
            cJSON_GetNumberValue(json_member(indices, "bufferView")) + 1)
            is_first_use[index->valueint] = true;
        else if (first && is_first_use[source->valueint])
            cJSON_SetNumberHelper(source, json_member(first, "source")->valuedouble);
    }
}

static bool is_sparse(struct array accessors, const cJSON *index) {
    return json_member(item_at(accessors, index), "sparse");
}

// The merger shifts every index of a view but those under "sparse", which then name the data of
// another mesh. Unused ones are harmless: morph targets, which Drake removes, leave them behind.
static bool refuse_sparse_accessors(struct work *work, const cJSON *root, int exported_meshes) {
    struct array meshes = array_of(work, root, "meshes"),
                 accessors = array_of(work, root, "accessors");
    for (size_t i = (size_t)exported_meshes; i < meshes.count && check_deadline(work); i++) {
        struct array primitives = array_of(work, meshes.items[i], "primitives");
        for (size_t p = 0; p < primitives.count && check_deadline(work); p++) {
            struct array attributes = array_of(work, primitives.items[p], "attributes");
            bool found = is_sparse(accessors, json_member(primitives.items[p], "indices"));
            for (size_t a = 0; a < attributes.count && check_deadline(work); a++)
                found |= is_sparse(accessors, attributes.items[a]);
            if (found)
                return fail(&work->error, UNSUPPORTED,
                            "a glTF mesh has a sparse accessor, which Drake's client breaks when "
                            "it merges the file; export the file without sparse accessors");
        }
    }
    return true;
}

// RenderEngineVtk draws depth and labels with everything opaque, so no texture is needed.
static void drop_alpha_modes(const cJSON *root) {
    const cJSON *materials = json_member(root, "materials");
    for (cJSON *material = materials ? materials->child : NULL; material; material = material->next)
        if (cJSON_IsObject(material))
            cJSON_DeleteItemFromObjectCaseSensitive(material, "alphaMode");
}

static void restore_material(const struct model_part *part, bool is_exported, int image_type) {
    struct material *material = part->material;
    if (is_exported || image_type != IMAGE_COLOR)
        material->double_sided = true;
    if (!material->maps[MAP_METALLIC_ROUGHNESS].texture)
        material->maps[MAP_OCCLUSION].texture = NULL;
    if (!material->maps[MAP_EMISSION].texture)
        memset(material->emission, 0, sizeof material->emission);
    if (image_type != IMAGE_COLOR)
        return;
    if (is_exported || part->has_default_material) {
        material->metallic = 0;
        material->roughness = 0.5F;
    }
    // VTK blends by the colour's alpha even where a glTF asset says OPAQUE.
    const struct texture *texture = material->maps[MAP_COLOR].texture;
    if (material->alpha_mode == ALPHA_OPAQUE &&
        (material->color[3] < 1 || (is_exported && texture && texture->has_alpha)))
        material->alpha_mode = ALPHA_BLEND;
}

// A label image is made from labels that hold their colour's three bytes.
static int label_of(const struct model_part *part) {
    if (part->has_default_material)
        return WHITE;
    int label = 0;
    for (int channel = 0; channel < 3; channel++)
        label |= (int)lroundf(255 * part->material->color[channel]) << 8 * channel;
    return label;
}

static bool place_nodes(struct work *work, const struct model *model, int exported_meshes,
                        int image_type, struct drake_scene *scene) {
    struct placed {
        struct affine to_world;
        bool is_exported;
    } *placed = ARENA_NEW(&work->arena, struct placed, model->node_count);
    for (size_t i = 0; placed && i < model->node_count; i++) {
        const struct model_node *node = &model->nodes[i];
        // Only the first root can be Drake's: an asset that VTK wrote has a root of the same name.
        struct placed root = {AFFINE_IDENTITY, exported_meshes == INT_MAX ||
                                                   (i == 0 && is_exported_root(node->name))};
        placed[i] = node->parent == NO_NODE ? root : placed[node->parent];
        placed[i].to_world = affine_multiply(&placed[i].to_world, &node->to_parent);
        // An asset may bring cameras of its own, even under this name.
        if (placed[i].is_exported && node->part_count == 0 &&
            text_equals(node->name, "Camera Node")) {
            scene->camera = placed[i].to_world;
            scene->has_camera = true;
        }
        scene->has_merged_assets |= !placed[i].is_exported;
        for (const struct model_part *part = node->parts; part < node->parts + node->part_count;
             part++) {
            restore_material(part, placed[i].is_exported, image_type);
            struct item item = {part->mesh, part->material, placed[i].to_world, label_of(part),
                                false};
            if (!stage_add_item(work, &scene->stage, item))
                return false;
        }
    }
    return placed;
}

bool drake_read_scene(struct work *work, struct document *document, int image_type, int up_axis,
                      struct drake_scene *scene) {
    const cJSON *root = document->json.root;
    int exported_meshes = count_exported_meshes(work, root);
    if (!refuse_sparse_accessors(work, root, exported_meshes))
        return false;
    repair_shared_textures(work, root, exported_meshes);
    if (image_type != IMAGE_COLOR)
        drop_alpha_modes(root);
    // Poses change with every frame, so this model is not cached. Its meshes and textures are.
    struct gltf_choices choices = {.without_color = image_type != IMAGE_COLOR,
                                   .smooth_meshes = exported_meshes};
    struct model *model =
        arena_hold(&work->arena, gltf_load(work, document, choices), resource_release);
    stage_begin(&scene->stage, up_axis);
    return model && place_nodes(work, model, exported_meshes, image_type, scene);
}

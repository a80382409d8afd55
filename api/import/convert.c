// Assimp's scene as glTF. This runs in the child, which frees nothing.

#include "api/import/assimp.h"
#include "api/import/glb_writer.h"
#include "renderer/base/common.h"
#include "renderer/scene/scene.h"

#include <stdlib.h>

struct converter {
    const struct assimp *assimp;
    const struct aiScene *scene;
    bool is_stl;
    struct vec3 origin;
    struct glb_writer glb;
    int texture_count, node_count;
};

static bool get_floats(const struct converter *c, const struct aiMaterial *material,
                       const char *key, unsigned type, unsigned index, float *out, unsigned count) {
    return c->assimp->aiGetMaterialFloatArray(material, key, type, index, out, &count) ==
           aiReturn_SUCCESS;
}

static bool get_texture(const struct converter *c, const struct aiMaterial *material,
                        enum aiTextureType type, struct aiString *path) {
    return c->assimp->aiGetMaterialString(material, _AI_MATKEY_TEXTURE_BASE, type, 0, path) ==
               aiReturn_SUCCESS &&
           path->length > 0;
}

static const struct aiTexture *embedded_texture(const struct aiScene *scene, const char *path) {
    for (unsigned i = 0; i < scene->mNumTextures; i++)
        if (*path == '*' ? strtoul(path + 1, NULL, 10) == i
                         : text_equals(scene->mTextures[i]->mFilename.data, path))
            return scene->mTextures[i]->mHeight == 0 ? scene->mTextures[i] : NULL;
    return NULL;
}

static bool add_map(struct converter *c, const struct aiMaterial *material, enum aiTextureType type,
                    cJSON *owner, const char *key) {
    struct aiString path;
    if (!get_texture(c, material, type, &path))
        return false;
    cJSON *image = cJSON_CreateObject(), *texture = cJSON_CreateObject();
    const struct aiTexture *embedded = embedded_texture(c->scene, path.data);
    if (embedded)
        json_put_number(&image, "bufferView",
                        glb_add_view(&c->glb, embedded->pcData, embedded->mWidth));
    else
        json_put_text(&image, "uri", path.data);
    json_put_number(&texture, "source", c->texture_count);
    glb_add(&c->glb, "images", image);
    glb_add(&c->glb, "textures", texture);
    cJSON_AddNumberToObject(cJSON_AddObjectToObject(owner, key), "index", c->texture_count++);
    return true;
}

static void make_linear(float *rgb) {
    for (int i = 0; i < 3; i++)
        rgb[i] = (float)srgb_to_linear(MIN(MAX(rgb[i], 0), 1));
}

// These formats write display colours and Phong exponents.
static void add_material(struct converter *c, const struct aiMesh *mesh) {
    const struct aiMaterial *material = c->scene->mMaterials[mesh->mMaterialIndex];
    cJSON *json = cJSON_CreateObject(),
          *pbr = cJSON_AddObjectToObject(json, "pbrMetallicRoughness");
    float color[] = {0.72F, 0.74F, 0.77F, 1}, emission[3] = {0}, opacity = 1, shininess = 0,
          roughness = 0, metallic = 0;
    struct aiString name = {0}, cutout;
    c->assimp->aiGetMaterialString(material, AI_MATKEY_NAME, &name);
    if (name.length > 0 && !text_equals(name.data, AI_DEFAULT_MATERIAL_NAME))
        get_floats(c, material, AI_MATKEY_COLOR_DIFFUSE, color, 3);
    // Beside a texture or vertex colours, exporters leave any colour here, even black.
    if (add_map(c, material, aiTextureType_DIFFUSE, pbr, "baseColorTexture") || mesh->mColors[0])
        color[0] = color[1] = color[2] = 1;
    add_map(c, material, aiTextureType_NORMALS, json, "normalTexture");
    get_floats(c, material, AI_MATKEY_COLOR_EMISSIVE, emission, 3);
    if (add_map(c, material, aiTextureType_EMISSIVE, json, "emissiveTexture"))
        emission[0] = emission[1] = emission[2] = 1;
    get_floats(c, material, AI_MATKEY_OPACITY, &opacity, 1);
    get_floats(c, material, AI_MATKEY_SHININESS, &shininess, 1);
    get_floats(c, material, AI_MATKEY_ROUGHNESS_FACTOR, &roughness, 1);
    get_floats(c, material, AI_MATKEY_METALLIC_FACTOR, &metallic, 1);
    // Exporters disagree on whether 1 means opaque or clear, and nobody models the invisible.
    color[3] = opacity > 0 && opacity < 1 ? opacity : 1;
    if (roughness <= 0)
        roughness = shininess > 1 ? MAX(powf(2 / (shininess + 2), 0.25F), 0.3F) : 0.5F;
    make_linear(color);
    make_linear(emission);
    json_add(pbr, "baseColorFactor", cJSON_CreateFloatArray(color, 4));
    cJSON_AddNumberToObject(pbr, "metallicFactor", metallic);
    cJSON_AddNumberToObject(pbr, "roughnessFactor", roughness);
    json_add(json, "emissiveFactor", cJSON_CreateFloatArray(emission, 3));
    cJSON_AddTrueToObject(json, "doubleSided");
    if (color[3] < 1 || get_texture(c, material, aiTextureType_OPACITY, &cutout))
        cJSON_AddStringToObject(json, "alphaMode", "BLEND");
    glb_add(&c->glb, "materials", json);
}

static void add_attribute(struct converter *c, cJSON *attributes, const char *name,
                          const void *data, size_t count, int floats) {
    cJSON_AddNumberToObject(attributes, name, glb_add_accessor(&c->glb, data, count, floats));
}

static bool has_usable_normals(const struct aiMesh *mesh) {
    for (size_t v = 0; mesh->mNormals && v < mesh->mNumVertices; v++)
        if (isnormal((float)vec3_length(vec3_of_floats(&mesh->mNormals[v].x))) == 0)
            return false;
    return mesh->mNormals;
}

static void add_attributes(struct converter *c, const struct aiMesh *mesh, cJSON *attributes) {
    size_t count = mesh->mNumVertices;
    add_attribute(c, attributes, "POSITION", mesh->mVertices, count, 3);
    // STL has only the normals of faces, and our loader makes better ones.
    if (!c->is_stl && has_usable_normals(mesh))
        add_attribute(c, attributes, "NORMAL", mesh->mNormals, count, 3);
    if (mesh->mTextureCoords[0]) {
        float *uvs = &mesh->mTextureCoords[0]->x;
        for (size_t v = 0; v < count; v++)
            memmove(uvs + 2 * v, uvs + 3 * v, 2 * sizeof *uvs);
        add_attribute(c, attributes, "TEXCOORD_0", uvs, count, 2);
    }
    for (size_t v = 0; mesh->mColors[0] && v < count; v++)
        make_linear(&mesh->mColors[0][v].r);
    if (mesh->mColors[0])
        add_attribute(c, attributes, "COLOR_0", mesh->mColors[0], count, 4);
}

// Each mesh has a material of its own, with the same index.
static void add_mesh(struct converter *c, const struct aiMesh *mesh, int index) {
    static const int modes[] = {[POINTS] = 0, [LINES] = 1, [TRIANGLES] = 4};
    cJSON *primitive = cJSON_CreateObject();
    add_attributes(c, mesh, cJSON_AddObjectToObject(primitive, "attributes"));
    size_t corners = mesh->mNumFaces > 0 ? MIN(mesh->mFaces->mNumIndices, TRIANGLES) : POINTS,
           count = 0;
    uint32_t *indices = calloc((size_t)mesh->mNumFaces + 1, corners * sizeof *indices);
    if (!indices)
        abort();
    for (size_t f = 0; f < mesh->mNumFaces; f++)
        for (size_t i = 0; mesh->mFaces[f].mNumIndices == corners && i < corners; i++)
            indices[count++] = mesh->mFaces[f].mIndices[i];
    if (count > 0)
        json_put_number(&primitive, "indices",
                        glb_add_accessor(&c->glb, indices, count, GLB_INDEX));
    free(indices);
    json_put_number(&primitive, "mode", modes[corners]);
    json_put_number(&primitive, "material", index);
    add_material(c, mesh);
    cJSON *json = cJSON_CreateObject(), *primitives = cJSON_CreateArray();
    json_put(&primitives, NULL, primitive);
    json_put(&json, "primitives", primitives);
    glb_add(&c->glb, "meshes", json);
}

static int add_node_json(struct converter *c, cJSON *json) {
    glb_add(&c->glb, "nodes", json);
    return c->node_count++;
}

// A glTF node has one mesh, so further ones go to children. So do moved ones, which a pose
// given to the node must not move back.
static int add_node(struct converter *c, const struct aiNode *node) {
    cJSON *json = cJSON_CreateObject();
    unsigned own_meshes = vec3_length(c->origin) == 0;
    cJSON *children = node->mNumMeshes > own_meshes || node->mNumChildren > 0
                          ? cJSON_AddArrayToObject(json, "children")
                          : NULL;
    if (node->mName.length > 0 && *node->mName.data != '<' &&
        !strstr(node->mName.data, "the file.") && !text_equals(node->mName.data, "defaultobject"))
        json_put_text(&json, "name", node->mName.data);
    float columns[16], rows[16];
    memcpy(rows, &node->mTransformation, sizeof rows);
    for (int i = 0; i < 16; i++)
        columns[i] = rows[i % 4 * 4 + i / 4];
    json_put(&json, "matrix", cJSON_CreateFloatArray(columns, 16));
    for (unsigned i = 0; i < node->mNumMeshes; i++) {
        cJSON *holder = i < own_meshes ? json : cJSON_CreateObject();
        cJSON_AddNumberToObject(holder, "mesh", node->mMeshes[i]);
        if (own_meshes == 0)
            json_add(holder, "translation",
                     cJSON_CreateDoubleArray((double[]){c->origin.x, c->origin.y, c->origin.z}, 3));
        if (holder != json)
            json_add(children, NULL, cJSON_CreateNumber(add_node_json(c, holder)));
    }
    for (unsigned i = 0; i < node->mNumChildren; i++)
        json_add(children, NULL, cJSON_CreateNumber(add_node(c, node->mChildren[i])));
    return add_node_json(c, json);
}

struct bytes assimp_to_glb(const struct assimp *assimp, const struct aiScene *scene,
                           const char *extension, struct vec3 origin) {
    struct converter c = {assimp, scene, .is_stl = text_equals(extension, "stl"), .origin = origin};
    glb_begin(&c.glb);
    for (unsigned i = 0; i < scene->mNumMeshes; i++)
        add_mesh(&c, scene->mMeshes[i], (int)i);
    cJSON *only_scene = cJSON_CreateObject(), *roots = cJSON_AddArrayToObject(only_scene, "nodes");
    if (scene->mRootNode)
        json_add(roots, NULL, cJSON_CreateNumber(add_node(&c, scene->mRootNode)));
    glb_add(&c.glb, "scenes", only_scene);
    json_set(c.glb.root, "scene", cJSON_CreateNumber(0));
    return glb_finish(&c.glb);
}

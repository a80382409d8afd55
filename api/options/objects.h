// Scene JSON, as users give it. api/scene/build.h makes a scene of it.
#pragma once

#include "api/options/options.h"
#include "api/options/thresholds.h"

enum {
    OBJECT_PLANE,
    OBJECT_BOX,
    OBJECT_SPHERE,
    OBJECT_ELLIPSOID,
    OBJECT_CYLINDER,
    OBJECT_CAPSULE,
    OBJECT_CONE,
    OBJECT_MESH,
};

enum { NODE_FRAME_PARENT, NODE_FRAME_WORLD };
enum { MOST_LABEL = 65535 };

struct material_options {
    double color[4], emissive[4], metallic, roughness;
    int unlit, double_sided;
    const cJSON *texture;
};

struct node_options {
    const cJSON *source;
    struct pose pose;
    int frame, label;
};

struct object {
    const cJSON *source, *name;
    int label;
    struct pose pose;
    struct material_options material;
    struct list children;

    int shape;
    double size[3], radius, radii[3], length;
    const cJSON *positions, *indices, *normals, *uvs;

    const cJSON *asset, *file;
    int up_axis;
    struct moment moment;
    struct list nodes;
};

struct scene_document {
    struct options options;
    struct list objects;
    struct thresholds compare; // only `overcast check` reads it, over its defaults
};

extern const struct schema scene_schema, object_schema;

#include "api/options/objects.h"

enum { GEOMETRY = 1 };

#define LABELS FROM(0, MOST_LABEL)

#define OWNER struct material_options
static const struct field material_fields[] = {
    {KEY(color, COLOR), .otherwise = "cccccc; white with a texture",
     .help = "An alpha below 1 makes the surface translucent"},
    {KEY(metallic, NUMBER), FROM(0, 1), .otherwise = "0", .help = "As in glTF"},
    {KEY(roughness, NUMBER), FROM(0, 1), .otherwise = "0.5", .help = "As in glTF"},
    {KEY(emissive, COLOR), .otherwise = "black", .help = "Light that the surface gives off"},
    {KEY(unlit, BOOLEAN), .otherwise = "false",
     .help = "Shows the colour exactly, whatever the light"},
    {KEY(double_sided, BOOLEAN), .otherwise = "true",
     .help = "Whether the back of a face is drawn"},
    {KEY(texture, TEXT),
     .help = "A picture that multiplies the colour: a side file, an asset id or a data: URI"},
};
static const struct schema material_schema = SCHEMA("Material", material_fields);
#undef OWNER

#define OWNER struct node_options
static const struct field node_fields[] = {
    {KEY(pose, MEMBERS), .schema = &pose_schema},
    {KEY(frame, CHOICE), CHOICES("parent", "world"), DEFAULT(NODE_FRAME_PARENT),
     .help = "What the pose is relative to"},
    {KEY(label, INTEGER), LABELS, .otherwise = "its parent's",
     .help = "Its number in the label buffer"},
};
static const struct schema node_schema = SCHEMA("Node", node_fields);
#undef OWNER

#define OWNER struct object
static const struct field object_fields[] = {
    {KEY(name, TEXT), .help = "What the reply's labels call it"},
    {KEY(label, INTEGER), LABELS, .otherwise = "the next free number; for a child, its parent's",
     .help = "Its number in the label buffer"},
    {KEY(pose, MEMBERS), .schema = &pose_schema},
    {KEY(material, OBJECT), .schema = &material_schema,
     .help = "On a model, the keys given replace those of all its materials"},
    {KEY(children, LIST), .schema = &object_schema,
     .help = "Objects whose poses are relative to this one"},
    {KEY(shape, CHOICE), WAY(GEOMETRY, 1),
     CHOICES("plane", "box", "sphere", "ellipsoid", "cylinder", "capsule", "cone", "mesh"),
     .help = "Centred on the origin. A plane faces +Z, and round shapes run along Z"},
    {KEY(size, NUMBERS), COUNT(1, 3), SOME_METRES, .otherwise = "1",
     .help = "Full extents: two for a plane, three for a box, or one for all"},
    {KEY(radius, NUMBER), SOME_METRES, .otherwise = "0.5",
     .help = "Of a sphere, cylinder, capsule or cone"},
    {KEY(radii, NUMBERS), COUNT(3, 3), SOME_METRES, .otherwise = "0.5", .help = "Of an ellipsoid"},
    {KEY(length, NUMBER), FROM(0, MOST_METRES), .otherwise = "1",
     .help = "Of a cylinder or cone, or of a capsule without its caps"},
    {KEY(positions, ARRAY), ANY_METRES, .help = "Of a mesh: x, y, z for each vertex"},
    {KEY(indices, ARRAY), FROM(0, INT_MAX), .otherwise = "the vertices in order",
     .help = "Of a mesh: three for each triangle, anticlockwise from its front"},
    {KEY(normals, ARRAY), ANY_METRES, .otherwise = "flat faces",
     .help = "Of a mesh: x, y, z for each vertex"},
    {KEY(uvs, ARRAY), ANY_METRES,
     .help = "Of a mesh: u, v for each vertex, from the texture's top left"},
    {KEY(asset, TEXT), WAY(GEOMETRY, 2), .help = "The id of a model, from POST /v1/assets"},
    {KEY(file, TEXT), WAY(GEOMETRY, 4), .help = "A model among the side files"},
    {KEY(up_axis, CHOICE), CHOICES("y", "z"), .otherwise = "y for glTF, what a DAE says, else z",
     .help = "Of a model, which is turned to the scene's up axis before its pose applies"},
    {KEY(moment, MEMBERS), .schema = &moment_schema},
    {KEY(nodes, MAP), .schema = &node_schema,
     .help = "Poses and labels for a model's nodes, by name"},
};
const struct schema object_schema = SCHEMA("Object", object_fields);
#undef OWNER

#define OWNER struct scene_document
static const struct field scene_fields[] = {
    {KEY(objects, LIST), .schema = &object_schema, .help = "What the scene holds"},
    {KEY(compare, OBJECT), .schema = &thresholds_schema,
     .help = "Thresholds for overcast check. A render ignores them"},
    {KEY(options, MEMBERS), .schema = &options_schema},
};
const struct schema scene_schema = SCHEMA("Scene", scene_fields);

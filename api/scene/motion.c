#include "api/scene/motion.h"

#include "renderer/base/common.h"

// The last key at or before the time, or the first.
static size_t key_before(const struct channel *channel, double time) {
    size_t first = 0;
    for (size_t end = channel->key_count; end - first > 1;) {
        size_t middle = first + (end - first) / 2;
        *(channel->times[middle] <= time ? &first : &end) = middle;
    }
    return first;
}

// The weights of two rotations along the shorter arc between them.
static void spherical_weights(const float *a, const float *b, double t, double weights[2]) {
    double cosine = 0;
    for (int i = 0; i < 4; i++)
        cosine += (double)a[i] * b[i];
    double angle = acos(MIN(fabs(cosine), 1));
    weights[0] = angle > 1e-4 ? sin((1 - t) * angle) / sin(angle) : 1 - t;
    weights[1] = copysign(angle > 1e-4 ? sin(t * angle) / sin(angle) : t, cosine);
}

void channel_apply(const struct channel *channel, double time, struct node_state *state) {
    double *const targets[] = {state->translation, state->rotation, state->scale, state->weights};
    size_t key = key_before(channel, time), next = MIN(key + 1, channel->key_count - 1),
           width = channel->width;
    double span = channel->times[next] - channel->times[key];
    double t = span > 0 && channel->interpolation != KEYS_STEP
                   ? MAX(time - channel->times[key], 0) / span
                   : 0;

    // A cubic key is its incoming tangent, its value and its outgoing tangent.
    bool is_cubic = channel->interpolation == KEYS_CUBIC;
    const float *a = channel->values + (is_cubic ? 3 * key + 1 : key) * width;
    const float *b = channel->values + (is_cubic ? 3 * next + 1 : next) * width;
    double eased = is_cubic ? t * t * (3 - 2 * t) : t, weights[] = {1 - eased, eased};
    if (channel->path == PATH_ROTATION && !is_cubic)
        spherical_weights(a, b, t, weights);
    for (size_t i = 0; i < width; i++) {
        double slopes =
            is_cubic ? span * t * (1 - t) * ((1 - t) * a[i + width] - t * (b - width)[i]) : 0;
        targets[channel->path][i] = weights[0] * a[i] + weights[1] * b[i] + slopes;
    }
}

struct affine node_state_transform(const struct node_state *state) {
    const double *t = state->translation, *q = state->rotation, *s = state->scale;
    bool is_rotation = q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3] > 1e-12;
    return affine_from_parts((struct vec3){t[0], t[1], t[2]},
                             is_rotation ? q : (double[]){0, 0, 0, 1},
                             (struct vec3){s[0], s[1], s[2]});
}

static const enum attribute morphed[MORPHED_ATTRIBUTES] = {ATTRIBUTE_POSITION, ATTRIBUTE_NORMAL,
                                                           ATTRIBUTE_TANGENT};

static void morph(struct mesh *mesh, float *const *target, float weight) {
    for (int i = 0; i < MORPHED_ATTRIBUTES; i++) {
        float *values = mesh->attributes[morphed[i]];
        size_t floats = (size_t)attribute_floats[morphed[i]];
        for (size_t v = 0; values && target[i] && v < mesh->vertex_count; v++)
            for (size_t axis = 0; axis < 3; axis++)
                values[floats * v + axis] += weight * target[i][3 * v + axis];
    }
}

static struct affine blend_joints(const struct deformer *deformer, const struct affine *joints,
                                  size_t vertex) {
    struct affine sum = {{{0}}};
    double total = 0;
    for (int set = 0; set < MOST_JOINT_SETS && deformer->joints[set]; set++) {
        for (size_t i = 4 * vertex; i < 4 * vertex + 4; i++) {
            double weight = deformer->weights[set][i];
            for (int cell = 0; weight > 0 && cell < 12; cell++)
                sum.m[cell / 4][cell % 4] +=
                    weight * joints[(size_t)deformer->joints[set][i]].m[cell / 4][cell % 4];
            total += MAX(weight, 0);
        }
    }
    for (int cell = 0; total > 0 && cell < 12; cell++)
        sum.m[cell / 4][cell % 4] /= total;
    return total > 0 ? sum : joints[0];
}

static void skin(struct mesh *mesh, const struct deformer *deformer, const struct affine *joints,
                 bool reversed) {
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        struct affine move = blend_joints(deformer, joints, v), turn = affine_for_normals(&move);
        float *position = mesh->attributes[ATTRIBUTE_POSITION] + 3 * v,
              *normal = mesh->attributes[ATTRIBUTE_NORMAL] + 3 * v;
        vec3_to_floats(affine_point(&move, vec3_of_floats(position)), position);
        vec3_to_floats(affine_direction(&turn, vec3_of_floats(normal)), normal);
        if (mesh->attributes[ATTRIBUTE_TANGENT]) {
            float *tangent = mesh->attributes[ATTRIBUTE_TANGENT] + 4 * v;
            vec3_to_floats(affine_direction(&move, vec3_of_floats(tangent)), tangent);
            tangent[3] *= reversed ? -1 : 1;
        }
    }
    for (size_t i = 0; reversed && mesh->topology == TRIANGLES && i < mesh->index_count; i += 3) {
        uint32_t first = mesh->indices[i];
        mesh->indices[i] = mesh->indices[i + 1];
        mesh->indices[i + 1] = first;
    }
}

// Extreme scales may overflow a float. The stage refuses what lies this far out.
static void keep_finite(struct mesh *mesh) {
    float *positions = mesh->attributes[ATTRIBUTE_POSITION];
    for (size_t i = 0; i < 3 * mesh->vertex_count; i++)
        positions[i] = fabsf(positions[i]) < 1e18F ? positions[i] : 1e18F;
}

struct mesh *part_deform(const struct model_part *part, const double *weights,
                         const struct affine *joints, bool reversed) {
    const struct mesh *rest = part->mesh;
    const struct deformer *deformer = part->deformer;
    struct mesh *mesh =
        mesh_allocate(rest->topology, rest->vertex_count, rest->index_count, mesh_attributes(rest));
    if (!mesh)
        return NULL;
    memcpy(mesh->data, rest->data, rest->data_bytes);
    for (size_t t = 0; t < deformer->target_count; t++)
        if (weights[t] != 0)
            morph(mesh, deformer->targets[t], (float)weights[t]);
    if (joints)
        skin(mesh, deformer, joints, reversed);
    keep_finite(mesh);
    mesh = mesh_complete(mesh, deformer->finish);
    if (!mesh)
        return NULL;
    // It is not cached, but its shadows may be.
    const size_t layout[] = {mesh->topology, mesh->vertex_count};
    mesh->resource.key = key_extend(key_of(mesh->data, mesh->data_bytes), layout, sizeof layout);
    return mesh;
}

// The only C++ here: Draco has no C interface, and Assimp 5.2, which wraps it, loses the indices of
// meshes with more than 65,535 vertices.

#include "api/import/draco.h"

#include <draco/compression/decode.h>

static bool write_attribute(draco::Mesh &mesh, const uint32_t *wanted, FILE *answer) {
    int id = mesh.GetAttributeIdByUniqueId(wanted[0]);
    if (id < 0)
        return false;
    draco::PointAttribute *attribute = mesh.attribute(id);
    attribute->set_normalized(wanted[2] != 0 && attribute->data_type() != draco::DT_FLOAT32);
    for (draco::PointIndex point(0); point < mesh.num_points(); ++point) {
        float values[4];
        if (!attribute->ConvertValue(attribute->mapped_index(point), static_cast<int8_t>(wanted[1]),
                                     values))
            return false;
        fwrite(values, sizeof *values, wanted[1], answer);
    }
    return true;
}

const char *draco_decode_all(const uint32_t *request, size_t words, FILE *answer) {
    for (const uint32_t *end = request + words; request < end;) {
        const uint32_t *attributes = request + 2, *stream = attributes + size_t{3} * request[1];
        draco::DecoderBuffer buffer;
        buffer.Init(reinterpret_cast<const char *>(stream), request[0]);
        auto decoded = draco::Decoder().DecodeMeshFromBuffer(&buffer);
        if (!decoded.ok())
            return strdup(decoded.status().error_msg());
        draco::Mesh &mesh = *decoded.value();
        const uint32_t counts[] = {mesh.num_points(), 3 * mesh.num_faces()};
        fwrite(counts, sizeof counts, 1, answer);
        for (draco::FaceIndex face(0); face < mesh.num_faces(); ++face)
            fwrite(mesh.face(face).data(), sizeof(uint32_t), 3, answer);
        for (; attributes < stream; attributes += 3)
            if (!write_attribute(mesh, attributes, answer))
                return "an attribute that the glTF names is not in the stream";
        request = stream + (request[0] + 3) / 4;
    }
    return nullptr;
}

#include "tests/support/scenes.h"

#include <png.h>
#include <stdlib.h>
#include <webp/encode.h>

SERVER_SUITE(material);

#define NO_LIGHTS "lights=%5B%5D&ao=off&tone_mapping=none"
#define UNIFORM NO_LIGHTS "&ambient.color=ffffff"
#define DARK NO_LIGHTS "&ambient.intensity=0"
#define FLAT_NORMALS FLOATS("VEC3", 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1)

static struct pixels seen(const char *query, const char *model) {
    return render(text("color.png?" FROM_ABOVE_QUERY "&%s", query), model);
}

static const char *one_texel(int red, int green, int blue, int alpha) {
    return texture_members(data_uri(encode_png(
        1, 1, (uint8_t[]){(uint8_t)red, (uint8_t)green, (uint8_t)blue, (uint8_t)alpha})));
}

Test(material, emission_is_factor_times_map_times_strength) {
    const char *material =
        "{'emissiveFactor': [1, 0.5, 0], 'emissiveTexture': {'index': 0}, "
        "'extensions': {'KHR_materials_emissive_strength': {'emissiveStrength': 40}}}";
    expect_color(seen(DARK "&exposure=0.025", square_gltf(material, one_texel(188, 188, 188, 255))),
                 32, 32, RGB(188, srgb_level(0.2514), 0), 1);
}

Test(material, an_occlusion_map_dims_ambient_light_by_its_strength) {
    static const char *const others[] = {"", ", 'metallicRoughnessTexture': {'index': 0}"};
    for (int i = 0; i < LENGTH(others); i++) {
        const char *material = text("{'occlusionTexture': {'index': 0, 'strength': 0.5}, "
                                    "'pbrMetallicRoughness': {'metallicFactor': 0 %s}}",
                                    others[i]);
        cr_expect_float_eq(centre(seen(UNIFORM, square_gltf(material, one_texel(51, 255, 0, 255)))),
                           srgb_level(0.6), 1);
    }
}

Test(material, the_metallic_roughness_map_acts_as_the_factors_do) {
    struct pixels mapped =
        seen("", square_gltf("{'pbrMetallicRoughness': {'metallicRoughnessTexture': {'index': 0}}}",
                             one_texel(0, 102, 204, 255)));
    cr_expect_eq(
        share_within(
            mapped,
            seen("",
                 square_gltf(
                     "{'pbrMetallicRoughness': {'roughnessFactor': 0.4, 'metallicFactor': 0.8}}",
                     "")),
            1),
        1);
    cr_expect_lt(share_within(mapped, seen("", square_gltf("{}", "")), 3), 0.8);
}

Test(material, specular_glossiness_matches_the_same_metal_and_plastic) {
    static const char *const pairs[][2] = {
        {"'diffuseFactor': [0.8, 0.2, 0.1, 1], 'specularFactor': [0.04, 0.04, 0.04]",
         "'baseColorFactor': [0.8, 0.2, 0.1, 1], 'metallicFactor': 0"},
        {"'diffuseFactor': [0, 0, 0, 1], 'specularFactor': [0.9, 0.6, 0.2]",
         "'baseColorFactor': [0.9, 0.6, 0.2, 1]"}};
    for (int i = 0; i < LENGTH(pairs); i++) {
        const char *glossy = text("{'extensions': {'KHR_materials_pbrSpecularGlossiness': {%s, "
                                  "'glossinessFactor': 0.6}}}",
                                  pairs[i][0]);
        const char *plain =
            text("{'pbrMetallicRoughness': {%s, 'roughnessFactor': 0.4}}", pairs[i][1]);
        cr_expect_eq(
            share_within(seen("", square_gltf(glossy, "")), seen("", square_gltf(plain, "")), 1), 1,
            "%s", pairs[i][0]);
    }
}

Test(material, a_normal_map_leans_right_and_up_whether_tangents_are_given_made_or_mirrored) {
    // It leans by (0.6, 0.5), and Drake's look shows the cosine to the light.
    const char *flat =
        square_gltf("{'normalTexture': {'index': 0}}", one_texel(204, 191, 207, 255));
    const char *given =
        replace(WITH_ACCESSORS(flat, FLAT_NORMALS,
                               FLOATS("VEC4", 1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1)),
                "'POSITION': 0", "'POSITION': 0, 'NORMAL': 3, 'TANGENT': 4");
    const char *mirrored_uvs = replace(WITH_ACCESSORS(flat, FLOATS("VEC2", 1, 0, 0, 0, 1, 1, 0, 1)),
                                       "'TEXCOORD_0': 1", "'TEXCOORD_0': 3");
    const char *models[] = {flat, given, mirrored_uvs,
                            replace(given, "'mesh': 0", "'mesh': 0, 'scale': [-1, 1, 1]")};
    for (int i = 0; i < LENGTH(models); i++) {
        const char *light = "shading=drake&ao=off&lights=%5B%7B%22direction%22:%5B";
        cr_expect_float_eq(
            centre(seen(text("%s%d,0,0%%5D%%7D%%5D", light, i < 2 ? -1 : 1), models[i])), 153, 2,
            "model %d", i);
        cr_expect_float_eq(centre(seen(text("%s0,-1,0%%5D%%7D%%5D", light), models[i])), 127, 2,
                           "model %d", i);
        expect_color(render("normal.npy?" FROM_ABOVE_QUERY, models[i]), 32, 32, RGB(0, 0, 1), 1e-4);
    }
}

Test(material, a_texture_follows_its_uv_set_transform_and_wrapping) {
    const char *model = square_gltf(TEXTURED, texture_members(data_uri(quadrants_png())));
    const char *second = replace(WITH_ACCESSORS(model, FLOATS("VEC2", 1, 1, 0, 1, 1, 0, 0, 0)),
                                 "'TEXCOORD_0': 1", "'TEXCOORD_0': 3, 'TEXCOORD_1': 1");
    expect_color(seen("", second), 24, 24, RGB(255, 255, 255), 0);
    expect_quadrants(seen("", replace(second, "'index': 0", "'index': 0, 'texCoord': 1")));
    // A quarter turn takes the top left corner to (0, 1), and the top right to (0, 0).
    struct pixels turned = seen("", replace(model, "'index': 0",
                                            "'index': 0, 'extensions': {'KHR_texture_transform': "
                                            "{'rotation': 1.5707963, 'offset': [0, 1]}}"));
    expect_color(turned, 24, 24, RGB(0, 0, 255), 0);
    expect_color(turned, 40, 24, RGB(255, 0, 0), 0);
    const char *doubled =
        replace(model, "'index': 0",
                "'index': 0, 'extensions': {'KHR_texture_transform': {'scale': [2, 1]}}");
    static const int wraps[][3] = {{10497, 255, 0}, {33071, 0, 0}, {33648, 0, 255}};
    for (int i = 0; i < LENGTH(wraps); i++) {
        struct pixels color = seen(
            "", replace(doubled, "'magFilter'", text("'wrapS': %d, 'magFilter'", wraps[i][0])));
        cr_expect(sample(color, 36, 24, 0) == (float)wraps[i][1] &&
                      sample(color, 44, 24, 0) == (float)wraps[i][2],
                  "wrap %d", wraps[i][0]);
    }
}

Test(material, sixteen_bit_palette_and_grey_pngs_and_required_webp_open) {
    static const struct {
        int type, depth;
        uint8_t row[6];
    } kinds[] = {{PNG_COLOR_TYPE_RGB, 16, {99, 99, 99, 99, 99, 99}},
                 {PNG_COLOR_TYPE_PALETTE, 1, {0}},
                 {PNG_COLOR_TYPE_GRAY, 8, {99}},
                 {PNG_COLOR_TYPE_GRAY_ALPHA, 16, {99, 99, 255, 255}}};
    for (int i = 0; i < LENGTH(kinds); i++) {
        char *file;
        size_t size;
        FILE *stream = open_memstream(&file, &size);
        png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
        png_infop info = png_create_info_struct(png);
        png_init_io(png, stream);
        png_set_IHDR(png, info, 1, 1, kinds[i].depth, kinds[i].type, i % 2, 0, 0);
        if (kinds[i].type == PNG_COLOR_TYPE_PALETTE)
            png_set_PLTE(png, info, &(png_color){99, 99, 99}, 1);
        png_set_gAMA(png, info, 1);
        png_set_rows(png, info, &(png_bytep){(png_bytep)kinds[i].row});
        png_write_png(png, info, 0, NULL);
        png_destroy_write_struct(&png, &info);
        fclose(stream);
        expect_color(
            seen("",
                 square_gltf(TEXTURED, texture_members(data_uri((struct data){keep(file), size})))),
            32, 32, RGB(99, 99, 99), 0);
    }
    uint8_t *webp;
    size_t size = WebPEncodeLosslessRGB((uint8_t[]){255, 0, 0, 0, 255, 0, 0, 0, 255, 255, 255, 255},
                                        2, 2, 6, &webp);
    const char *members =
        replace(texture_members(data_uri((struct data){keep(webp), size})), "'source': 0",
                "'extensions': {'EXT_texture_webp': {'source': 0}}");
    const char *model = square_gltf_with(
        NULL, TEXTURED, text("%s, 'extensionsRequired': ['EXT_texture_webp']", members));
    expect_quadrants(pixels_of(
        post_data("/v1/render/color.png?" FROM_ABOVE_QUERY, glb_of(model, square_buffer()))));
}

Test(material, basisu_uses_its_fallback_and_is_listed) {
    const char *members =
        replace(texture_members(data_uri(quadrants_png())), "'source': 0",
                "'source': 0, 'extensions': {'KHR_texture_basisu': {'source': 9}}");
    const cJSON *reply = json_of(
        post("/v1/render?" FROM_ABOVE_QUERY,
             square_gltf(TEXTURED, text("%s, 'extensionsUsed': ['KHR_texture_basisu']", members))));
    expect_quadrants(image_in(reply, "images.color"));
    cr_expect_str_eq(text_at(reply, "ignored.0"), "KHR_texture_basisu");
}

Test(material, glass_lets_the_background_through_tinted) {
    const char *glass = "{'pbrMetallicRoughness': {'baseColorFactor': [1, 0.5, 0, 1], "
                        "'metallicFactor': 0, 'roughnessFactor': 0}, "
                        "'extensions': {'KHR_materials_transmission': {'transmissionFactor': 1}}}";
    expect_color(seen(DARK "&background=ffffff", square_gltf(glass, "")), 32, 32,
                 RGB(srgb_level(0.96), srgb_level(0.48), 0), 1);
    cr_expect_eq(centre(render("depth.png?" FROM_ABOVE_QUERY, square_gltf(glass, ""))), 5000);
}

Test(material, a_files_lights_shine_in_lux_and_candela_unless_blinding) {
    static const struct {
        const char *light;
        double radiance;
    } cases[] = {{"'type': 'directional', 'intensity': 1.5", 1.5 / M_PI},
                 {"'type': 'point', 'intensity': 8", 2 / M_PI},
                 {"'type': 'point', 'intensity': 8, 'range': 1.9", 0},
                 {"'type': 'spot', 'intensity': 4, 'spot': {}", 1 / M_PI},
                 {"'type': 'directional', 'intensity': 683", 1}};
    for (int i = 0; i < LENGTH(cases); i++) {
        const char *model = square_gltf(
            "{'pbrMetallicRoughness': {'metallicFactor': 0}}",
            text("'extensions': {'KHR_lights_punctual': {'lights': [{%s}]}}", cases[i].light));
        model = replace(model, "'mesh': 0}",
                        "'mesh': 0, 'children': [1]}, {'translation': [0, 0, 2], 'extensions': "
                        "{'KHR_lights_punctual': {'light': 0}}}");
        cr_expect_float_eq(centre(seen("ambient.intensity=0&tone_mapping=none", model)),
                           srgb_level(0.97 * cases[i].radiance), 1.5, "%s", cases[i].light);
    }
}

Test(material, a_shrunk_texture_is_averaged_in_linear_light) {
    static const int sizes[][2] = {{512, 512}, {510, 301}, {1024, 1}};
    for (int s = 0; s < LENGTH(sizes); s++) {
        int width = sizes[s][0], height = sizes[s][1];
        uint8_t *stripes = keep(malloc(4 * (size_t)width * (size_t)height));
        for (size_t i = 0; i < (size_t)width * (size_t)height; i++)
            memcpy(stripes + 4 * i, (uint8_t[]){i % 2 ? 255 : 0, 77, i % 2 ? 0 : 128, 255}, 4);
        const char *image = data_uri(encode_png(width, height, stripes));
        expect_color(render("color.png?ao=off&" FROM_ABOVE_QUERY,
                            square_gltf(TEXTURED, texture_members(image))),
                     30, 30, RGB(srgb_level(0.5), 77, srgb_level(0.2159 / 2)), 1);
    }
}

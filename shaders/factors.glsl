// The numbers of a material, as renderer/passes/bind.c lays them out. A plain one has three rows.

#define COLOR_FACTOR factors[0]
#define EMISSION_FACTOR factors[1].rgb
#define TRANSMISSION_FACTOR factors[1].a
#define METALLIC_FACTOR factors[2].x
#define ROUGHNESS_FACTOR factors[2].y
#define KIND factors[2].z
#define LABEL factors[2].w
#define LEAST_ALPHA factors[3].x
#define ALPHA_LIMIT factors[3].y
#define NORMAL_SCALE factors[3].z
#define OCCLUSION_STRENGTH factors[3].w
#define SPECULAR_FACTOR factors[4].rgb
#define FORCED_ALPHA factors[4].a

#define SURFACE_OF_FACTORS \
    Surface(vec3(0), vec3(0), COLOR_FACTOR.rgb, EMISSION_FACTOR, METALLIC_FACTOR, ROUGHNESS_FACTOR, 1, KIND)

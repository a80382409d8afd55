#include "api/options/settings.h"

#define LIMIT(key, member) NAMED(key, limits.member, INTEGER)

#define OWNER struct settings
static const struct field settings_fields[] = {
    {KEY(listen, TEXT), .otherwise = DEFAULT_LISTEN,
     .help = "HOST:PORT to serve on. Port 0 picks a free one"},
    {KEY(token_file, TEXT),
     .help = "A file of bearer tokens, one a line. The variable OVERCAST_TOKEN gives one too"},
    {KEY(allow_anonymous, BOOLEAN), DEFAULT(false),
     .help = "Serves with no token beyond loopback, and under any host name"},
    {KEY(cors_origin, TEXT),
     .help = "Origins whose web pages may use the server, separated by commas; * is any"},
    {KEY(log, CHOICE), CHOICES("requests", "errors"), DEFAULT(LOG_REQUESTS),
     .help = "Which requests get a line on standard error: all, or those that fail"},
    {KEY(workers, INTEGER), FROM(1, 256), .otherwise = "the number of cores, from 2 to 8",
     .help = "Requests that render at once, each with an EGL context"},
    {KEY(queue, INTEGER), FROM(0, 100000), DEFAULT(64),
     .help = "Requests that may wait for a worker"},
    {KEY(timeout, NUMBER), ABOVE(0, 1e6), .otherwise = "120; none on the command line",
     .help = "Seconds from the end of an upload to its reply"},
    {KEY(idle_timeout, NUMBER), ABOVE(0, 1e6), DEFAULT(60),
     .help = "Seconds that a connection may be silent, or a transfer lag behind 16 KiB a second"},
    {KEY(drain_seconds, NUMBER), FROM(0, 3600), DEFAULT(0),
     .help = "How long new requests are still served after SIGTERM, while /readyz says no"},
    {KEY(device, TEXT), .otherwise = "auto",
     .help = "auto (a GPU if there is one), cpu, gpu, or an index into EGL's devices"},
    {KEY(kernels, CHOICE), CHOICES("auto", "shaders", "vector", "avx2", "portable"),
     DEFAULT(KERNELS_AUTO),
     .help = "Screen passes run as shaders on a GPU and else as vector code, which avx2 and "
             "portable keep to narrower instructions"},
    {KEY(cache_mb, INTEGER), FROM(0, 1 << 22), DEFAULT(1024),
     .help = "MiB of meshes, textures and assets to keep, with their copies in GL"},
    {KEY(asset_dir, TEXT),
     .help = "A folder that keeps assets over restarts, and that replicas may share"},
    {KEY(max_connections, INTEGER), FROM(1, 100000), DEFAULT(1000), .help = "Open connections"},
    {KEY(max_inflight_mb, INTEGER), FROM(1, 1 << 22), DEFAULT(2048),
     .help = "MiB of bodies and unsent replies, over all requests"},
    {LIMIT("max_body_mb", body_mb), FROM(1, 2047), DEFAULT(512),
     .help = "MiB in a request's body or a file"},
    {LIMIT("max_image_side", image_side), FROM(1, MOST_TEXTURE_SIDE), DEFAULT(8192),
     .help = "Pixels along a side of a rendered image"},
    {LIMIT("max_megapixels", megapixels), FROM(1, 4096), DEFAULT(68),
     .help = "Millions of pixels in a request, over all its cameras"},
    {LIMIT("max_triangles", triangles), FROM(1, 200000000), DEFAULT(50000000),
     .help = "Triangles in a scene, with every copy of a mesh counted"},
    {LIMIT("max_objects", objects), FROM(1, 100000000), DEFAULT(1000000),
     .help = "Objects, model nodes and glTF primitives in a scene, with every copy counted"},
    {LIMIT("max_lights", lights), FROM(1, 4096), DEFAULT(256), .help = "Lights in a scene"},
    {LIMIT("max_json_values", json_values), FROM(1, INT_MAX), DEFAULT(10000000),
     .help = "Values in a JSON text, where an object counts as eight"},
    {LIMIT("max_json_depth", json_depth), FROM(16, CJSON_NESTING_LIMIT), DEFAULT(256),
     .help = "Lists and objects inside each other in a JSON text"},
    {LIMIT("max_texture_mb", texture_mb), FROM(1, 1 << 20), DEFAULT(2048),
     .help = "MiB of textures that a request decodes, at four bytes a texel"},
};
const struct schema settings_schema = SCHEMA("Settings", settings_fields);
#undef OWNER

#define OWNER struct config
static const struct field config_fields[] = {
    {KEY(settings, MEMBERS), .schema = &settings_schema},
    {KEY(options, MEMBERS), .schema = &options_schema},
};
const struct schema config_schema = SCHEMA("Config", config_fields);

// What is asked of a renderer for one scene file, in this process or on a server.
#pragma once

#include "api/compare/compare.h"
#include "api/options/objects.h"
#include "api/service.h"

struct scene_request {
    struct upload upload;
    struct document document;
    struct scene_document scene; // with the words laid over it
    struct words words;          // they ask for the built-in defaults, and for PNG only
};

struct rendered {
    struct named_file *files; // named [CAMERA/]BUFFER.png
    size_t count;
};

// `given` are options from the command line. What these fill in belongs to the work.
bool request_read(struct work *work, const char *path, struct words given,
                  struct scene_request *request);
bool request_render(struct work *work, struct service *service, struct scene_request *request,
                    struct rendered *rendered);
// Makes the upload's side files those that the scene names, at any depth.
bool request_gather_files(struct work *work, const struct service *service,
                          struct scene_request *request);

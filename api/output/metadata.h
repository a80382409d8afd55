// What replies say, as JSON. The caller deletes what these return, which is NULL if memory ran out.
#pragma once

#include "api/assets.h"
#include "api/service.h"

// Gives the value of one entry of "images".
typedef cJSON *image_describer(const void *argument, const struct shot *shot, enum buffer buffer);

cJSON *describe_job(const struct job *job, image_describer *describe_image, const void *argument);
cJSON *describe_ssao(const struct ssao *ssao);
cJSON *describe_asset(const struct asset *asset);
cJSON *describe_service(struct service *service);
cJSON *describe_error(const struct error *error);
cJSON *describe_error_for_drake(const struct error *error);

// "CAMERA/BUFFER.EXT", or "BUFFER.EXT" for an unnamed camera.
struct file_name {
    char text[96];
};

struct file_name file_name_of(const struct shot *shot, enum buffer buffer);

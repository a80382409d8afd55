// The bodies of replies.
#pragma once

#include "api/scene/job.h"

enum packing { PACK_JSON, PACK_MULTIPART, PACK_TAR, PACK_ONE_IMAGE };

struct reply {
    char content_type[96];
    struct encoded body; // the caller's to free
};

// The packing that an Accept header, which may be NULL, prefers.
enum packing packing_for(const char *accept);

// Both fail only when memory runs out. The first deletes `json`; the second takes the job's files.
bool reply_with_json(cJSON *json, struct reply *reply);
bool reply_with_job(struct job *job, enum packing packing, struct reply *reply);

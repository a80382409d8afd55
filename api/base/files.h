// Whole files on disk.
#pragma once

#include "api/base/work.h"

// Reads a file into the work's arena. One past the body limit is refused.
bool file_read(struct work *work, const char *path, struct bytes *content);
// Replaces the file in one step, so that no reader ever sees part of it. A durable write also
// survives a loss of power. One that is not goes through a device, a pipe or a link at the path.
bool file_write(const char *path, struct bytes content, bool durable, struct error *error);
// Removes what file_write left behind in processes that were killed.
void folder_remove_drafts(const char *path, int older_than_seconds);
// Like mkdir -p.
bool folder_create(const char *path, struct error *error);
// The same, for the folder that is to hold the file.
bool folder_create_for(const char *file_path, struct error *error);

// OBJ, STL, PLY, DAE and Draco data are read in a child process, because Assimp and Draco are not
// safe on hostile files. The child can open nothing: it asks us for each file by name.
#pragma once

#include "api/input/upload.h"

#define IMPORT_COMMAND "import-child"
#define DRACO_EXTENSION "drc"

// In lower case, or NULL when the name is not that of a format to import.
const char *import_extension(const char *name);
// A file with such a name gives a GLB. Anything else is taken for a request as draco.h describes,
// and needs no upload. The result belongs to the work's arena.
bool import_file(struct work *work, struct upload *upload, const struct upload_file *file,
                 struct bytes *result);

// The whole life of the child, which talks on its standard input.
_Noreturn void import_child(void);

// What passes between the two: this header, and then `size` bytes.
struct message {
    enum { SEND_EXTENSION, SEND_FILE, WANT_FILE, IMPORTED, NOT_IMPORTED } kind;
    uint32_t size;
};

struct channel_end {
    int socket;
    const struct deadline *deadline; // may be NULL
};

bool message_send(struct channel_end end, int kind, struct bytes content);
// The content is NUL-terminated and the caller's to free. NULL at the end, or on an error.
uint8_t *message_receive(struct channel_end end, struct message *message);

// overcast(1), from the command table and the option tables.
#pragma once

#include "server/commands.h"

void man_page_write(FILE *out, const struct command *const *commands, size_t count);

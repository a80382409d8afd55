#include "server/man_page.h"

// Writes plain text so that roff takes none of it for a request or an escape.
static void write_text(FILE *out, const char *text) {
    if (*text == '.')
        fputs("\\&", out);
    for (; *text; text++) {
        if (*text == '-')
            fputs("\\-", out);
        else if (*text == '\\')
            fputs("\\e", out);
        else if (*text == '\'')
            fputs("\\(aq", out);
        else
            fputc(*text, out);
    }
}

static void write_sentence(FILE *out, const char *lead, const char *text) {
    fputs(lead, out);
    write_text(out, text);
    fputs(".\n", out);
}

static void write_entry(FILE *out, const char *name, const struct field *field) {
    char values[512], fallback[128];
    field_describe_values(field, values, sizeof values);
    field_describe_default(field, fallback, sizeof fallback);
    fputs(".TP\n\\fB", out);
    write_text(out, name);
    fputs("\\fR\n", out);
    write_sentence(out, "", field->help);
    write_sentence(out, "Takes ", values);
    write_sentence(out, "Default: ", fallback);
}

static void write_option(void *out, const char *dotted_name, const struct field *field) {
    write_entry(out, dotted_name, field);
}

static void write_flag(void *out, const char *dotted_name, const struct field *field) {
    char name[128];
    snprintf(name, sizeof name, "--%s", dotted_name);
    for (char *c = name; (c = strchr(c, '_'));)
        *c = '-';
    write_entry(out, name, field);
}

static void write_command(FILE *out, const struct command *command) {
    fprintf(out, ".TP\n\\fBovercast %s\\fR ", command->name);
    write_text(out, command->usage);
    fputc('\n', out);
    write_sentence(out, "", command->summary);
    if (command->flags) {
        fputs(".RS\n", out);
        schema_visit(command->flags, write_flag, out);
        fputs(".RE\n", out);
    }
}

void man_page_write(FILE *out, const struct command *const *commands, size_t count) {
    fputs(".TH OVERCAST 1 \"\" \"Overcast " OVERCAST_VERSION "\"\n"
          ".nh\n.ad l\n"
          ".SH NAME\n"
          "overcast \\- a headless render server\n"
          ".SH SYNOPSIS\n"
          "\\fBovercast\\fR COMMAND [FILE...] [FLAG...] [OPTION=VALUE...]\n.br\n"
          "\\fBovercast \\-\\-help\\fR | \\fB\\-\\-version\\fR\n"
          ".SH COMMANDS\n",
          out);
    for (size_t i = 0; i < count; i++)
        write_command(out, commands[i]);
    fputs(".SH FLAGS\n.TP\n\\fB\\-\\-config\\fR\nA JSON file of flags and options.\n", out);
    schema_visit(&settings_schema, write_flag, out);
    fputs(".SH OPTIONS\n"
          "Each is a word OPTION=VALUE on the command line, a query parameter, and a key in scene\n"
          "JSON and in the config file, where each dot is a nested object.\n",
          out);
    schema_visit(&options_schema, write_option, out);
    fputs(".SH ENVIRONMENT\n"
          "Each entry under FLAGS and OPTIONS is also a variable: \\-\\-cache\\-mb is\n"
          "OVERCAST_CACHE_MB, and ssao.radius is OVERCAST_SSAO_RADIUS.\n"
          "Variables lie over the config file, and the command line over both.\n"
          ".SH EXIT STATUS\n"
          "0 on success, 1 when pictures differ, 2 on an error.\n"
          ".SH SEE ALSO\n"
          "The manual and examples in \\fIshare/doc/overcast\\fR under the same prefix, and\n"
          "\\fI/openapi.json\\fR on a running server.\n",
          out);
}

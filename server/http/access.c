#include "server/http/access.h"

#include "api/base/files.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <nettle/memops.h>
#include <nettle/sha2.h>
#include <stdlib.h>

#define TOKEN_VARIABLE "OVERCAST_TOKEN"

static bool add_tokens(struct work *work, struct bytes text, const char *source,
                       struct list *tokens) {
    if (bytes_begin_with(text, BYTES_OF("\xef\xbb\xbf")))
        text = bytes_after(text, 3);
    size_t count_before = tokens->count, capacity = 0;
    char *rest = arena_text(&work->arena, text.data, text.size);
    bool is_plain = rest && strlen(rest) == text.size;
    for (char *line; is_plain && (line = strsep(&rest, "\r\n"));) {
        line += strspn(line, " \t");
        char *end = line;
        while (isgraph((unsigned char)*end))
            end++;
        is_plain = !end[strspn(end, " \t")];
        *end = '\0';
        if (!*line)
            continue;
        tokens->items =
            arena_grow(&work->arena, tokens->items, tokens->count, &capacity, sizeof line);
        if (!tokens->items)
            return false;
        ((const char **)tokens->items)[tokens->count++] = line;
    }
    return (is_plain && tokens->count > count_before) ||
           fail(&work->error, BAD_VALUE,
                "%s must hold a token: printable ASCII with no spaces, one a line", source);
}

bool read_tokens(struct work *work, struct service *service) {
    const char *variable = getenv(TOKEN_VARIABLE),
               *path = cJSON_GetStringValue(service->config.settings.token_file);
    struct bytes text;
    if (path && !(file_read(work, path, &text) && add_tokens(work, text, path, &service->tokens)))
        return false;
    if (variable && *variable &&
        !add_tokens(work, (struct bytes){(const uint8_t *)variable, strlen(variable)},
                    TOKEN_VARIABLE, &service->tokens))
        return false;
    service->token = service->tokens.items ? *(const char **)service->tokens.items : NULL;
    return true;
}

// Digests have one length, so the time of comparing them tells nothing of a token's. A query turns
// the + of a base64 token into a space, and white space at the end is no part of it.
static void digest_token(const char *token, uint8_t digest[SHA256_DIGEST_SIZE]) {
    struct sha256_ctx context;
    sha256_init(&context);
    for (; token[strspn(token, " \t")]; token++)
        sha256_update(&context, 1, (const uint8_t *)(*token == ' ' ? "+" : token));
    sha256_digest(&context, SHA256_DIGEST_SIZE, digest);
}

static bool is_known_token(struct list tokens, const char *given) {
    uint8_t digest[SHA256_DIGEST_SIZE], known[SHA256_DIGEST_SIZE];
    digest_token(given ? given : "", digest);
    int matches = 0;
    for (size_t i = 0; i < tokens.count; i++) {
        digest_token(((const char **)tokens.items)[i], known);
        matches |= memeql_sec(digest, known, sizeof digest);
    }
    return matches;
}

static bool check_token(struct list tokens, const struct credentials *credentials,
                        struct error *error) {
    static const char scheme[] = "Bearer ";
    const char *header = credentials->authorization, *bearer = NULL;
    if (header && strncasecmp(header, scheme, strlen(scheme)) == 0)
        bearer = header + strlen(scheme) + strspn(header + strlen(scheme), " ");
    if (!bearer && !credentials->query_token)
        return fail(
            error, UNAUTHORIZED,
            "this server needs a token; send \"Authorization: Bearer TOKEN\" or ?token=TOKEN");
    return is_known_token(tokens, bearer ? bearer : credentials->query_token) ||
           fail(error, UNAUTHORIZED, "the token is not one of this server's");
}

bool is_for_this_machine_only(const struct service *service) {
    return !service->token && !service->config.settings.allow_anonymous;
}

bool allows_origin(const struct service *service, const char *origin) {
    const char *entry = cJSON_GetStringValue(service->config.settings.cors_origin);
    for (size_t length; origin && entry && *(entry += strspn(entry, ", ")); entry += length) {
        length = strcspn(entry, ", ");
        size_t compared = length - (entry[length - 1] == '/');
        if ((length == 1 && *entry == '*') ||
            (compared == strlen(origin) && strncasecmp(entry, origin, compared) == 0))
            return true;
    }
    return false;
}

// A page can point a name of its own at 127.0.0.1, and the browser then takes us for its origin.
static bool is_local_name(const struct service *service, const char *host) {
    const char *listen = cJSON_GetStringValue(service->config.settings.listen);
    char name[256];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(host, ":"), host);
    size_t length = strlen(name);
    return *name == '[' || inet_pton(AF_INET, name, &(struct in_addr){0}) == 1 ||
           strcasecmp(name, "localhost") == 0 ||
           (listen && strncasecmp(listen, name, length) == 0 && listen[length] == ':');
}

// Behind a proxy that rewrites Host, only the browser's own word shows that the page is ours.
static bool is_own_page(const struct credentials *credentials) {
    const char *after_scheme = strstr(credentials->origin, "://");
    return text_equals(credentials->fetch_site, "same-origin") ||
           (after_scheme && credentials->host &&
            strcasecmp(after_scheme + 3, credentials->host) == 0);
}

bool check_access(const struct service *service, const struct credentials *credentials,
                  struct error *error) {
    if (credentials->origin && !is_own_page(credentials) &&
        !allows_origin(service, credentials->origin))
        return fail(error, FORBIDDEN,
                    "pages of %.100s may not use this server; allow them with --cors-origin",
                    credentials->origin);
    if (is_for_this_machine_only(service) && credentials->host &&
        !is_local_name(service, credentials->host))
        return fail(error, FORBIDDEN,
                    "to be reached as %.100s, the server needs a token or --allow-anonymous",
                    credentials->host);
    return !service->token || check_token(service->tokens, credentials, error);
}

#include "api/import/importer.h"

#include "renderer/base/common.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

const char *import_extension(const char *name) {
    static const char *const extensions[] = {"obj", "stl", "ply", "dae"};
    const char *dot = strrchr(name, '.');
    for (size_t i = 0; dot && i < COUNT_OF(extensions); i++)
        if (strcasecmp(dot + 1, extensions[i]) == 0)
            return extensions[i];
    return NULL;
}

// The deadline may be brought forward at any time, so each wait is short.
static bool wait_for(struct channel_end end, short event) {
    enum { SLICE_MS = 20 };
    while (end.deadline && !deadline_has_passed(end.deadline))
        if (poll(&(struct pollfd){end.socket, event, 0}, 1, SLICE_MS) > 0)
            return true;
    return !end.deadline;
}

static bool send_all(struct channel_end end, struct bytes rest) {
    int flags = MSG_NOSIGNAL | (end.deadline ? MSG_DONTWAIT : 0);
    for (ssize_t sent; rest.size > 0; rest = bytes_after(rest, (size_t)sent))
        if (!wait_for(end, POLLOUT) || (sent = send(end.socket, rest.data, rest.size, flags)) <= 0)
            return false;
    return true;
}

bool message_send(struct channel_end end, int kind, struct bytes content) {
    struct message message = {kind, (uint32_t)content.size};
    return send_all(end, (struct bytes){(const uint8_t *)&message, sizeof message}) &&
           send_all(end, content);
}

static bool receive_all(struct channel_end end, void *data, size_t size) {
    for (ssize_t got; size > 0; data = (char *)data + got, size -= (size_t)got)
        if (!wait_for(end, POLLIN) || (got = read(end.socket, data, size)) <= 0)
            return false;
    return true;
}

uint8_t *message_receive(struct channel_end end, struct message *message) {
    uint8_t *content =
        receive_all(end, message, sizeof *message) ? malloc((size_t)message->size + 1) : NULL;
    if (content && receive_all(end, content, message->size)) {
        content[message->size] = '\0';
        return content;
    }
    free(content);
    return NULL;
}

static pid_t spawn_child(struct work *work, int socket) {
    const char *libraries = getenv("LD_LIBRARY_PATH");
    char *environment[] = {
        libraries ? arena_format(&work->arena, "LD_LIBRARY_PATH=%s", libraries) : NULL, NULL};
    char *arguments[] = {"overcast", IMPORT_COMMAND, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
    pid_t child;
    errno = posix_spawn(&child, "/proc/self/exe", &actions, NULL, arguments, environment);
    posix_spawn_file_actions_destroy(&actions);
    return errno ? -1 : child;
}

static bool converse(struct work *work, struct upload *upload, const struct upload_file *file,
                     int socket, struct bytes *result) {
    const char *extension =
        import_extension(file->name) ? import_extension(file->name) : DRACO_EXTENSION;
    struct channel_end end = {socket, &work->deadline};
    bool is_talking = message_send(end, SEND_EXTENSION,
                                   (struct bytes){(const uint8_t *)extension, strlen(extension)}) &&
                      message_send(end, SEND_FILE, file->content);
    while (is_talking) {
        struct message message;
        char *content = (char *)message_receive(end, &message);
        if (!content || !arena_hold(&work->arena, content, free))
            break;
        if (message.kind == IMPORTED) {
            *result = (struct bytes){(const uint8_t *)content, message.size};
            return true;
        }
        if (message.kind != WANT_FILE || !upload)
            return fail(&work->error, BAD_MODEL, "%.100s cannot be read: %.400s", file->name,
                        content);
        const struct upload_file *wanted =
            upload_find(work, upload, file, &(cJSON){.valuestring = content});
        work->error.where = NULL;
        is_talking = wanted && message_send(end, SEND_FILE, wanted->content);
    }
    return check_deadline(work) &&
           fail(&work->error, BAD_MODEL,
                "%.100s is broken in a way that crashed its reader, or needs too much memory",
                file->name);
}

bool import_file(struct work *work, struct upload *upload, const struct upload_file *file,
                 struct bytes *result) {
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        return fail(&work->error, OUT_OF_MEMORY, "cannot start the importer: %m");
    pid_t child = spawn_child(work, sockets[1]);
    if (child < 0)
        (void)fail(&work->error, OUT_OF_MEMORY, "cannot start the importer: %m");
    close(sockets[1]);
    bool is_imported = child > 0 && converse(work, upload, file, sockets[0], result);
    close(sockets[0]);
    if (child > 0) {
        kill(child, SIGKILL);
        waitpid(child, NULL, 0);
    }
    return is_imported;
}
